"""A question about the work, once it is known whom and when it is about, and the plain form of its answer."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ...base.display import Line
from ...base.errors import TessError
from ...base.text import age, listed, printable
from ...sessions.row import Row
from ...sessions.store import records
from ...sessions.store.records import Record
from ..table.result import Result

MOST_NAMED = 5
MOST_SPOKEN = 5  # sentences


@dataclass(frozen=True)
class Period:
    since: float
    until: float
    words: str
    """ "today", "since 18:00 yesterday", or "in that time"."""
    said: bool
    of_hours: bool = False
    """It is not whole days."""

    def holds(self, moment: float) -> bool:
        return self.since <= moment < self.until


@dataclass(frozen=True)
class Asked:
    subject: str
    """The file, test, check, command or label that it names."""
    rows: Sequence[Row]
    """The sessions that it is about; all, if it points at none."""
    fleet: Sequence[Row]
    named: bool
    period: Period
    question: str
    closed: Callable[[], Sequence[Row]]
    """All that were torn down."""


Answerer = Callable[[Asked], Result[Any] | None]
"""None leaves the question to the history."""


def told(sentences: Iterable[str], more: Sequence[Line] = (), spoken: Sequence[str] = ()) -> Result[Any]:
    """`more` is for the screen only, and `spoken` stands for the sentences aloud."""
    lines = [printable(each) for each in sentences]
    said = list(spoken or lines)
    left = len(said) - MOST_SPOKEN
    short = [*said[:MOST_SPOKEN], f"There are {left} more."] if left > 1 else said
    in_full = "\n".join([*said, *(line for line in more if isinstance(line, str))]) if more or left > 1 else ""
    return Result(lines, [*lines, *more], " ".join(short), in_full=in_full)


def of_each(sentence: Callable[[Row], str]) -> Answerer:
    """An answer that is one sentence for each session."""
    return lambda asked: told(attempted(sentence, row) for row in asked.rows)


def attempted(sentence: Callable[[Row], str], row: Row) -> str:
    """One session that cannot be read does not hide the others."""
    try:
        return sentence(row)
    except TessError as error:
        return f"{error}." if str(error).startswith(row.name) else f"{row.name}: {error}."


def record_of(row: Row) -> Record:
    """Also of a session that was torn down."""
    return records.by_id(row.id) or records.get(row.name)


def some(names: Sequence[str]) -> str:
    left = len(names) - MOST_NAMED
    return listed([*names[:MOST_NAMED], f"{left} more"] if left > 1 else names)


def ago(moment: float) -> str:
    return f"{age(time.time() - moment)} ago"
