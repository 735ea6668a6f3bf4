"""Running a hook or a test command where the user can watch it."""

import os
import signal
import subprocess
import tempfile
import time
from codecs import getincrementaldecoder
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from ...base.display import Line
from .git.command import REPOSITORY_VARIABLES

SHOW_EVERY_SECONDS = 0.1


class Watcher(Protocol):
    """The user, or a log in their place."""

    def show(self, *lines: Line) -> None: ...

    def stream(self, text: str) -> None: ...


def run(user: Watcher, command: Sequence[str], folder: Path, env: Mapping[str, str], seconds: float) -> int | None:
    """The exit status, or None when it ran out of time. It gets no input, and its output is streamed."""
    inherited = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    deadline = time.monotonic() + seconds
    # A file, where a pipe would stay open for as long as a server that the script started.
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**inherited, **env},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        decoder, shown, text = getincrementaldecoder("utf-8")("replace"), 0, "\n"
        try:
            while process.returncode is None and time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(SHOW_EVERY_SECONDS)
                while chunk := os.pread(log.fileno(), 1 << 20, shown):
                    shown += len(chunk)
                    user.stream(text := decoder.decode(chunk))
            if not text.endswith("\n"):
                user.stream("\n")
            return process.returncode
        finally:
            if process.poll() is None:
                with suppress(PermissionError):  # macOS's answer when it has just ended
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
