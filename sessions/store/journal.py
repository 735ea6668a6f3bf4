"""What tess is in the middle of. An entry whose lock nobody holds was left by a process that was killed."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...base import paths
from ...base.display import done
from ...base.files import write_text
from ...base.user import User
from ..system import locks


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

    def finish(self, user: User, finishers: "Finishers") -> str:
        """Deal with what a killed tess left here, and say how. After an error it stays, to be tried again."""
        outcome = ""
        if facts := self.read():
            self.write(**facts)  # under this process's id, so that others leave it alone
            outcome = finishers[facts["action"]](user, self, facts)
        self.clear()
        return outcome

    def settle(self, user: User, finishers: "Finishers") -> None:
        if outcome := self.finish(user, finishers):
            user.show(done("recover", outcome))


Facts = dict[str, Any]
Finishers = Mapping[str, Callable[[User, Entry, Facts], str]]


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
    with locks.held(subject) as lock:
        yield Entry(_folder() / f"{subject}.json", lock)


@contextmanager
def claim(subject: str) -> Iterator[Entry | None]:
    """The subject, or None at once when somebody else has it."""
    with locks.held(subject, wait=False) as lock:
        yield Entry(_folder() / f"{subject}.json", lock) if lock else None


def _folder() -> Path:
    return paths.state_dir() / "journal"
