"""News of the fleet: a session is blocked, has finished a turn, or has died."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ..base.errors import TessError
from . import fleet, observe, records, store, tmux
from .features import changes
from .session import Row, State

Kind = Literal["blocked", "finished", "died"]
SETTLE_SECONDS = 2  # tmux dates output in whole seconds, and a status file can trail the screen
QUIET_SECONDS = 1.0  # the least time between two questions to tmux while nothing moves
FULL_LOOK_SECONDS = 5  # for a state that comes with time alone


@dataclass(frozen=True)
class Event:
    kind: Kind
    row: Row

    @property
    def sentence(self) -> str:
        row = self.row
        if row.is_request:
            return f"{row.name} {row.detail}"
        if self.kind == "blocked":
            return f"{row.name} is blocked: it {row.detail}"
        return f"{row.name} {self.kind}" + (f": {row.detail}" if row.detail else "")


class Feed:
    """Compares the fleet with how it last was. What is so at the first poll is news only with `announce`."""

    def __init__(self, announce: bool = False) -> None:
        self.rows: list[Row] = []
        self._told: dict[str, Row] | None = {} if announce else None
        self._pulse: object = None
        self._sockets: set[str] = set()
        self._moved = self._looked = self._asked = 0.0
        self._unsure: dict[str, Row] = {}

    def poll(self) -> list[Event]:
        if not self._is_due():
            return []
        self.rows, self._looked = fleet.snapshot(), time.monotonic()
        if self._told is None:
            self._told = {row.id: row for row in self.rows}
            return []
        events = [event for row in self.rows if (event := self._news(row, self._told))]
        self._told = {row.id: self._told[row.id] for row in self.rows if row.id in self._told}
        if finished := [event.row.dir for event in events if event.kind == "finished"]:
            for folder in finished:
                changes.expire(folder)
            changes.refresh_later(finished)
        return events

    def _is_due(self) -> bool:
        """A full look costs ten times what it costs to see that neither the store nor any pane has changed."""
        now, db = time.monotonic(), store.db()
        version = (db.execute("PRAGMA data_version").fetchone()[0], db.total_changes)
        same_store = isinstance(self._pulse, tuple) and self._pulse[0] == version
        if same_store and now - self._moved > SETTLE_SECONDS and now - self._asked < QUIET_SECONDS * 0.9:
            return False
        if not same_store:
            self._sockets = {record.socket for record in records.open_sessions() if record.launch}
        pulse, self._asked = (version, [tmux.pulse(socket) for socket in sorted(self._sockets)]), now
        if pulse != self._pulse:
            self._pulse, self._moved = pulse, now
        timed = any(row.state is State.WORKING for row in self.rows) and now - self._looked > FULL_LOOK_SECONDS
        return now - self._moved <= SETTLE_SECONDS or timed

    def _news(self, row: Row, told: dict[str, Row]) -> Event | None:
        before = told.get(row.id)
        kind = _kind(before, row)
        # A dialog that no rule knows may be half drawn, and an idle moment may lie between two turns.
        doubtful = (kind == "blocked" and row.detail.startswith(observe.SHOWS)) or (kind == "finished" and row.queued)
        if doubtful and self._unsure.get(row.id) != row:
            self._unsure[row.id], self._moved = row, time.monotonic()
            return None
        self._unsure.pop(row.id, None)
        told[row.id] = row
        return Event(kind, row) if kind else None


def follow(stop: threading.Event | None = None, interval: float = 0.5) -> Iterator[Event]:
    """Until `stop` is set. It outlasts a tmux that fails for a while."""
    feed, stop = Feed(), stop or threading.Event()
    while not stop.is_set():
        try:
            yield from feed.poll()
        except TessError:
            stop.wait(SETTLE_SECONDS)
        stop.wait(interval)


def _kind(before: Row | None, row: Row) -> Kind | None:
    if row.state is State.BLOCKED:
        return "blocked" if before is None or before.dialog != row.dialog else None
    if row.state is State.DIED:
        return "died" if not row.stopped and (before is None or before.state is not State.DIED) else None
    if row.state is not State.IDLE:
        return None
    if before is None or before.state is State.DIED or before.detail == observe.STARTING:
        return "finished" if row.turns else None
    return "finished" if before.state is not State.IDLE or row.turns > before.turns else None
