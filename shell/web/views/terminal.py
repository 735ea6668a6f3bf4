"""A session's terminal, in colour, and the keys that the page can press in it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....base.errors import TessError
from ....base.text import printable, shorten
from ....sessions.panes import keys, observe
from ....sessions.store import queue, records
from ....sessions.store.records import Record

BACK_LINES = 200
KEYS = ("Escape", "Tab", "BTab", "Up", "Down", "Left", "Right", "Enter", "Space", "BSpace", "C-c", *"123456789yn")
"""As tmux names them."""
_ON = {1: "b", 2: "d", 3: "i", 4: "u", 7: "r", 8: "h", 9: "x"}
_OFF = {22: "bd", 23: "i", 24: "u", 27: "r", 28: "h", 29: "x"}
_SGR = r"\x1b\[([0-9;:]*)m"


class Pen(NamedTuple):
    """A colour is `#rrggbb`, or the number of one of the page's own sixteen."""

    front: str = ""
    back: str = ""
    marks: str = ""


def capture(session: str) -> str:
    record = _record(session)
    [pane] = observe.panes_of([record], styled=True, back=BACK_LINES)
    if pane is None:
        raise TessError(f"{record.name} has no terminal; reopen it")
    return queue.without_tokens(pane.text)


def lines(text: str) -> list[list[tuple[str, str, str, str]]]:
    """Each as runs of text, with their pen. tmux has done the rest of a terminal's work."""
    found, pen = [], Pen()
    for line in text.split("\n"):
        runs = []
        for at, part in enumerate(re.split(_SGR, line)):
            if at % 2:
                pen = _changed(pen, part)
            elif shown := printable(part):
                runs.append((shown, *pen))
        while runs and not runs[-1][0].strip():
            runs.pop()
        found.append([*runs[:-1], (runs[-1][0].rstrip(), *runs[-1][1:])] if runs else [])
    return [line for at, line in enumerate(found) if line or (at and found[at - 1] and any(found[at:]))]


def press(session: str, key: str, dialog: str) -> None:
    """A key can answer a dialog, so it is pressed only while the pane has the one that was shown, or like it none."""
    if key not in KEYS:
        raise TessError(f'the page has no key "{shorten(key, 20)}"')
    record = _record(session)
    with queue.keyboard(record):
        look = observe.one(record)
        if look.pane is None or look.pane.dead:
            raise TessError(f"{record.name} has ended; reopen it")
        if look.dialog_id != dialog or look.about_to_ask:
            raise TessError(f"{record.name} has moved on, so the key was not pressed")
        keys.press(record, key)


def _record(session: str) -> Record:
    if (record := records.by_id(session)) and not record.closed:
        return record
    raise TessError("that session has gone")


def _changed(pen: Pen, codes: str) -> Pen:
    numbers = (int(code.partition(":")[0][:9] or 0) for code in codes.split(";"))
    for code in numbers:
        side = "back" if code // 10 in (4, 10) else "front"
        if code == 0:
            pen = Pen()
        elif code in _ON:
            pen = pen._replace(marks="".join(sorted({*pen.marks, _ON[code]})))
        elif code in _OFF:
            pen = pen._replace(marks="".join(mark for mark in pen.marks if mark not in _OFF[code]))
        elif code == 58:  # of an underline
            _colour(numbers)
        elif code // 10 in (3, 4, 9, 10):
            digit = code % 10
            colour = _colour(numbers) if digit == 8 else "" if digit == 9 else str(digit + 8 * (code >= 90))
            pen = pen._replace(**{side: colour})
    return pen


def _colour(numbers: Iterator[int]) -> str:
    if next(numbers, 0) == 2:
        parts = [next(numbers, 0) for _ in range(3)]
    elif (number := next(numbers, 0)) < 16:
        return str(number)
    elif number < 232:
        parts = [level and 55 + 40 * level for level in ((number - 16) // size % 6 for size in (36, 6, 1))]
    else:
        parts = [8 + 10 * (number - 232)] * 3
    return "#" + bytes(min(part, 255) for part in parts).hex()
