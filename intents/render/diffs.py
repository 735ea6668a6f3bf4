"""A diff, for someone who listens."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...base.text import count, some

if TYPE_CHECKING:
    from ...sessions.system.git.work import FileChange
    from ...sessions.worktrees.diff import Diff

MOST_NAMED = 5


def spoken(found: "Sequence[Diff]") -> str:
    """`2 files, with 40 lines added and 2 removed: cache.py and keys.py`, the largest change first."""
    if not (files := _by_size(found)):
        return "nothing"
    return f"{count(len(files), 'file')}, with {_size(files)}: {some((file.path for file in files), MOST_NAMED)}"


def in_full(found: "Sequence[Diff]") -> str:
    """Each file with its folder, which speech would leave out of a path, and each commit."""
    lines = []
    for file in _by_size(found):
        folder, _, name = file.path.rpartition("/")
        lines.append(f"{name}{f' in {folder}' * bool(folder)}: {_size([file])}.")
    commits = [f"Commit: {subject}" for each in found for subject in each.commits]
    return "\n".join([*lines, *commits])


def _by_size(found: "Sequence[Diff]") -> "list[FileChange]":
    return sorted((file for each in found for file in each.files), key=lambda file: -file.added - file.removed)


def _size(files: "Sequence[FileChange]") -> str:
    if all(file.binary for file in files):
        return "binary changes"
    return f"{count(sum(file.added for file in files), 'line')} added and {sum(file.removed for file in files)} removed"
