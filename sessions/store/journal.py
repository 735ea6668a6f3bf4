"""What tess is in the middle of. An entry whose lock nobody holds was left by a process that was killed."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...base import paths
from ...base.files import write_text


class Entry:
    """The right to work on one subject, and a note of how far the work has come."""

    def __init__(self, file: Path, lock: int) -> None:
        self.file, self.lock = file, lock

    def read(self) -> dict[str, Any]:
        import json

        try:
            return dict(json.loads(self.file.read_bytes()))
        except (FileNotFoundError, ValueError):
            return {}

    def write(self, action: str, **facts: object) -> None:
        import json

        write_text(self.file, json.dumps({"action": action, **facts, "pid": os.getpid()}, default=str), 0o600)

    def clear(self) -> None:
        self.file.unlink(missing_ok=True)


def pending() -> list[str]:
    """The subjects that have an entry, live or left over."""
    try:
        return sorted(name.removesuffix(".json") for name in os.listdir(_folder()) if name.endswith(".json"))
    except OSError:
        return []


def peek(subject: str) -> dict[str, Any]:
    return Entry(_folder() / f"{subject}.json", -1).read()


@contextmanager
def hold(subject: str) -> Iterator[Entry]:
    """Wait for a subject, and keep it for the length of the block."""
    with _lock(subject) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield Entry(_folder() / f"{subject}.json", lock)


@contextmanager
def claim(subject: str) -> Iterator[Entry | None]:
    """The subject, or None at once when somebody else has it."""
    with _lock(subject) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            entry = Entry(_folder() / f"{subject}.json", lock)
        except BlockingIOError:
            entry = None
        yield entry


@contextmanager
def _lock(subject: str) -> Iterator[int]:
    with (paths.private(paths.private(paths.state_dir()) / "locks") / subject).open("a") as handle:
        yield handle.fileno()


def _folder() -> Path:
    return paths.state_dir() / "journal"
