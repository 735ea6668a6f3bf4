"""Proof that a folder of packages is just as tess installed it, and so can be made again from its lock file.

A seal is a digest of the lock file and of every entry's name, size and time. It lies in the worktree's git data.
"""

import hashlib
import json
import os
import stat
from contextlib import suppress
from pathlib import Path

from ....base.files import write_text
from ...system import folders
from .lock_files import Step

_WRITTEN_IN_USE = {"__pycache__", ".cache", ".vite", ".vite-temp", ".pnpm-workspace-state-v1.json"}
_SEALS, _OWED = "tess-seals", "tess-install-owed"


def make(git_dir: Path, top: Path, step: Step) -> None:
    if step.is_done_in(top):
        packages, lock = (os.path.normpath(f"{step.folder}/{name}") for name in (step.packages, step.lock))
        write_text(git_dir / _SEALS, json.dumps(_read(git_dir) | {packages: [lock, _digest(top, packages, lock)]}))


def unbroken(git_dir: Path, top: Path) -> list[Path]:
    """The folders in which nothing was edited, added or removed, and whose lock file is the same."""
    found = []
    for packages, (lock, digest) in _read(git_dir).items():
        with suppress(OSError):
            inside = (top / packages).resolve() == top / packages and not (top / packages / ".git").exists()
            if inside and top in (top / packages).parents and _digest(top, packages, lock) == digest:
                found.append(top / packages)
    return found


def owe(git_dir: Path, start: str = "") -> None:
    """Note that packages were taken away, and have to be installed when the worktree is back.

    `start` is the folder that the install was for, which is otherwise the deepest one with a seal.
    """
    sealed = (os.path.dirname(lock) for lock, _ in _read(git_dir).values())
    write_text(git_dir / _OWED, start or max(sealed, key=lambda folder: len(Path(folder).parts), default=""))


def take_owed(git_dir: Path) -> str:
    """That folder; empty when nothing is owed."""
    if not (file := git_dir / _OWED).exists():
        return ""
    start = os.fsdecode(file.read_bytes())
    file.unlink()
    return start or "."


def _read(git_dir: Path) -> dict[str, list[str]]:
    try:
        return dict(json.loads((git_dir / _SEALS).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _digest(top: Path, packages: str, lock: str) -> str:
    entries = sorted(
        (path, status.st_mode, *(() if stat.S_ISDIR(status.st_mode) else (status.st_size, status.st_mtime_ns)))
        for path, status in folders.walk(top / packages)
        if _WRITTEN_IN_USE.isdisjoint(path.split("/"))
    )
    return hashlib.sha256((top / lock).read_bytes() + json.dumps(entries).encode()).hexdigest()
