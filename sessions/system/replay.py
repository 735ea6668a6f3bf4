"""A terminal's raw output as the screen that it makes, drawn by a tmux server that lives only for that."""

import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from ...base import program

WIDTH, HEIGHT = 80, 24
HISTORY_LINES = 500
SECONDS = 20
_FACTS = "#{alternate_on} #{scroll_region_upper} #{scroll_region_lower} #{cursor_y} #{cursor_x}"
_UNFINISHED = r"\x1b(?:\[[0-?]{0,99}[ -/]{0,9}|[\]P_][^\x07\x1b]{0,999}|[ -/]{0,9})\Z"


class Drawn(NamedTuple):
    lines: list[str]
    """With their styles. The screen is the last `HEIGHT` of them."""
    redraw: str
    """Output that makes this screen again, so that what comes later can be drawn over it."""


def draw(output: str) -> Drawn:
    cut = (
        found.start() if (found := re.compile(_UNFINISHED).search(output, max(len(output) - 1100, 0))) else len(output)
    )
    mark = os.urandom(8).hex()
    with tempfile.TemporaryDirectory(prefix="tess-") as folder:
        # The title comes last, so when tmux has that, it has drawn the rest.
        (file := Path(folder, "output")).write_bytes(f"{output[:cut]}\x1b\\\x1b]2;{mark}\x07".encode(errors="replace"))
        show = ["sh", "-c", f'stty raw -echo; cat "$0"; exec sleep {SECONDS}', str(file)]
        commands = (
            ["set-option", "-g", "status", "off"],
            ["set-hook", "-g", "pane-title-changed", f"if -F '#{{==:#{{pane_title}},{mark}}}' 'wait-for -S drawn'"],
            ["new-session", "-d", "-x", str(WIDTH), "-y", str(HEIGHT), *show],
            ["wait-for", "drawn"],
            ["display-message", "-p", "-t", "%0", _FACTS],
            ["capture-pane", "-p", "-e", "-t", "%0", "-S", f"-{HISTORY_LINES}"],
        )
        words = [word for command in commands for word in (*command, ";")]
        printed = program.call(
            "tmux", "-u", "-f", os.devnull, "-S", f"{folder}/s", *words, "kill-server", seconds=SECONDS
        )
    facts, *lines = printed.removesuffix("\n").split("\n")
    alternate, *places = map(int, facts.split())
    top, bottom, row, column = (place + 1 for place in places)
    lines = lines[-HEIGHT:] if alternate else lines
    screen = "\x1b[?1049h" * alternate + "\r\n".join(lines)
    return Drawn(lines, f"{screen}\x1b[m\x1b[{top};{bottom}r\x1b[{row};{column}H{output[cut:]}")
