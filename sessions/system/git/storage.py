"""Copying git data. Objects never change, so a copy shares them with the original wherever the disk allows."""

import os
import re
import shutil
from pathlib import Path

_OBJECT = re.compile(r"/objects/(pack/pack-|[0-9a-f]{2}/)[^.]*(\.pack|\.idx)?$")


def copy(source: Path, target: Path) -> None:
    """A file or a folder of git data, without the files that a running git is still writing."""
    if source.is_symlink():
        target.symlink_to(os.readlink(source))
    elif source.is_dir():
        shutil.copytree(source, target, symlinks=True, ignore=_passing, copy_function=_copy_file, dirs_exist_ok=True)
    elif source.exists():
        _copy_file(str(source), str(target))


def share(source: str | Path, target: str | Path) -> None:
    """Give a file a second name or, on another disk, a copy that appears whole. A target that exists stays."""
    if os.path.lexists(target):
        return
    os.makedirs(os.path.dirname(target), exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        os.replace(shutil.copy2(source, f"{target}.{os.getpid()}.partial"), target)


def _passing(folder: str, names: list[str]) -> list[str]:
    drafts = re.search(r"/objects(/pack|/[0-9a-f]{2})?$", folder)
    return [name for name in names if name == "fsmonitor--daemon.ipc" or (drafts and name.startswith("tmp_"))]


def _copy_file(source: str, target: str) -> None:
    (share if _OBJECT.search(source) else shutil.copy2)(source, target)
