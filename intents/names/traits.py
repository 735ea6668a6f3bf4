"""Sessions by how their work stands: "the approved ones", "the one with failing tests", "the newest"."""

import tomllib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ...sessions.row import Row
from ...sessions.state import State
from ...sessions.store import records
from ..language import replies
from .description import MOST_WORDS, describe

BARE = 2  # words


class Picked(NamedTuple):
    rows: Sequence[Row]
    several: bool
    """The words mean all of those, and not one among them."""
    sure: bool = False


def picked(words: Sequence[str], fleet: Sequence[Row]) -> Picked | None:
    """None if the words have no trait, or say something of a name or a task too."""
    fitting = [(trait, phrase) for trait, phrase in _phrases() if phrase <= {*words}]
    if not fitting or len(words) > MOST_WORDS:
        return None
    trait, phrase = max(fitting, key=lambda pair: len(pair[1]))
    rest = describe([word for word in words if word not in phrase], fleet)
    if any(word not in _data()["around"] and (word,) not in replies.forms("around_merged") for word in rest.topic):
        return None
    if rest.cues & {"not", "other"}:
        return Picked((), False)
    rows = [row for row in fleet if rest.admits(row) and not row.is_request]
    plural = bool(rest.cues & {"all", "several", "both", "any"})
    plain = len(words) > BARE  # "the latest" may be no session at all
    if trait in _RANKS:
        admits, rank = _RANKS[trait]
        rows = [] if plural else [*filter(admits, rows)]
        return Picked(_foremost(rows, rank), False, plain and len(rows) == 1)
    rows = [*filter(_HAS[trait], rows)]
    return Picked(rows, plural or not {*words} & {*_data()["single"]}, plain and len(rows) == 1)


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def _phrases() -> list[tuple[str, frozenset[str]]]:
    listed = [(trait, frozenset(each.split())) for trait, phrases in _data()["traits"].items() for each in phrases]
    return [*listed, *(("merged", frozenset(form)) for form in replies.forms("merged"))]


def _foremost(rows: Sequence[Row], rank: Callable[[Row], float]) -> list[Row]:
    """All of them if the time of one is unknown, as on another machine."""
    ranks = {row: rank(row) for row in rows}
    return [row for row in ranks if not all(ranks.values()) or ranks[row] == max(ranks.values())]


def _started(row: Row) -> float:
    record = records.by_id(row.id) if row.id else None
    return record.created if record else 0


def _checks(row: Row) -> str:
    return row.pr.checks if row.pr and row.pr.is_open else ""


def _review(row: Row) -> str:
    return row.pr.review if row.pr and row.pr.is_open else ""


def _is_red(row: Row) -> bool:
    return "failed" in row.tests or _checks(row) == "failed"


def _is_green(row: Row) -> bool:
    return bool(row.tests or _checks(row)) and not _is_red(row) and _checks(row) != "pending"


_HAS: dict[str, Callable[[Row], object]] = {
    "merged": lambda row: row.pr and row.pr.state == "merged",
    "draft": lambda row: row.pr and row.pr.state == "draft",
    "approved": lambda row: _review(row) == "approved",
    "commented": lambda row: _review(row) == "changes-requested" or (row.pr and row.pr.is_open and row.pr.comments),
    "stopped": lambda row: row.state is State.DIED and row.stopped,
    "green": _is_green,
    "red": _is_red,
    "broken": lambda row: _is_red(row) or (row.state is State.DIED and not row.stopped),
    "conflicted": lambda row: row.conflict or (row.pr and row.pr.is_open and row.pr.conflict),
}
_RANKS: dict[str, tuple[Callable[[Row], bool], Callable[[Row], float]]] = {
    "newest": (lambda row: True, _started),
    "oldest": (lambda row: True, lambda row: -_started(row)),
    "just_finished": (lambda row: row.state is State.IDLE, lambda row: row.since),
}
