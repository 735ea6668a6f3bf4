"""Making a kept worktree small. Only untouched installs and bulky caches are deleted; all else comes back as it was."""

import hashlib
import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ....base.files import write_text
from ...system import folders
from ...system.git.command import attempt, fields, git, joined
from ...system.git.shelf import Shelf
from ..cache_folders import DEPENDENCY_FOLDERS, PACKAGE_FOLDERS
from ..setup import lock_files, seals
from . import manifest
from .manifest import Item

BULKY_BYTES = 1_000_000
_MARKS_OF_A_CACHE = ("CACHEDIR.TAG", "pyvenv.cfg")
# People and agents patch installed packages in place, and keep settings in .gradle.
_EDITED_BY_HAND = {*PACKAGE_FOLDERS, ".gradle", *(each.packages for each in lock_files.MANAGERS if each.packages)}


def regenerable(folder: Path) -> bool:
    """Whether a folder, if git ignores it, is one for dependencies or a cache."""
    if os.path.islink(folder) or not os.path.isdir(folder):
        return False
    return folder.name in DEPENDENCY_FOLDERS or any(os.path.isfile(folder / mark) for mark in _MARKS_OF_A_CACHE)


def gathered(top: Path, ignored: list[str]) -> list[str]:
    """A virtual environment or a cache may ignore itself, and git then lists what it holds. Here it is one entry."""
    own = [path.removesuffix(".gitignore") for path in ignored if path.endswith("/.gitignore")]
    whole = tuple(path for path in own if regenerable(top / path))
    return [*whole, *(path for path in ignored if not path.startswith(whole))]


def note_deleted(shelf: Shelf) -> None:
    """A worktree that was deleted by hand comes back as its index has it."""
    if not comes_from_index(shelf):
        entries = fields(git(shelf.place, "ls-files", "-z", "-v", "--stage"))
        plain = [entry.partition("\t")[2] for entry in entries if entry.startswith(("H 100", "H 120"))]
        write_text(_list(shelf), joined(plain))


def comes_from_index(shelf: Shelf) -> bool:
    """So does most of what 0.1.0 kept."""
    return _list(shelf).exists()


def thin(shelf: Shelf, folder: Path, backup: Path, fork: str) -> None:
    """Take out what is just as the commit `fork` has it, and packages. The work itself stays where it can be read."""
    if folder.exists() and not manifest.exists(backup):
        env = _environment(shelf, folder)
        for packages in (each for each in seals.unbroken(shelf.place, folder) if not _is_tracked(each, folder, env)):
            for git_dir in (shelf.place, backup / "git"):
                seals.owe(git_dir)
            _discard(packages, backup)
        ignored = _ignored_folders(folder, env)
        for cache in (each for each in ignored if regenerable(each) and not _may_be_edited(each)):
            if not _is_tracked(cache, folder, env):
                _discard_bulk(cache, backup)
        items = [*_unchanged(folder, fork, env)] if fork else []
        for each in filter(lambda each: regenerable(each) or _may_be_edited(each), ignored):
            items += _pooled(folder, str(each.relative_to(folder)))
        manifest.write(backup, _with_their_folders(folder, items))
    manifest.take_out(backup, folder)


def fill(shelf: Shelf, folder: Path, backup: Path) -> None:
    """Bring back what was taken out."""
    manifest.put_back(backup, folder, shelf.place)
    if comes_from_index(shelf):
        folder.mkdir(parents=True, exist_ok=True)
        write_text(folder / ".git", f"gitdir: {shelf.restored}\n")
        paths = os.fsdecode(_list(shelf).read_bytes())
        git(folder, "checkout-index", "--force", "-z", "--stdin", stdin=paths, env=_environment(shelf, folder))
        for git_dir in (backup / "git", shelf.place):
            (git_dir / _list(shelf).name).unlink(missing_ok=True)


