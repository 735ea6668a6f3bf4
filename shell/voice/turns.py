"""Whose turn it is to speak. tess does not talk over the user, and does not listen to itself."""

import fcntl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from ...base import paths

RING_SECONDS = 0.2  # for the speaker's buffer to drain and the room to fall quiet

user_talking = threading.Event()


@contextmanager
def tess_talking() -> Iterator[None]:
    """A lock on a file, so that a tess in another window keeps quiet and stops listening too."""
    with _lock_file() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
        time.sleep(RING_SECONDS)


class OwnVoice:
    """Whether any tess is speaking; cheap enough to ask for each frame."""

    def __init__(self) -> None:
        self._file = _lock_file()

    def audible(self) -> bool:
        try:
            fcntl.flock(self._file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        fcntl.flock(self._file, fcntl.LOCK_UN)
        return False


def _lock_file() -> TextIO:
    return (paths.private(paths.state_dir()) / "speaking").open("a")
