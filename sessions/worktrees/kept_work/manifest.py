"""The files that were taken out of a kept folder, and putting each back with its very bytes, mode and time.

A file's bytes are in git, as a blob, or in the pool: one folder for all kept work, where equal files are stored once.
The list is written before anything is taken, and nothing that exists is ever replaced, so either half can be cut short.
"""

import json
import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from ....base.errors import TessError
from ....base.files import write_text
from ...system import folders, locks
from ...system.git import config, work
from ...system.git.command import git, joined

Kind = Literal["blob", "pool", "link", "folder"]
_FILE = "manifest.json"


class Item(NamedTuple):
    path: str
    kind: Kind
    key: str
    """The blob's id, the SHA-256 of a pooled file, or a link's target."""
    mode: int
    size: int
    mtime: int


def item(path: str, kind: Kind, key: str, status: os.stat_result) -> Item:
    return Item(path, kind, key, status.st_mode, status.st_size, status.st_mtime_ns)


def exists(backup: Path) -> bool:
    return (backup / _FILE).exists()


def write(backup: Path, items: Iterable[Item]) -> None:
    write_text(backup / _FILE, json.dumps(sorted(items)), 0o600)


def take_out(backup: Path, folder: Path) -> None:
    """A file that has changed since it was listed stays."""
    pool = _pool(backup)
    with _pool_turn():
        for each in reversed(_read(backup)):
            file = f"{folder}/{each.path}"
            with suppress(OSError):
                if each.kind == "folder":
                    os.rmdir(file)
                elif each.kind == "pool" and not os.path.exists(f"{pool}/{each.key}"):
                    _move_to_pool(each, file, pool)
                elif _is_as_listed(each, file):
                    os.unlink(file)


def put_back(backup: Path, folder: Path, git_dir: Path | None) -> None:
    """Without `git_dir`, only what needs no repository."""
    items = [each for each in _read(backup) if not os.path.lexists(f"{folder}/{each.path}")]
    items = [each for each in items if git_dir or each.kind != "blob"]
    staging, pool = backup / "staging", _pool(backup)
    folders.delete(staging)
    if items:
        staging.mkdir()
        if git_dir:
            _write_blobs(git_dir, staging, [each for each in items if each.kind == "blob"])
        for each in items:
            with suppress(NotADirectoryError):  # somebody has put a file in its folder's place
                _put(each, staging, f"{folder}/{each.path}", pool)
        for each in reversed(items):
            if each.kind == "folder":
                with suppress(OSError):
                    os.chmod(f"{folder}/{each.path}", stat.S_IMODE(each.mode))
        folders.delete(staging)
    if git_dir:
        (backup / _FILE).unlink(missing_ok=True)


def has_pool(kept: Path) -> bool:
    return (kept / ".pool").is_dir()


def sweep(kept: Path) -> None:
    """Delete the pooled files that no kept work lists any more."""
    pool = kept / ".pool"
    if has_pool(kept):
        with _pool_turn():
            listed = {each.key for file in kept.glob(f"*.git/*/{_FILE}") for each in _read(file.parent)}
            with suppress(OSError):
                for key in set(os.listdir(pool)) - listed:
                    (pool / key).unlink()
                pool.rmdir()


def _read(backup: Path) -> list[Item]:
    try:
        return [Item(*values) for values in json.loads((backup / _FILE).read_bytes())]
    except FileNotFoundError:
        return []


def _pool(backup: Path) -> Path:
    return backup.parent.parent / ".pool"


def _pool_turn() -> AbstractContextManager[int]:
    return locks.held("kept-pool")


def _is_as_listed(each: Item, file: str) -> bool:
    return item(each.path, each.kind, each.key, os.lstat(file)) == each


def _move_to_pool(each: Item, file: str, pool: Path) -> None:
    """One with a second name, as in pnpm's store, could be changed through that, and so is copied."""
    pool.mkdir(mode=0o700, exist_ok=True)
    source = shutil.copyfile(file, pool / "draft") if os.lstat(file).st_nlink > 1 else file
    if _is_as_listed(each, file):
        os.rename(source, pool / each.key)
        Path(file).unlink(missing_ok=True)


def _put(each: Item, staging: Path, target: str, pool: Path) -> None:
    if each.kind == "folder":
        os.mkdir(target)
    elif each.kind == "link":
        os.symlink(each.key, target)
    else:
        ready = f"{staging}/{each.path}" if each.kind == "blob" else shutil.copyfile(pool / each.key, staging / ".git")
        os.chmod(ready, stat.S_IMODE(each.mode))
        os.utime(ready, ns=(each.mtime, each.mtime))
        os.rename(ready, target)


def _write_blobs(git_dir: Path, staging: Path, items: list[Item]) -> None:
    """As they are stored. No setting turns off git's own conversions, but each of them changes a file's size."""
    if not items:
        return
    raw = config.without_filters(*config.filters(config.read(git_dir)))
    raw |= {"core.autocrlf": "false", "core.sparseCheckout": "false", "checkout.workers": "0"}
    with work.scratch_index(None) as env:
        env |= {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(staging), **config.overriding(raw)}
        entries = joined([f"100644 {each.key}\t{each.path}" for each in items])
        git(staging, "update-index", "-z", "--index-info", stdin=entries, env=env)
        git(staging, "checkout-index", "--all", env=env)
    for each in items:
        if os.lstat(f"{staging}/{each.path}").st_size != each.size:
            blob = os.fsencode(git(git_dir, "cat-file", "--batch", stdin=f"{each.key}\n")).partition(b"\n")[2]
            if (staging / each.path).write_bytes(blob) != each.size:
                raise TessError(f"git no longer has {each.path} as it was")
