"""Waiting until sessions stop working."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from ...base.polling import ticks
from ..panes import observe
from ..row import Row
from ..state import State
from ..store import records
from ..store.records import Record
from . import snapshot
from .events import Feed

Outcome = Literal["idle", "blocked", "timeout", "died"]
LOOK_SECONDS = 0.25
STEADY_SECONDS = 0.3  # an agent looks idle for a moment after it takes a message


def until_free(awaited: Sequence[Record], seconds: float) -> tuple[Outcome, list[Row]]:
    """Returns as soon as one is blocked, or once none is working or has a message to read."""
    if at_rest := _long_idle(awaited):
        return "idle", at_rest
    feed, busy_at = Feed(), 0.0
    for spent in ticks(seconds, LOOK_SECONDS):
        feed.poll()
        live = {row.id: row for row in feed.rows}
        rows = [live.get(record.id) or _gone(record) for record in awaited]
        outcome = _outcome(rows)
        if outcome == "timeout":
            busy_at = spent
        elif outcome == "blocked" or spent - busy_at >= STEADY_SECONDS:
            break
    return outcome, rows


def running() -> list[Record]:
    """What `all` waits for: not the sessions that the user has stopped."""
    return [record for record in records.open_sessions() if not record.stopped]


def _long_idle(awaited: Sequence[Record]) -> list[Row]:
    """Their rows, if each is idle and has been silent for so long that it cannot just have taken a message."""
    looks = observe.many([records.fresh(record) for record in awaited])
    if any(look.record.closed or look.silence < STEADY_SECONDS for look in looks):
        return []
    rows = snapshot.rows(looks)
    return rows if _outcome(rows) == "idle" else []


def _gone(record: Record) -> Row:
    return replace(snapshot.row_of(record), state=State.DIED, detail="closed", dialog="")


def _outcome(rows: Sequence[Row]) -> Outcome:
    states = {State.WORKING if row.state is State.IDLE and row.queued else row.state for row in rows}
    if State.BLOCKED in states:
        return "blocked"
    return "timeout" if State.WORKING in states else "died" if State.DIED in states else "idle"
