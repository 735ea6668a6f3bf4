"""Walking and deleting folders that other programs made, parts of which may be locked or gone."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

LARGE = 1000  # entries


def walk(folder: Path, prefix: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Every entry that can be read, by its path after `prefix`. A folder comes before what it holds."""
    entries = []
    with suppress(OSError), os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        with suppress(OSError):
            yield prefix + entry.name, entry.stat(follow_symlinks=False)
            if entry.is_dir(follow_symlinks=False):
                yield from walk(Path(entry.path), f"{prefix}{entry.name}/")


def is_large(folder: Path) -> bool:
    """Whether work on all that it holds is better left to the service."""
    return any(islice(walk(folder), LARGE, None))


def delete(folder: Path) -> None:
    """Delete all that the user can, read-only and unreadable folders too."""
    shutil.rmtree(folder, ignore_errors=True)
    if os.path.isdir(folder) and not os.path.islink(folder):
        with suppress(OSError):
            folder.chmod(0o700)
            for inner in folder.iterdir():
                delete(inner)
        shutil.rmtree(folder, ignore_errors=True)


def in_use(folder: Path) -> bool:
    """Whether a process has a file of the folder open, or stands in it without waiting for this one."""
    import psutil

    ours, inside = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}, f"{folder}/"
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.pid not in ours and f"{process.cwd()}/".startswith(inside):
                return True
            if any(file.path.startswith(inside) for file in process.open_files()):
                return True
    return False
