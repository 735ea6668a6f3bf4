"""Whose turn it is to speak. tess does not talk over the user, and does not listen to itself."""

import fcntl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ...base import paths

RING_SECONDS = 0.2  # for the speaker's buffer to drain and the room to fall quiet

user_talking = threading.Event()


class Floor:
    """Held by the tess that is speaking. It is a lock on a file, so that those in other windows know too."""

    def __init__(self) -> None:
        self._file = (paths.private(paths.state_dir()) / "speaking").open("a")

    @contextmanager
    def held(self) -> Iterator[None]:
        fcntl.flock(self._file, fcntl.LOCK_EX)
        try:
            yield
            time.sleep(RING_SECONDS)
        finally:
            fcntl.flock(self._file, fcntl.LOCK_UN)

    def taken(self) -> bool:
        """By another Floor; cheap enough to ask for each frame."""
        try:
            fcntl.flock(self._file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        fcntl.flock(self._file, fcntl.LOCK_UN)
        return False
