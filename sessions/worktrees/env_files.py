"""Env files: copied from the main checkout into each worktree, and never committed."""

import hashlib
import json
import shutil
from pathlib import Path, PurePosixPath

from ...base.files import write_text
from ...base.text import listed
from ...base.user import User
from ..system.git import layout, refs
from ..system.git.command import attempt, fields
from .feature import Worktree

PACKAGE_FOLDERS = ("node_modules", ".venv", ".tox")
DEPENDENCY_FOLDERS = (
    *PACKAGE_FOLDERS,
    *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".gradle"),
    *(".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache"),
)
_NOT_SEARCHED = (*DEPENDENCY_FOLDERS, "venv", "vendor", "site-packages", "Pods", "build", "dist", "out", "target")
_SAMPLES = {"example", "examples", "sample", "samples", "template"}
PATHSPECS = (":(top,glob)**/.env", ":(top,glob)**/.env.*")


def is_env_file(path: str) -> bool:
    name = PurePosixPath(path).name
    return (name == ".env" or name.startswith(".env.")) and _SAMPLES.isdisjoint(name.lower().split("."))


def originals(worktree: Worktree) -> dict[str, Path]:
    """The env files that git does not track in the main checkout, by their path within it."""
    folder = _main_checkout(worktree)
    skipped = (f"--exclude={name}/" for name in _NOT_SEARCHED)
    paths = fields(attempt(folder, "ls-files", "-z", "--others", *skipped, "--", *PATHSPECS).out)
    return {path: folder / path for path in paths if is_env_file(path) and (folder / path).is_file()}


def copy(worktree: Worktree, files: dict[str, Path]) -> list[str]:
    """Copy the files that the worktree lacks, and return their paths."""
    missing = [path for path in files if _place(worktree, path) and not (worktree.path / path).exists()]
    for path in missing:
        (worktree.path / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(files[path], worktree.path / path)
    _note(worktree, missing)
    return missing


def copy_again(user: User, worktree: Worktree) -> list[str]:
    """Bring the copies up to date. One that was edited in the worktree is replaced only after a yes."""
    files, noted = originals(worktree), _noted(worktree)
    stale = differing(worktree, files)
    edited = [path for path in stale if noted.get(path) != _digest(worktree.path / path)]
    if edited and not user.confirm(f"Replace {listed(edited)}, which {worktree.path} has its own version of?"):
        stale = [path for path in stale if path not in edited]
    for path in stale:
        (worktree.path / path).unlink()
    return copy(worktree, files)


def differing(worktree: Worktree, files: dict[str, Path]) -> list[str]:
    """The copies that are no longer like their originals, leaving out any that the branch tracks."""
    tracked = fields(attempt(worktree.path, "ls-files", "-z", "--", *PATHSPECS).out)
    copies = {path: worktree.path / path for path in files if _place(worktree, path) and path not in tracked}
    return [path for path, file in copies.items() if file.is_file() and file.read_bytes() != files[path].read_bytes()]


def copied(worktree: Worktree) -> set[str]:
    """The files that tess copied in. The earlier tess kept no list, so today's originals count too."""
    return {*_noted(worktree), *originals(worktree)}


def _place(worktree: Worktree, path: str) -> bool:
    """A link in the branch must not lead a copy out of the worktree."""
    return (worktree.path / path).resolve() == worktree.path / path


def _note(worktree: Worktree, paths: list[str]) -> None:
    if paths and (file := _list(worktree)):
        write_text(file, json.dumps(_noted(worktree) | {path: _digest(worktree.path / path) for path in paths}), 0o600)


def _noted(worktree: Worktree) -> dict[str, str]:
    """Each copy's path, with its digest when it was made."""
    file = _list(worktree)
    return dict(json.loads(file.read_bytes())) if file and file.exists() else {}


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _list(worktree: Worktree) -> Path | None:
    checkout = layout.at(worktree.path)
    return checkout.git_dir / "tess-env-files" if checkout else None


def _main_checkout(worktree: Worktree) -> Path:
    """A bare repository has none, so the checkout of its base branch stands in."""
    if (worktree.source / ".git/index").exists() or not worktree.source.is_dir():
        return worktree.source
    branches = refs.branches(worktree.source)
    return branches.checked_out.get(branches.base_or_default(worktree.base).name, worktree.source)