def _unchanged(folder: Path, fork: str, env: dict[str, str]) -> Iterator[Item]:
    """Only a file's own bytes say whether git has it. One that a filter or a line end sets apart is pooled."""
    edited = attempt(
        folder, "diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=all", fork, "--", env=env
    )
    changed = set(fields(edited.out))
    tree = (re.split("[ \t]", entry, maxsplit=3) for entry in fields(git(folder, "ls-tree", "-rz", fork, env=env)))
    stored = {path: (kind, key) for _, kind, key, path in tree if path not in changed}
    for path, status in folders.walk(folder):
        kind, key = stored.get(path, ("", ""))
        with suppress(OSError):
            if kind == "commit" and stat.S_ISDIR(status.st_mode):
                yield from _pooled(folder, path)
            elif kind == "blob" and stat.S_ISREG(status.st_mode):
                header = b"blob %d\0" % status.st_size
                if _digest(f"{folder}/{path}", "sha1" if len(key) == 40 else "sha256", header) == key:
                    yield manifest.item(path, "blob", key, status)
                elif not edited.code:
                    yield manifest.item(path, "pool", _digest(f"{folder}/{path}"), status)


def _pooled(folder: Path, inner: str) -> Iterator[Item]:
    for path, status in [(inner, os.lstat(folder / inner)), *folders.walk(folder / inner, f"{inner}/")]:
        with suppress(OSError):
            if ".git" in path.split("/"):
                continue
            if stat.S_ISREG(status.st_mode):
                yield manifest.item(path, "pool", _digest(f"{folder}/{path}"), status)
            elif stat.S_ISLNK(status.st_mode):
                yield manifest.item(path, "link", os.readlink(f"{folder}/{path}"), status)
            elif stat.S_ISDIR(status.st_mode):
                yield manifest.item(path, "folder", "", status)


def _with_their_folders(folder: Path, items: list[Item]) -> list[Item]:
    known = {each.path: each for each in items}
    for path in list(known):
        while (path := os.path.dirname(path)) and path not in known:
            known[path] = manifest.item(path, "folder", "", os.lstat(folder / path))
    return list(known.values())


def _digest(file: str, algorithm: str = "sha256", header: bytes = b"") -> str:
    digest = hashlib.new(algorithm, header)
    with open(file, "rb", buffering=0) as content:
        while chunk := content.read(1 << 16):
            digest.update(chunk)
    return digest.hexdigest()


def _ignored_folders(folder: Path, env: dict[str, str]) -> list[Path]:
    flags = ("--porcelain=v1", "-z", "--no-renames", "--ignored=matching", "-unormal", "--ignore-submodules=all")
    entries = fields(git(folder, "status", *flags, env=env))
    ignored = gathered(folder, [entry[3:] for entry in entries if entry.startswith("!!")])
    return [folder / path for path in ignored if path.endswith("/")]


def _is_tracked(inner: Path, folder: Path, env: dict[str, str]) -> bool:
    return bool(git(folder, "ls-files", "--", f":(literal){inner.relative_to(folder)}", env=env))


def _may_be_edited(folder: Path) -> bool:
    named = any(folder.match(name) for name in _EDITED_BY_HAND)
    return named or os.path.isfile(folder / "pyvenv.cfg")


def _discard_bulk(cache: Path, backup: Path) -> None:
    """Notes and settings get left in caches too, but they are loose files or small folders."""
    with suppress(OSError):
        for part in cache.iterdir():
            inside = [] if part.is_symlink() else list(folders.walk(part))
            checkout = part.name == ".git" or any(os.path.basename(path) == ".git" for path, _ in inside)
            if not checkout and sum(status.st_size for _, status in inside) > BULKY_BYTES:
                _discard(part, backup)
            elif cache.name == "__pycache__" and part.suffix == ".pyc":
                part.unlink()


def _discard(folder: Path, backup: Path) -> None:
    """Whole or not at all, since half of an install or a cache does more harm than none."""
    folders.delete(backup / "trash")
    folders.delete(folder.rename(backup / "trash"))


def _environment(shelf: Shelf, folder: Path) -> dict[str, str]:
    return {"GIT_DIR": str(shelf.place), "GIT_WORK_TREE": str(folder)}


def _list(shelf: Shelf) -> Path:
    return shelf.place / "tess-thinned"
