"""What a program wrote to a feature's path after it was removed, such as a dev server's `.next`."""

import errno
import filecmp
import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from ...system.git import layout

SUFFIX = "after-done"
_TRIES = 200


def are_all(folder: Path) -> bool:
    """Whether a folder that is in the way holds no checkout."""
    if not os.path.lexists(folder):
        return True
    return folder.is_dir() and not folder.is_symlink() and not any(map(layout.git_dir_of, (folder, *folder.iterdir())))


def displace(folder: Path, by: Path, aside: Path) -> None:
    """Rename `by` to `folder`. What is there goes into `aside`, as often as the program makes it again."""
    for _ in range(_TRIES):
        try:
            by.rename(folder)
            return
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
        aside.mkdir(parents=True, exist_ok=True)
        folder.rename(aside / f"{len(os.listdir(aside)):04}")
    by.rename(folder)


def take_in(aside: Path, folder: Path) -> list[Path]:
    """Move them into the restored folder. Returns those that got another name, because theirs was taken."""
    return [clash for each in sorted(aside.glob("*")) for clash in _merge(each, folder)]


def _merge(stray: Path, target: Path) -> list[Path]:
    if not os.path.lexists(target):
        stray.rename(target)
        return []
    plain = not stray.is_symlink() and not target.is_symlink()
    if plain and stray.is_dir() and target.is_dir():
        with suppress(OSError):
            clashes = [clash for inner in list(stray.iterdir()) for clash in _merge(inner, target / inner.name)]
            stray.rmdir()
            return clashes
    elif plain and stray.is_file() and target.is_file() and filecmp.cmp(stray, target, shallow=False):
        stray.unlink()
        return []
    names = (target.with_name(f"{target.name[:200]}.{SUFFIX}{number or ''}") for number in count())
    return [stray.rename(next(name for name in names if not os.path.lexists(name)))]
