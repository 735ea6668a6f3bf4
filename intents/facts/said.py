"""What an agent's own replies say to a question. They are quoted as its words, since tess has not checked them."""

from collections.abc import Sequence
from typing import Any

from ...base.offer import Offer
from ...base.text import shorten
from ...models.common_words import starts
from ...models.embedding import encoder
from ...sessions import agents
from ...sessions.history import reports
from ...sessions.row import Row
from ...sessions.state import State
from ..language.aloud import gist
from ..language.vocabulary import phrases
from ..table.result import Result
from .asked import Asked, record_of, told

MOST_REPLIES = 6
MOST_QUOTED = 3  # sentences
MOST_COMPARED = 60  # sentences
NEAR = 0.22  # in meaning, for a sentence that has none of the question's words
CANNOT_TELL = "tess cannot tell that itself."


def said(asked: Asked) -> Result[Any] | None:
    """Of several sessions, only those that spoke of it. If none did, the history may know."""
    if asked.named:
        return quoted(asked.rows, asked.question, asked.subject)
    return spoken_of(asked.rows, asked.subject or asked.question)


def unknown(asked: Asked) -> Result[Any] | None:
    return quoted(asked.rows, asked.question, lead=[CANNOT_TELL]) if asked.named else None


def quoted(rows: Sequence[Row], question: str, subject: str = "", lead: Sequence[str] = ()) -> Result[Any]:
    """The sentences that fit best, or else the gist of the last reply."""
    lines = list(lead)
    for row in rows:
        replies = _replies(row)
        sentences, wanted = _sentences(replies), _wanted(subject or question, row)
        if found := _with_words(sentences, wanted, 1):
            lines.append(_quote(f"{row.name} said", found))
        elif replies:
            lines.append(_quote(f"{row.name} last said", [last := gist.of(replies[-1])]))
            near = _near(sentences, subject or question) if wanted else ""
            lines += [] if near.rpartition(": ")[2] in last else [_quote("Its nearest words to that are", [near])]
        else:
            lines.append(f"{row.name} has said nothing{' yet' * (row.state is not State.DIED)}.")
    return _offering(lines, rows, question)


def spoken_of(rows: Sequence[Row], question: str) -> Result[Any] | None:
    """Where the question may be about anything, a sentence must have most of its words."""
    found = {}
    for row in (row for row in rows if not row.in_coven and converses(row)):
        wanted = _wanted(question, row)
        if sentences := _with_words(_sentences(_replies(row)), wanted, len(wanted) // 2 + 1):
            found[row.name] = sentences
    lines = [_quote(f"{name} said", sentences) for name, sentences in found.items()]
    return told(lines)._replace(about=None if lines[1:] else next(iter(found))) if lines else None


def _replies(row: Row) -> list[str]:
    return reports.last_messages(record_of(row), MOST_REPLIES)


def _sentences(replies: Sequence[str]) -> list[str]:
    """The latest reply's come first."""
    return list(dict.fromkeys(each for reply in reversed(replies) for each in gist.sentences(reply)))


def _wanted(question: str, row: Row) -> set[str]:
    """A word of its name may be only what it is called by, and counts if there is no other."""
    words = _stems(question) - _stems(" ".join(phrases("question", "of_words")))
    return words - _stems(f"{row.name} {row.agent}") or words


def _stems(text: str) -> set[str]:
    return {start.removesuffix("s") for start in starts(text)}


def _with_words(sentences: Sequence[str], wanted: set[str], least: int) -> list[str]:
    shared = {each: len(wanted & _stems(each)) for each in sentences}
    best = max(least, *shared.values(), 0)
    return [each for each in sentences if shared[each] == best][:MOST_QUOTED]


def _near(sentences: Sequence[str], question: str) -> str:
    if not sentences[1:] or not encoder.ready():
        return ""
    asked, *vectors = encoder.encode([question, *sentences[:MOST_COMPARED]])
    likeness, sentence = max((float(asked @ vector), each) for vector, each in zip(vectors, sentences, strict=False))
    return sentence if likeness >= NEAR else ""


def _quote(lead: str, sentences: Sequence[str]) -> str:
    return f'{lead}: "{" … ".join(shorten(each, 500) for each in sentences)}"'


def converses(row: Row) -> bool:
    return agents.get(row.agent).converses


def _offering(lines: Sequence[str], rows: Sequence[Row], question: str) -> Result[Any]:
    """A terminal would run the question, and a yes at a blocked agent could be meant for its dialog."""
    [row, *others] = rows
    if others or not question or row.state not in (State.IDLE, State.WORKING) or not converses(row):
        return told(lines)
    text = f"A question about your work, only to be answered: {question}"
    return told(lines)._replace(offer=Offer(f"Ask {row.name}?", "tell", {"session": row.name, "text": text}))
