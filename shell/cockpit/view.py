"""Where things stand on the cockpit's screen, from a narrow sidebar to a wide window."""

from collections.abc import Callable, Sequence

from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.layout import (
    BufferControl,
    Container,
    Dimension,
    DynamicContainer,
    FormattedTextControl,
    HSplit,
    Layout,
    VSplit,
    Window,
)
from prompt_toolkit.layout.processors import BeforeInput

from ...base.display import Line
from ..ui.styled import STYLES, fragments
from .drawing import Detail, Rows, Tail
from .page import Page

WIDE = 76  # columns from which the detail stands beside the list
RECENT_ROWS = 4


def layout(
    page: Callable[[], Page],
    rows: Rows,
    line: Buffer,
    recent: Callable[[], Sequence[Line]],
    prompt: Callable[[], Line],
    footer: Callable[[], Line],
) -> Layout:
    def list_width() -> int:
        return min(max(get_app().output.get_size().columns * 2 // 5, 30), 64)

    def list_height() -> Dimension:
        return Dimension.exact(max(min(len(page().choices), get_app().output.get_size().rows // 2), 1))

    detail = Window(Detail(page))
    beside = VSplit([Window(rows, width=list_width), Window(width=1, char="│", style=STYLES["dim"]), detail], padding=1)
    stacked = HSplit([Window(rows, height=list_height), _rule(), detail])

    def body() -> Container:
        return detail if not page().choices else beside if get_app().output.get_size().columns >= WIDE else stacked

    typing = BufferControl(line, [BeforeInput(lambda: fragments(prompt()))], focus_on_click=True)
    parts = [
        Window(Tail(lambda: [page().title], 3), dont_extend_height=True),
        _rule(),
        DynamicContainer(body),
        _rule(),
        Window(Tail(recent, RECENT_ROWS), dont_extend_height=True),
        Window(typing, height=Dimension(1, 3), wrap_lines=True, dont_extend_height=True),
        Window(FormattedTextControl(lambda: fragments(footer()), focusable=True, show_cursor=False), height=1),
    ]
    return Layout(HSplit(parts), focused_element=parts[-1])


def _rule() -> Window:
    return Window(height=1, char="─", style=STYLES["dim"])
