"""News of the fleet for a screen that stays open."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from ..base.display import Cell, Line, Span
from ..base.errors import explain
from ..intents.render.rows import STYLES, state_word, style
from ..sessions.row import Row
from ..sessions.state import State

if TYPE_CHECKING:
    from ..sessions.fleet.events import Event

POLL_SECONDS = 0.4
_THREAD = "news"


def line(event: "Event") -> Line:
    return [Span("● ", "accent" if event.said else style(event.row)), event.sentence]


def tally(rows: Sequence[Row]) -> list[Cell]:
    """`1 blocked (auth-audit) · 3 working`."""
    cells: list[Cell] = []
    for state in (*State, "stopped"):
        if names := [row.name for row in rows if state_word(row) == state]:
            who = f" ({names[0]}{', …' if names[1:] else ''})" if state is State.BLOCKED else ""
            cells.append(Span(" · ", "dim"))
            cells.append(Span(f"{len(names)} {state}{who}", "dim" if state == "stopped" else STYLES[State(state)]))
    return cells[1:]


def is_followed() -> bool:
    """Whether this process has a screen that stays open."""
    return any(thread.name == _THREAD for thread in threading.enumerate())


class Inbox:
    """Follows the fleet from its own thread, and holds the news until the screen can take it."""

    def __init__(self) -> None:
        self.rows: Sequence[Row] | None = None
        self.trouble = ""
        self.waiting: deque[Event] = deque()
        self._closed = threading.Event()

    def start(self, changed: Callable[[], None]) -> None:
        threading.Thread(target=self._follow, args=(changed,), name=_THREAD, daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def take(self) -> Iterator["Event"]:
        """The news that is still true."""
        while self.waiting:
            event = self.waiting.popleft()
            if event.said or any(_moment(row) == _moment(event.row) for row in self.rows or ()):
                yield event

    def summary(self) -> list[Cell]:
        if self.trouble:
            return [Span(self.trouble, "bad")]
        return [] if self.rows is None else tally(self.rows) or [Span("no sessions", "dim")]

    def _follow(self, changed: Callable[[], None]) -> None:
        from ..sessions.fleet.events import Feed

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
