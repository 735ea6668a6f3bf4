"""What git ignores in a worktree, such as compiled or generated code, for a scratch checkout of the same files."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from ....base.errors import TessError
from ...system import folders
from ...system.git import refs, work
from .. import outlook
from ..cache_folders import DEPENDENCY_FOLDERS
from ..feature import Worktree

MAX_BYTES = 200_000_000
_LEAST_BYTES = 4096  # what any entry counts for, which limits their number too


def lacking(tree: Worktree, scratch: Path) -> list[Path]:
    """The worktree's ignored files and folders that are not there, other than packages and caches."""
    with suppress(TessError):
        paths = map(Path, work.status(tree.path, ignored=True).ignored if tree.present else ())
        output = (path for path in paths if set(path.parts).isdisjoint(DEPENDENCY_FOLDERS))
        return [path for path in output if not os.path.lexists(scratch / path)]
    return []


def bring(tree: Worktree, scratch: Path) -> None:
    """Only if the worktree holds just the commit's files: what was built from others could hide a failure.

    They are copies, never links, so that tests cannot write to the worktree's own.
    """
    if not (paths := lacking(tree, scratch)) or outlook.state(tree) != refs.tree_of(scratch, "HEAD"):
        return
    room = MAX_BYTES
    for path in paths:
        source, target = tree.path / path, scratch / path
        with suppress(OSError):
            entries = _entries(source, room)
            inside = target.resolve().is_relative_to(scratch.resolve())
            if entries and inside and all(_can_move(entry, tree.path) for entry in entries):
                room -= sum(entries.values())
                _copy(source, target)


def _entries(source: Path, room: int) -> dict[Path, int]:
    """All that it consists of, with sizes; nothing if that is more than there is room for."""
    found = {source: max(source.lstat().st_size, _LEAST_BYTES)}
    room -= found[source]
    for name, facts in () if source.is_symlink() else folders.walk(source):
        found[source / name] = size = max(facts.st_size, _LEAST_BYTES)
        if (room := room - size) < 0:
            break
    return found if room >= 0 else {}


def _can_move(entry: Path, top: Path) -> bool:
    """Output that knows the worktree's path, as CMake's does, would read and write there."""
    mode = entry.lstat().st_mode
    if stat.S_ISLNK(mode):
        return not entry.readlink().is_absolute() and Path(os.path.realpath(entry)).is_relative_to(top.resolve())
    if stat.S_ISREG(mode):
        return entry.name != ".git" and os.fsencode(top) not in entry.read_bytes()
    return stat.S_ISDIR(mode)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir() and not source.is_symlink():
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)
