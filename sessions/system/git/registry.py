"""A repository's list of worktrees. git fails when it reads half an entry, so tess takes turns at it."""

from contextlib import AbstractContextManager
from pathlib import Path

from ....base.errors import TessError
from .. import locks
from . import layout


def held(repo: Path, purpose: str = "worktrees") -> AbstractContextManager[int]:
    """Wait for the list. Another `purpose` is another turn-taking in the same repository."""
    if not (checkout := layout.at(repo)):
        raise TessError(f"{repo} is no longer a git repository")
    status = checkout.common.stat()
    return locks.held(f"{purpose}-{status.st_dev}-{status.st_ino}")


def entry_for(repo: Path, folder: Path) -> layout.Checkout | None:
    """What the repository has on a worktree, whether or not its folder is there."""
    checkout = layout.at(repo)
    listed = layout.linked_checkouts(checkout.common) if checkout else []
    return next((found for found in listed if found.top == folder), None)
