"""A list that ranks itself as the user types."""

import time
from collections.abc import Callable, Sequence

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.data_structures import Point
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import BufferControl, Dimension, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import BeforeInput

from ..base.text import printable
from ..base.user import Choice
from .styled import STYLES, fragments

ROWS, DETAIL_ROWS = 12, 6
REFRESH_SECONDS = 1.0
ESCAPE_SECONDS = 0.05
KEYS = "↑↓ move · enter opens · esc leaves"
_MOVES = {"up": -1, "c-p": -1, "s-tab": -1, "down": 1, "c-n": 1, "tab": 1, "pageup": -ROWS, "pagedown": ROWS}


def pick(query: str, search: Callable[[str], Sequence[Choice]]) -> Choice | None:
    """What `search` returns may have a `note`. While it has one, the note is shown and the search is repeated."""
    return _Picker(query, search).application.run()


class _Picker:
    def __init__(self, query: str, search: Callable[[str], Sequence[Choice]]) -> None:
        self._search = search
        self._typed = Buffer(document=Document(" ".join(printable(query).split())), multiline=False)
        self._searched, self._searched_at = self._typed.text, time.monotonic()
        self._choices, self._at = search(self._searched), 0
        self.application: Application[Choice | None] = Application(
            self._layout(),
            key_bindings=self._keys(),
            erase_when_done=True,
            refresh_interval=REFRESH_SECONDS,
            before_render=lambda _: self._update(repeat=True),
        )
        self.application.ttimeoutlen = ESCAPE_SECONDS

    def _update(self, repeat: bool = False) -> None:
        """Runs before a frame is drawn, so keys that come in a burst cost one search."""
        typed = self._typed.text != self._searched
        due = repeat and self._note() and not self._at and time.monotonic() > self._searched_at + REFRESH_SECONDS
        if (typed or due) and not self.application.is_done:
            self._searched, self._searched_at, self._at = self._typed.text, time.monotonic(), 0
            try:
                self._choices = self._search(self._searched)
            except Exception as error:
                self.application.exit(exception=error)

    def _layout(self) -> Layout:
        rows = FormattedTextControl(self._rows, get_cursor_position=lambda: Point(0, self._at))
        detail = FormattedTextControl(lambda: fragments(self._choices[self._at].detail) if self._choices else [])
        footer = FormattedTextControl(lambda: " · ".join(filter(None, (KEYS, self._note()))), STYLES["dim"])
        windows = [
            Window(BufferControl(self._typed, [BeforeInput("search ▸ ", STYLES["accent"])]), height=1),
            Window(rows, height=Dimension(1, ROWS, preferred=ROWS)),
            Window(height=1, char="─", style=STYLES["dim"]),
            Window(detail, height=Dimension(0, DETAIL_ROWS, preferred=DETAIL_ROWS), wrap_lines=True),
            Window(footer, height=1),
        ]
        return Layout(HSplit(windows))

    def _note(self) -> str:
        return printable(getattr(self._choices, "note", ""))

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
            keys.add(key)(lambda _, step=step: self._move(step))  # type: ignore[misc]
        for key in ("escape", "c-c", "c-d"):
            keys.add(key, eager=True)(lambda event: event.app.exit(result=None))
        keys.add("enter")(self._take)
        return keys

    def _move(self, step: int) -> None:
        self._update()
        self._at = max(min(self._at + step, len(self._choices) - 1), 0)

    def _take(self, event: KeyPressEvent) -> None:
        self._update()
        if self._choices and not event.app.is_done:
            event.app.exit(result=self._choices[self._at])
