"""One line under the output that is drawn over and over, such as a level meter."""

import sys

from ....base.display import Line
from ...ui.terminal import write

TICK_SECONDS = 0.1


class StatusLine:
    """Draws nothing into a pipe. Draw it empty before other text is written."""

    def __init__(self) -> None:
        self._drawn: Line = ""

    def draw(self, status: Line) -> None:
        if status != self._drawn and sys.stdout.isatty():
            sys.stdout.write("\r\x1b[K")
            if status:
                write([status], sys.stdout)
                sys.stdout.write("\x1b[A")  # back to its start
            sys.stdout.flush()
            self._drawn = status

    def close(self) -> None:
        self.draw("")
