"""Taking out of a kept worktree what can be made again, and nothing else."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from ....base.errors import TessError
from ....base.files import write_text
from ...system.git.command import attempt, fields, git, joined
from ...system.git.shelf import Shelf
from ..env_files import DEPENDENCY_FOLDERS, PACKAGE_FOLDERS

_MARKS_OF_A_CACHE = ("CACHEDIR.TAG", "pyvenv.cfg")
# A clean filter, such as one that strips a notebook's output, hides what only the file on disk has.
_UNFILTERED = (":(attr:!filter)", ":(attr:filter=lfs)")


def regenerable(folder: Path) -> bool:
    """Whether a folder, if git ignores it, holds only dependencies or a cache."""
    if folder.is_symlink() or not folder.is_dir():
        return False
    return folder.name in DEPENDENCY_FOLDERS or any((folder / mark).is_file() for mark in _MARKS_OF_A_CACHE)


def thin(shelf: Shelf, folder: Path) -> None:
    """Delete the files that are just as the index has them. Whatever goes wrong, more is kept, never less."""
    with suppress(TessError, OSError):
        if _list(shelf).exists():
            return  # interrupted, and the user may have edited what is left
        env = _environment(shelf, folder)
        if not folder.exists():
            write_text(_list(shelf), joined(_plain_files(shelf.place, {})))
            return
        attempt(folder, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh", env=env)
        changed = set(fields(git(folder, "diff-files", "-z", "--name-only", "--ignore-submodules=all", env=env)))
        same = [path for path in _plain_files(folder, env, *_UNFILTERED) if path not in changed]
        caches = _caches(folder, env)
        write_text(_list(shelf), joined(same))
        for cache in caches:
            shutil.rmtree(cache, ignore_errors=True)
        _delete(folder, same)


def fill(shelf: Shelf, folder: Path) -> None:
    """Bring back what `thin` deleted."""
    if _list(shelf).exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_text(folder / ".git", f"gitdir: {shelf.restored}\n")
        paths = os.fsdecode(_list(shelf).read_bytes())
        git(folder, "checkout-index", "--force", "-z", "--stdin", stdin=paths, env=_environment(shelf, folder))
        _list(shelf).unlink()


def _plain_files(where: Path, env: dict[str, str], *pathspecs: str) -> list[str]:
    """Tracked files, but no submodule, conflict, or file that git was told not to look at."""
    entries = fields(git(where, "ls-files", "-z", "-v", "--stage", "--", *pathspecs, env=env))
    return [entry.partition("\t")[2] for entry in entries if entry.startswith(("H 100", "H 120"))]


def _caches(folder: Path, env: dict[str, str]) -> list[Path]:
    flags = ("--porcelain=v1", "-z", "--no-renames", "--ignored=matching", "-unormal", "--ignore-submodules=all")
    ignored = [folder / entry[3:] for entry in fields(git(folder, "status", *flags, env=env)) if entry[:2] == "!!"]
    return [path for path in ignored if regenerable(path) and not _holds_packages(path) and not _holds_a_checkout(path)]


def _holds_packages(folder: Path) -> bool:
    """People and agents patch installed packages in place, and nothing tells such a file from an installed one."""
    return folder.name in PACKAGE_FOLDERS or (folder / "pyvenv.cfg").is_file()


def _holds_a_checkout(folder: Path) -> bool:
    return any(".git" in folders or ".git" in files for _, folders, files in os.walk(folder))


def _delete(folder: Path, paths: list[str]) -> None:
    parents = set()
    for path in paths:
        os.unlink(f"{folder}/{path}")
        while (path := os.path.dirname(path)) and path not in parents:
            parents.add(path)
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):
            os.rmdir(folder / parent)


def _environment(shelf: Shelf, folder: Path) -> dict[str, str]:
    return {"GIT_DIR": str(shelf.place), "GIT_WORK_TREE": str(folder)}


def _list(shelf: Shelf) -> Path:
    return shelf.place / "tess-thinned"
