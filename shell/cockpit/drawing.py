"""A page as rows of the screen. Only what is visible is drawn, so a long list costs no more than a short one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from prompt_toolkit.formatted_text import StyleAndTextTuples, split_lines
from prompt_toolkit.layout import UIContent, UIControl
from prompt_toolkit.mouse_events import MouseEvent, MouseEventType
from prompt_toolkit.utils import get_cwidth

from ...base.display import Line
from ..ui.styled import fragments
from .page import Page

MAX_LINE_CHARACTERS = 20_000
WHEEL = {MouseEventType.SCROLL_UP: -1, MouseEventType.SCROLL_DOWN: 1}


def wrapped(lines: Iterable[Line], width: int) -> Iterator[StyleAndTextTuples]:
    for whole in (part for line in lines for part in split_lines(fragments(line))):
        row: StyleAndTextTuples = []
        room = width
        for style, text, *_ in whole:
            for char in text[:MAX_LINE_CHARACTERS].replace("\t", "    "):
                if (size := get_cwidth(char)) > room:
                    cut = _word_start(row)
                    yield row[:cut]
                    row = row[cut:]
                    room = width - sum(get_cwidth(cell[1]) for cell in row)
                row.append((style, char))
                room -= size
        yield row


def _word_start(row: StyleAndTextTuples) -> int:
    """Where to break a full row: before its last word, unless that takes over half of it."""
    return next((at for at in range(len(row), len(row) // 2, -1) if row[at - 1][1] == " "), len(row))


def last_rows(lines: Sequence[Line], width: int, count: int) -> list[StyleAndTextTuples]:
    return list(wrapped(lines[-count:], width))[-count:]


def _content(rows: Sequence[StyleAndTextTuples]) -> UIContent:
    return UIContent(rows.__getitem__, len(rows), show_cursor=False)


class Rows(UIControl):
    """The list. A click chooses a row, and a click on the chosen row takes it."""

    def __init__(self, page: Callable[[], Page], moved: Callable[[], None], take: Callable[[], None]) -> None:
        self._page, self._moved, self._take = page, moved, take

    def is_focusable(self) -> bool:
        return True

    def create_content(self, width: int, height: int) -> UIContent:
        page = self._page()
        choices, at = page.choices, page.at
        page.top = max(min(page.top, at - 1, len(choices) - height), at - height + 1, 0)
        rows = []
        for number, choice in enumerate(choices[page.top : page.top + height], page.top):
            row: StyleAndTextTuples = [("", "▸" if number == at else " "), *fragments(choice.line), ("", " " * width)]
            rows.append([("reverse", text) for _, text, *_ in row] if number == at else row)
        return _content([next(iter(split_lines(row))) for row in rows])

    def mouse_handler(self, mouse_event: MouseEvent) -> None:
        page = self._page()
        if step := WHEEL.get(mouse_event.event_type):
            page.move(step)
        elif mouse_event.event_type is MouseEventType.MOUSE_UP:
            clicked = page.top + mouse_event.position.y
            if clicked == page.at:
                self._take()
            page.move(clicked - page.at)
        self._moved()


class Detail(UIControl):
    def __init__(self, page: Callable[[], Page]) -> None:
        self._page = page

    def create_content(self, width: int, height: int) -> UIContent:
        page = self._page()
        lines = page.detail
        page.scroll = min(page.scroll, max(len(lines) - 1, 0))
        if page.follows:
            heading = list(islice(wrapped(page.heading, width), height // 2))
            return _content(heading + last_rows(lines[: len(lines) - page.scroll], width, height - len(heading)))
        return _content(list(islice(wrapped(lines[page.scroll : page.scroll + height], width), height)))

    def mouse_handler(self, mouse_event: MouseEvent) -> None:
        self._page().slide(3 * WHEEL.get(mouse_event.event_type, 0))


class Tail(UIControl):
    """The last few lines of something, in no more rows than they need."""

    def __init__(self, lines: Callable[[], Sequence[Line]], most: int) -> None:
        self._lines, self._most = lines, most

    def preferred_height(self, width: int, max_available_height: int, *_: object, **__: object) -> int:
        return len(last_rows(self._lines(), width, self._most))

    def create_content(self, width: int, height: int) -> UIContent:
        return _content(last_rows(self._lines(), width, min(height, self._most) or 1))
