"""A list that ranks itself as the user types."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.data_structures import Point
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import BufferControl, Dimension, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import BeforeInput

from ...base.text import printable
from ...base.user import Choice
from .styled import STYLES, fragments

T = TypeVar("T")

ROWS, DETAIL_ROWS = 12, 6
PAUSE_SECONDS, REFRESH_SECONDS = 0.1, 2.0
ESCAPE_SECONDS = 0.05
KEYS = "↑↓ move · enter opens · esc leaves"
_MOVES = {"up": -1, "c-p": -1, "s-tab": -1, "down": 1, "c-n": 1, "tab": 1, "pageup": -ROWS, "pagedown": ROWS}


def pick(query: str, search: Callable[[str], Sequence[Choice]]) -> Choice | None:
    """Let the user refine a search and take one row.

    A search may have `quickly`, which then answers each key until typing pauses, and `warm`, which prepares that. What
    it returns may have a `note`; while it has one, the note is shown and the search is repeated.
    """
    picker = _Picker(query, search)
    return picker.application.run(pre_run=picker.start)


class _Picker:
    def __init__(self, query: str, search: Callable[[str], Sequence[Choice]]) -> None:
        self._search, self._quickly = search, getattr(search, "quickly", search)
        self._typed = Buffer(document=Document(" ".join(printable(query).split())), multiline=False)
        self._searched, self._at = self._typed.text, 0
        self._choices = search(self._searched)
        self._note = getattr(self._choices, "note", "")
        self._following: asyncio.Task[None] | None = None
        self.application: Application[Choice | None] = Application(
            self._layout(), key_bindings=self._keys(), erase_when_done=True, before_render=lambda _: self._update()
        )
        self.application.ttimeoutlen = ESCAPE_SECONDS

    def start(self) -> None:
        self.application.create_background_task(self._aside(getattr(self._search, "warm", str)))
        if self._note:
            self._follow(REFRESH_SECONDS)

    def _update(self) -> None:
        """Runs before a frame is drawn, so keys that come in a burst cost one search."""
        if self._typed.text != self._searched and not self.application.is_done:
            self._searched, self._at = self._typed.text, 0
            try:
                self._choices = self._quickly(self._searched)
            except Exception as error:
                self.application.exit(exception=error)
            self._follow(PAUSE_SECONDS)

    def _follow(self, after: float) -> None:
        if self._following:
            self._following.cancel()
        self._following = self.application.create_background_task(self._improve(after))

    async def _improve(self, after: float) -> None:
        """Once the user has moved to a row, the list holds still."""
        await asyncio.sleep(after)
        better = await self._aside(lambda: self._search(self._searched))
        if better is not None and not self._at:
            self._choices, self._note = better, getattr(better, "note", "")
            self.application.invalidate()
        if self._note:
            self._follow(REFRESH_SECONDS)

    async def _aside(self, work: Callable[[], T]) -> T | None:
        try:
            return await asyncio.to_thread(work)
        except Exception as error:
            if not self.application.is_done:
                self.application.exit(exception=error)
            return None

    def _layout(self) -> Layout:
        rows = FormattedTextControl(self._rows, get_cursor_position=lambda: Point(0, self._at))
        detail = FormattedTextControl(lambda: fragments(self._choices[self._at].detail) if self._choices else [])
        footer = FormattedTextControl(lambda: " · ".join(filter(None, (KEYS, printable(self._note)))), STYLES["dim"])
        windows = [
            Window(BufferControl(self._typed, [BeforeInput("search ▸ ", STYLES["accent"])]), height=1),
            Window(rows, height=Dimension(1, ROWS, preferred=ROWS)),
            Window(height=1, char="─", style=STYLES["dim"]),
            Window(detail, height=Dimension(0, DETAIL_ROWS, preferred=DETAIL_ROWS), wrap_lines=True),
            Window(footer, height=1),
        ]
        return Layout(HSplit(windows))

    def _rows(self) -> StyleAndTextTuples:
        rows: StyleAndTextTuples = []
        for at, choice in enumerate(self._choices):
            marker, style = ("▸ ", "bold") if at == self._at else ("  ", "")
            line = [(f"{own} {style}", text) for own, text, *_ in fragments(choice.line)]
            rows += [(STYLES["accent"], marker), *line, ("", "\n")]
        return rows[:-1] or [(STYLES["dim"], "  nothing found")]

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()
        for key, step in _MOVES.items():
            keys.add(key)(lambda _, step=step: self._move(step))
        for key in ("escape", "c-c", "c-d"):
            keys.add(key, eager=True)(lambda event: event.app.exit(result=None))
        keys.add("enter")(self._take)
        return keys

    def _move(self, step: int) -> None:
        self._update()
        self._at = max(min(self._at + step, len(self._choices) - 1), 0)

    def _take(self, event: KeyPressEvent) -> None:
        """Takes the row that is on the screen, or if keys are still undrawn, the best for what was typed."""
        self._update()
        if self._choices and not event.app.is_done:
            event.app.exit(result=self._choices[self._at])
