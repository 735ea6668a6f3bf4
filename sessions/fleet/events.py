"""News of the fleet: a session is blocked, has finished a turn or has died, or something has become of its work."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ...base.errors import TessError
from ...base.offer import Offer
from ..panes.poller import Poller
from ..pull_requests import news
from ..row import Ending, Row
from ..state import State
from ..worktrees import changes
from . import orders, snapshot

Kind = Literal["blocked", "finished", "asks", "stopped", "died", "order"] | news.Kind
_ENDINGS: dict[Ending, Kind] = {"finished": "finished", "asked": "asks", "stopped": "stopped"}
RETRY_SECONDS = 2


@dataclass(frozen=True)
class Event:
    kind: Kind
    row: Row
    offer: Offer | None = None
    """The next step, which a conversation asks about."""
    said: str = ""
    """For news that is not of the row's state."""

    @property
    def sentence(self) -> str:
        row = self.row
        if self.said:
            return self.said
        if row.is_request or self.kind == "asks":
            return f"{row.name} {row.detail}"
        if self.kind == "blocked":
            return f"{row.name} is blocked: it {row.detail}"
        return f"{row.name} {self.kind}" + (f": {row.detail}" if row.detail else "")


class Feed:
    """Compares the fleet with how it last was. What is so at the first poll is news only with `announce`."""

    def __init__(self, announce: bool = False) -> None:
        self.rows: list[Row] = []
        self._told: dict[str, Row] | None = {} if announce else None
        self.poller = Poller()
        self._unsure: dict[str, Row] = {}
        self._orders: set[int] | None = None
        self._announce = announce
        self._work: dict[str, Row] | None = {} if announce else None

    def poll(self) -> list[Event]:
        if (looks := self.poller.poll()) is not None:
            self.rows = snapshot.take(looks)
        elif not self._unsure and not any(row.is_request for row in self.rows):
            return []
        elif not self._unsure:  # a request runs out with time alone
            self.rows = [*snapshot.requests(), *(row for row in self.rows if not row.is_request)]
        ended = [*self._of_work(), *self._ended_orders()]
        if self._told is None:
            self._told = {row.id: row for row in self.rows}
            return []
        events = [event for row in self.rows if (event := self._news(row, self._told))]
        self._unsure = {row.id: row for row in self.rows if row.id in self._unsure}
        self._told = {row.id: self._told[row.id] for row in self.rows if row.id in self._told}
        if finished := [event.row.dir for event in events if event.kind in _ENDINGS.values()]:
            for folder in finished:
                changes.expire(folder)
            changes.refresh_later(finished)
        return [*events, *ended]

    def _of_work(self) -> list[Event]:
        """Once for the sessions that share a worktree, and with a row that holds no dialog."""
        before, self._work = self._work, {row.id: row for row in self.rows}
        found: dict[tuple[str, str], Event] = {}
        for row in self.rows if before is not None else ():
            for kind in news.between((before or {}).get(row.id), row):
                said, offer = news.sentence(kind, row), news.offer(kind, row)
                bare = replace(row, state=State.IDLE, detail=said, dialog="", options=(), needs=None, ended="")
                if offer or (row.feature or row.dir, kind) not in found:
                    found[row.feature or row.dir, kind] = Event(kind, bare, offer, said)
        return list(found.values())

    def _ended_orders(self) -> list[Event]:
        """For a screen. A feed that announces is for notifications, which an order sends itself."""
        settled, known = [] if self._announce else orders.settled(), self._orders
        self._orders = {order.id for order in settled}
        new = [order for order in settled if known is not None and order.id not in known]
        # Not the session's own row, whose dialog would count as shown.
        return [Event("order", Row(order.name, "", State.IDLE, order.sentence), said=order.sentence) for order in new]

    def _news(self, row: Row, told: dict[str, Row]) -> Event | None:
        if row.state is State.IDLE and row.queued:  # a moment between two turns
            return None
        before = told.get(row.id)
        kind = _kind(before, row)
        # A dialog that no rule knows may be half drawn.
        if kind == "blocked" and row.dialog_kind == "menu" and self._unsure.get(row.id) != row:
            self._unsure[row.id] = row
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
            stop.wait(RETRY_SECONDS)
        stop.wait(interval)


def _kind(before: Row | None, row: Row) -> Kind | None:
    if row.state is State.BLOCKED:
        return "blocked" if before is None or (before.dialog, before.needs) != (row.dialog, row.needs) else None
    if row.state is State.DIED:
        return "died" if not row.stopped and (before is None or before.state is not State.DIED) else None
    if row.state is not State.IDLE:
        return None
    if before is None or before.state is State.DIED or before.starting:
        return _ENDINGS.get(row.ended) if row.turns else None
    was_at_work = before.state is not State.IDLE or row.turns > before.turns
    return _ENDINGS.get(row.ended) if was_at_work or before.ended == "interrupted" else None
