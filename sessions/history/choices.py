"""Past conversations as rows to read, hear and pick from."""

import os
import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from ...base.display import Cell, Line, Span, columns
from ...base.text import age, count, shorten
from ...base.user import Choice
from . import index
from .index import Document, Hit, backlog, passages
from .search.query import Search

PICKER_ROWS = 40
FOLDER_WIDTH, SUMMARY_WIDTH, PASSAGE_WIDTH = 20, 170, 240
CLOSE = 2  # a difference in score, which is odds of 7 to 1
LEAD_IN = 40  # characters of a passage before its first match


@dataclass(frozen=True)
class Past:
    """A conversation in `--json`."""

    id: str
    agent: str
    dir: str
    summary: str
    updated: str
    passage: str


class Choices(list[Choice]):
    note = ""
    contenders = PICKER_ROWS
    """How many of the first rows are about as likely as the best."""


class Browser:
    """The search behind the picker. It takes in what the background job adds meanwhile."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._offered: dict[str, Document] = {}

    def __call__(self, text: str) -> Choices:
        self._search = self._search.current()
        choices = self._choices(self._search.find(text, PICKER_ROWS))
        choices.note = backlog.note()
        return choices

    def quickly(self, text: str) -> Choices:
        """Without taking in what was added."""
        return self._choices(self._search.find(text, PICKER_ROWS))

    def warm(self) -> None:
        """Load what the first keystroke would otherwise wait for."""
        self._search.find("warm", 1)

    @property
    def found_any(self) -> bool:
        return bool(self._offered)

    def chosen(self, choice: Choice) -> Document:
        return self._offered[choice.key]

    def _choices(self, hits: Sequence[Hit]) -> Choices:
        self._offered |= {str(hit.document.id): hit.document for hit in hits}
        choices = Choices(map(_choice, hits, lines(hits), _told_apart([hit.document for hit in hits])))
        choices.contenders = sum(hits[0].score - hit.score < CLOSE for hit in hits)
        return choices


def past(hit: Hit) -> Past:
    document = hit.document
    updated = datetime.fromtimestamp(document.updated).astimezone().isoformat(timespec="seconds")
    return Past(document.key, document.kind, document.dir, document.summary, updated, excerpt(hit))


def lines(hits: Sequence[Hit]) -> list[Line]:
    return columns(map(_cells, (hit.document for hit in hits)))


def spoken(document: Document, by_ending: bool = False) -> str:
    return f"{_topic(document, by_ending)}, with {document.kind}, {ago(document.updated)}"


def _topic(document: Document, by_ending: bool = False) -> str:
    start, _, ending = document.summary.partition(" → ")
    return shorten(ending if by_ending and ending else start, 90).rstrip("…")


def _told_apart(documents: Sequence[Document]) -> list[str]:
    """Conversations that began alike, as every `/review` does, are named by how they ended."""
    topics = Counter(map(_topic, documents))
    return [spoken(document, by_ending=topics[_topic(document)] > 1) for document in documents]


def ago(moment: float) -> str:
    days = (datetime.now().date() - datetime.fromtimestamp(moment).date()).days
    return "today" if days < 1 else "yesterday" if days == 1 else f"{count(days, 'day')} ago"


def excerpt(hit: Hit, width: int = PASSAGE_WIDTH) -> str:
    """The passage that matched, from a little before its first matching word."""
    text = " ".join(index.text(hit.passage).split()) if hit.passage else ""
    first = re.search(_matches(hit), text) if hit.words else None
    start = text.rfind(" ", 0, max(min(first.start() - LEAD_IN, len(text) - width), 0)) + 1 if first else 0
    return shorten(f"…{text[start:]}" if start else text, width)


def marked(hit: Hit, width: int = PASSAGE_WIDTH) -> list[Cell]:
    pieces = re.split(_matches(hit), excerpt(hit, width)) if hit.words else [excerpt(hit, width)]
    return [Span(piece, "warn" if at % 2 else "plain") for at, piece in enumerate(pieces)]


def _matches(hit: Hit) -> str:
    return rf"(?i)\b((?:{'|'.join(map(re.escape, hit.words))})\w*)"


def _cells(document: Document) -> list[Cell]:
    return [
        Span(age(time.time() - document.updated).rjust(4), "dim"),
        Span(document.kind, "accent"),
        Span(shorten(document.dir.rpartition("/")[2], FOLDER_WIDTH), "dim"),
        shorten(document.summary, SUMMARY_WIDTH),
    ]


def _choice(hit: Hit, line: Line, name: str) -> Choice:
    document = hit.document
    home = os.path.expanduser("~/")
    folder = f"~/{document.dir.removeprefix(home)}" if document.dir.startswith(home) else document.dir
    where = Span(shorten(" · ".join(filter(None, (folder, document.branch))), SUMMARY_WIDTH) + "\n", "dim")
    summary, passage = shorten(document.summary, SUMMARY_WIDTH), excerpt(hit)
    repeats = passage in summary or (hit.passage == passages.heading(document.id) and summary.rstrip("…") in passage)
    detail = [Span(f"{summary}\n", "bold"), where, *([] if repeats else marked(hit))]
    return Choice(str(document.id), line, detail, name)
