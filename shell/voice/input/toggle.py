"""How `tess listen --toggle` reaches a running tess: each has a named pipe, which only its owner can write to."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from pathlib import Path

from ....base import paths
from ....base.errors import TessError

PRESS, QUIT = b"t", b"q"


class Rank(IntEnum):
    """The highest gets the press, and among equals the newest."""

    DICTATION = 1
    LISTENING = 2


def press() -> None:
    for pipe in sorted(_folder().glob("[0-9]*"), reverse=True):
        try:
            handle = os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
        except OSError:  # nobody reads it: that tess was killed
            pipe.unlink(missing_ok=True)
            continue
        os.write(handle, PRESS)
        os.close(handle)
        return
    raise TessError("no tess is listening; start tess listen, or tess, in a terminal first")


class Toggle:
    """Calls `pressed`, from its own thread, for each press."""

    def __init__(self, rank: Rank, pressed: Callable[[], None]) -> None:
        self._pipe = _folder() / f"{rank}-{time.time_ns()}-{os.getpid()}"
        self._handle: int | None = None
        with suppress(OSError):  # typing must work in a read-only home
            paths.private(paths.state_dir())
            unready = paths.private(_folder()) / f".{self._pipe.name}"
            os.mkfifo(unready, 0o600)
            self._handle = os.open(unready, os.O_RDWR)
            unready.rename(self._pipe)
            threading.Thread(target=_serve, args=(self._handle, pressed), daemon=True).start()

    def close(self) -> None:
        if self._handle is not None:
            self._pipe.unlink(missing_ok=True)
            os.write(self._handle, QUIT)
            self._handle = None


def _serve(handle: int, pressed: Callable[[], None]) -> None:
    while os.read(handle, 1) != QUIT:
        pressed()
    os.close(handle)


def _folder() -> Path:
    return paths.state_dir() / "listeners"
