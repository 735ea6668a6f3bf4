"""A line that says what tess is busy with, whenever a terminal has shown nothing new for a while.

It is drawn once and never redrawn, since git or ssh may ask for a passphrase after it.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ...base.text import printable

PATIENCE_SECONDS = 0.7
_turn = threading.RLock()


class _Line:
    current: "_Line | None" = None

    def __init__(self, what: str) -> None:
        self._what, self._out, self._drawn = what, sys.stderr, False
        self._timer: threading.Timer | None = None
        self.asides = 0  # several threads may be at the screen

    def arm(self) -> None:
        self.wipe()
        self._timer = threading.Timer(PATIENCE_SECONDS, self._draw)
        self._timer.daemon = True
        self._timer.start()

    def wipe(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._drawn:
            self._write("\r\x1b[K")
        self._timer, self._drawn = None, False

    def _draw(self) -> None:
        with _turn:
            if self._timer is threading.current_thread():
                self._drawn = True
                self._write(f"  {printable(self._what)} … ")

    def _write(self, text: str) -> None:
        self._out.write(text)
        self._out.flush()


@contextmanager
def shown(what: str) -> Iterator[None]:
    """For a block that reaches the screen only through `Terminal`. Pipes and files never get the line."""
    if _Line.current or not (sys.stdout.isatty() and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        yield
        return
    line = _Line.current = _Line(what)
    try:
        with _turn:
            line.arm()
        yield
    finally:
        with _turn:
            _Line.current = None
            line.wipe()


@contextmanager
def aside(*, ends_line: bool = True) -> Iterator[None]:
    """The screen is this block's. If that leaves the cursor inside a line, it stays so until the next such block."""
    with _turn:
        if line := _Line.current:
            line.asides += 1
            line.wipe()
    try:
        yield
    finally:
        with _turn:
            if line:
                line.asides -= 1
                if line is _Line.current and ends_line and not line.asides:
                    line.arm()
