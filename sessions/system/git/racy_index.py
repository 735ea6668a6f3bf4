"""Refreshing the index of a new checkout.

git rereads, at every look, each file that was written in the same second as the index, until the index is written
again. tess's own looks never write it, so in a large checkout they would stay several times slower than they need be.
"""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from . import work
from .command import attempt
from .layout import Checkout

LEAST_FILES = 5000
_MARK = "tess-refreshed"
_LATER_SECONDS = 1.1


def refresh_once(checkout: Checkout, at_rest: Callable[[], bool]) -> None:
    """git refreshes a second name of the index. That takes its place only if nobody works here, or has meanwhile."""
    own = checkout.git_dir
    if os.path.lexists(own / _MARK) or work.tracked_count(own) < LEAST_FILES:
        return
    if (
        checkout.unfinished
        or (own / "info/sparse-checkout").exists()
        or any(own.glob("sharedindex.*"))
        or not at_rest()
    ):
        return
    with suppress(OSError), ExitStack() as afterwards:
        afterwards.callback(os.close, folder := os.open(own, os.O_RDONLY))  # `done` may move it
        afterwards.callback(os.close, held := os.open("index", os.O_RDONLY | os.O_NOFOLLOW, dir_fd=folder))
        before = os.fstat(held)  # while it is open, no other file gets its inode
        time.sleep(min(max(before.st_mtime + _LATER_SECONDS - time.time(), 0), _LATER_SECONDS))
        (own / _MARK).mkdir()
        afterwards.callback(os.close, mark := os.open(_MARK, os.O_RDONLY | os.O_NOFOLLOW, dir_fd=folder))
        afterwards.callback(shutil.rmtree, "draft", ignore_errors=True, dir_fd=mark)
        (drafts := own / _MARK / "draft").mkdir()
        os.link(own / "index", draft := drafts / "index", follow_symlinks=False)
        if not os.path.samestat(before, draft.lstat()):
            return
        failed = attempt(checkout.top, "update-index", "-q", "--refresh", env={"GIT_INDEX_FILE": str(draft)}).code
        if not failed and not os.path.samestat(before, draft.lstat()):
            with open(draft, "rb") as written:
                os.fsync(written.fileno())  # or the rename would, with the lock held
            if at_rest():
                _swap(folder, str(draft), before)


def _swap(folder: int, draft: str, before: os.stat_result) -> None:
    """By git's own protocol, with the lock held for three system calls. git never changes an index in place."""
    os.link(draft, "index.lock", dst_dir_fd=folder)
    try:
        if os.path.samestat(before, os.lstat("index", dir_fd=folder)):
            os.rename(draft, "index", dst_dir_fd=folder)
    finally:
        os.unlink("index.lock", dir_fd=folder)
