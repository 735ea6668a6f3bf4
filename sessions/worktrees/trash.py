"""Deleting a folder without having anybody wait for it. On some disks, 50,000 files take most of a minute."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from .. import store
from ..system import folders, service

JOB = "trash"


def discard(folder: Path) -> None:
    """For the private folder of a scratch checkout, whose name is never used again."""
    with suppress(sqlite3.Error):  # this very folder may have filled the disk
        if folders.is_large(folder):
            store.db().execute("REPLACE INTO trash VALUES (?)", (os.fsencode(folder),))
            if not service.wake(JOB):
                empty()
            return
    folders.delete(folder)


def waiting() -> list[bytes]:
    return [path for (path,) in store.db().execute("SELECT path FROM trash")]


def empty(_key: str = "") -> None:
    """The job. A folder is forgotten last, so that a run which is killed leaves it for the next."""
    for path in waiting():
        if (folder := Path(os.fsdecode(path))).match(".scratch-*"):
            folders.delete(folder)
        store.db().execute("DELETE FROM trash WHERE path = ?", (path,))
