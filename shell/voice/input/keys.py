"""Single key presses from the terminal, read while other work goes on."""

import os
import select
import sys
import termios
import threading
import tty
from collections.abc import Callable

ESCAPE, END = "\x1b", "\x04"


class Keys:
    """Calls `pressed`, from its own thread, between `start` and `stop`. Without a terminal there are none."""

    def __init__(self, pressed: Callable[[str], None]) -> None:
        self._pressed = pressed
        self._thread: threading.Thread | None = None
        self._stopped, self._stop = os.pipe()

    def start(self) -> None:
        if sys.stdin.isatty():
            self._mode = termios.tcgetattr(sys.stdin)
            tty.setcbreak(sys.stdin)
            self._thread = threading.Thread(target=self._read, daemon=True)
            self._thread.start()

    def stop(self) -> None:
        if self._thread:
            os.write(self._stop, b".")
            self._thread.join()
            os.read(self._stopped, 1)
            self._thread = None
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, self._mode)

    def _read(self) -> None:
        keyboard = sys.stdin.fileno()
        while self._stopped not in select.select([keyboard, self._stopped], [], [])[0]:
            typed = os.read(keyboard, 1024).decode(errors="ignore") or END
            # An arrow key or a paste is one key, not the letters that it is made of.
            self._pressed(typed[0] if len(set(typed)) == 1 else typed)
            if typed == END:
                return
