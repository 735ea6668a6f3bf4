"""News of the fleet for a screen that stays open."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from ..base.display import Cell, Line, Span, Style
from ..base.errors import explain
from ..sessions.session import Row, State

if TYPE_CHECKING:
    from ..sessions.events import Event

POLL_SECONDS = 0.4
STYLES: dict[State, Style] = {State.BLOCKED: "warn", State.DIED: "bad", State.IDLE: "good", State.WORKING: "accent"}


def line(event: "Event") -> Line:
    return [Span("● ", STYLES[event.row.state]), event.sentence]


class Inbox:
    """Follows the fleet from its own thread, and holds the news until the screen can take it."""

    def __init__(self) -> None:
        self.rows: Sequence[Row] | None = None
        self.trouble = ""
        self.waiting: deque[Event] = deque()
        self._closed = threading.Event()

    def start(self, changed: Callable[[], None]) -> None:
        threading.Thread(target=self._follow, args=(changed,), name="news", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def take(self) -> Iterator["Event"]:
        """The news that is still true."""
        while self.waiting:
            event = self.waiting.popleft()
            if any(_moment(row) == _moment(event.row) for row in self.rows or ()):
                yield event

    def summary(self) -> list[Cell]:
        """`1 blocked (auth-audit) · 3 working`."""
        if self.trouble or not self.rows:
            return [
                Span(self.trouble, "bad") if self.trouble else Span("" if self.rows is None else "no sessions", "dim")
            ]
        counts = Counter(row.state for row in self.rows)
        first = self.rows[0]
        named = {State.BLOCKED: f" ({first.name}{', …' if counts[State.BLOCKED] > 1 else ''})"}
        parts = [
            Span(f"{counts[state]} {state}{named.get(state, '')}", STYLES[state]) for state in State if counts[state]
        ]
        return [cell for part in parts for cell in (Span(" · ", "dim"), part)][1:]

    def _follow(self, changed: Callable[[], None]) -> None:
        from ..sessions.events import Feed

        feed = Feed()
        while True:
            before = self.rows, self.trouble
            try:
                events = feed.poll()
                self.rows, self.trouble = feed.rows, ""
                self.waiting.extend(events)
            except Exception as error:
                self.trouble = str(explain(error))
            if before != (self.rows, self.trouble):
                changed()
            if self._closed.wait(POLL_SECONDS):
                return


def _moment(row: Row) -> tuple[str, State, str]:
    return row.name, row.state, row.dialog
