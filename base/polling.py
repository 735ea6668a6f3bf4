"""Waiting for something that another process does."""

import time
from collections.abc import Iterator


def ticks(seconds: float, longest: float = 0.1) -> Iterator[float]:
    """The time spent so far: at once, then at pauses that grow to `longest`, and a last time when `seconds` are up."""
    began, pause = time.monotonic(), 0.004
    while True:
        spent = time.monotonic() - began
        yield spent
        if spent >= seconds:
            return
        time.sleep(pause)
        pause = min(pause * 1.4, longest)
