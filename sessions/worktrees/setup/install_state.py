"""How far each worktree's install has come. Every listing of sessions reads this, so it stays light."""

import os
import time
import zlib
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal, NamedTuple

from ... import store
from ...store.records import storable
from ...system import locks

Stage = Literal["waiting", "running", "failed"]
WAKING_SECONDS = 5
START_SECONDS = 60


class Install(NamedTuple):
    path: Path
    stage: Stage
    detail: str
    start: str
    pid: int
    since: float

    def summary(self) -> str:
        return f"install failed: {self.detail}" if self.stage == "failed" else f"installing: {self.detail}"


def everything() -> list[Install]:
    """One whose process is gone, as after a reboot, has failed."""
    return [_checked(install) for install in _stored()]


def of(path: Path) -> Install | None:
    return next((_checked(install) for install in _stored() if install.path == path), None)


def stranded() -> list[str]:
    """The worktrees whose install a service was killed before it could start."""
    waiting = (install for install in _stored() if install.stage == "waiting")
    return [str(install.path) for install in waiting if WAKING_SECONDS < time.time() - install.since < START_SECONDS]


def summary(installs: list[Install], folder: str) -> str:
    """For a session that works in a worktree, in one of its folders, or above several."""
    ours = (each for each in installs if each.path.is_relative_to(folder) or Path(folder).is_relative_to(each.path))
    return " · ".join(each.summary() for each in ours)


def note(path: Path, stage: Stage, detail: str, start: str = ".") -> None:
    """Of a worktree that has been removed meanwhile, nothing is noted."""
    values = (stage, storable(detail), start, os.getpid(), time.time(), str(path))
    store.db().execute("REPLACE INTO installs SELECT path, ?, ?, ?, ?, ? FROM worktrees WHERE path = ?", values)


def forget(path: Path) -> None:
    store.db().execute("DELETE FROM installs WHERE path = ?", (str(path),))


def turn(path: Path, wait: bool = True) -> AbstractContextManager[int]:
    """Held by whoever installs in a worktree."""
    return locks.held(f"install-{zlib.crc32(bytes(path)):x}", wait=wait)


def log(path: Path) -> Path:
    """Beside the worktree, where even an agent in a sandbox can read it."""
    return path.with_name(f".{path.name}.install.log")


def _stored() -> list[Install]:
    return [Install(Path(row[0]), *row[1:]) for row in store.db().execute("SELECT * FROM installs")]


def _checked(install: Install) -> Install:
    if install.stage == "waiting" and time.time() - install.since > START_SECONDS:
        return install._replace(stage="failed", detail=f"{install.detail} never started")
    if install.stage == "running":
        with turn(install.path, wait=False) as free:
            if free and install in _stored():
                return install._replace(stage="failed", detail=f"{install.detail} was cut off")
    return install
