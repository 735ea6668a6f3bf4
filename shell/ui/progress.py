"""A progress bar on a terminal, and one line for each stage on a pipe."""

import shutil
import sys
import time

from ...base.text import shorten

BAR_WIDTH = 20
REDRAW_SECONDS = 0.1


class Bar:
    """A `downloads.Progress` that draws on standard error. Leaving its block wipes the bar."""

    def __init__(self) -> None:
        self._what, self._drawn = "", 0.0

    def __call__(self, what: str, done: int, total: int) -> None:
        changed, self._what = what != self._what, what
        if not sys.stderr.isatty():
            sys.stderr.write(f"  {shorten(what, 120)}\n" if changed else "")
        elif changed or time.monotonic() - self._drawn > REDRAW_SECONDS:
            self._drawn = time.monotonic()
            filled = BAR_WIDTH * min(done, total) // max(total, 1)
            bar = f"  {'█' * filled:░<{BAR_WIDTH}} {done / 1e6:.0f}/{total / 1e6:.0f} MB" if total else " …"
            self._draw(f"  {shorten(what, shutil.get_terminal_size().columns - len(bar) - 3)}{bar}")

    def _draw(self, line: str) -> None:
        sys.stderr.write(f"\r\x1b[K{line}")
        sys.stderr.flush()

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._what and sys.stderr.isatty():
            self._draw("")
