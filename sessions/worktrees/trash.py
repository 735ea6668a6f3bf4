"""Deleting a folder without having anybody wait for it. On some disks, 50,000 files take most of a minute."""

import os
from pathlib import Path

from .. import store
from ..system import folders, service

JOB = "trash"


def discard(folder: Path) -> None:
    """For a private folder whose name is never used again."""
    if not folders.is_large(folder):
        folders.delete(folder)
        return
    store.db().execute("REPLACE INTO trash VALUES (?)", (os.fsencode(folder),))
    if not service.wake(JOB):
        empty()


def waiting() -> list[bytes]:
    return [path for (path,) in store.db().execute("SELECT path FROM trash")]


def empty(_key: str = "") -> None:
    """The job. A folder is forgotten last, so that a run which is killed leaves it for the next."""
    for path in waiting():
        folders.delete(Path(os.fsdecode(path)))
        store.db().execute("DELETE FROM trash WHERE path = ?", (path,))
