"""A model's summaries of past conversations, newest first."""

import time

from ....models.llm import ollama, summarizer
from .. import index
from ..readers import READERS
from . import passages
from .passages import Speaker

QUIET_SECONDS = 600  # a conversation that is still going is not summarized again after every turn
MAX_PROMPTS = 8
_DUE = f"""SELECT id, passages FROM documents WHERE listed AND passages AND kind IN ({", ".join("?" * len(READERS))})
    AND (summarized IS NULL OR summarized != passages AND updated < ?) ORDER BY updated DESC LIMIT 1"""


def wanted() -> bool:
    """Whether a conversation lacks a summary by a model. Only the background job asks if there is a model."""
    return _next() is not None


def write_next() -> bool:
    """False when there is none to write. A summary that was dropped is not tried again until the session grows."""
    if not (due := _next()) or not summarizer.available():
        return False
    document, size = due
    session = digest(document)
    try:
        line = summarizer.checked(*summarizer.draft(*session), *session)
    except ollama.Failed:
        if ollama.problem(summarizer.TIER):
            return False
        line = ""
    with index.transaction() as db:
        if db.execute("UPDATE documents SET written = ?, summarized = ? WHERE id = ?", (line, size, document)).rowcount:
            index.write_heading(document)
    return True


def digest(document: int) -> tuple[list[str], str]:
    """The user's first passages and some spread over the rest, and the agent's last words."""
    query = f"SELECT rowid FROM passages WHERE rowid BETWEEN ? AND ? AND rowid & {passages.SPEAKER_MASK} = ?"
    ids = [row[0] for row in index.db().execute(query, (*passages.span(document), Speaker.USER))]
    chosen = ids[:2] + ids[2 :: max(len(ids) // (MAX_PROMPTS - 2), 1)][: MAX_PROMPTS - 2]
    query = "SELECT json_extract(state, '$.ending') FROM readings WHERE document = ?"
    ending = index.db().execute(query, (document,)).fetchone()
    return [index.text(id) for id in chosen], ending[0] if ending else ""


def _next() -> tuple[int, int] | None:
    row = index.db().execute(_DUE, (*READERS, time.time() - QUIET_SECONDS)).fetchone()
    return (row[0], row[1]) if row else None
