"""Local files: those that a checkout needs and git does not track. They are copied, and never committed.

They are env files, what `.worktreeinclude` names, the folder of git's hooks, and some tools' personal settings.
"""

import filecmp
import hashlib
import json
import os
import shutil
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...base.display import Span
from ...base.files import write_text
from ...base.text import listed
from ...base.user import User
from ..system.git import layout, refs
from ..system.git.command import attempt, fields, joined
from .cache_folders import DEPENDENCY_FOLDERS
from .feature import Worktree

_NOT_SEARCHED = (*DEPENDENCY_FOLDERS, "venv", "vendor", "site-packages", "Pods", "build", "dist", "out", "target")
_SAMPLES = {"example", "examples", "sample", "samples", "template"}
_PATHSPECS = (":(top,glob)**/.env", ":(top,glob)**/.env.*")
INCLUDE_FILE = ".worktreeinclude"
_TOOL_SETTINGS = (
    *(".npmrc", ".yarnrc", ".yarnrc.yml", ".bundle/config", ".cargo/config.toml", "local.properties"),
    *(".nvmrc", ".node-version", ".python-version", ".ruby-version", ".tool-versions", "mise.local.toml"),
    *(f"{dot}lefthook{local}.{kind}" for dot in ("", ".") for local in ("", "-local") for kind in ("yml", "yaml")),
    *(".pre-commit-config.yaml", "CLAUDE.local.md", "AGENTS.override.md"),
)


class Copied(NamedTuple):
    paths: list[str]
    warnings: list[str]


def is_env_file(path: str) -> bool:
    name = PurePosixPath(path).name
    return (name == ".env" or name.startswith(".env.")) and _SAMPLES.isdisjoint(name.lower().split("."))


def main_checkout(worktree: Worktree) -> Path:
    """A bare repository has none, so the checkout of its base branch stands in."""
    if (worktree.source / ".git/index").exists() or not worktree.source.is_dir():
        return worktree.source
    branches = refs.branches(worktree.source)
    return branches.checked_out.get(branches.base_or_default(worktree.base).name, worktree.source)


def originals(worktree: Worktree) -> dict[str, Path]:
    return found_in(main_checkout(worktree))


def found_in(folder: Path) -> dict[str, Path]:
    """The local files of a checkout, by their path within it."""
    if not os.path.lexists(folder / ".git"):
        return {}
    skipped = (f"--exclude={name}/" for name in _NOT_SEARCHED)
    paths = [path for path in _untracked(folder, *skipped, "--", *_PATHSPECS) if is_env_file(path)]
    extras = [path for path in _TOOL_SETTINGS if os.path.isfile(folder / path)]
    if os.path.isfile(folder / INCLUDE_FILE):
        extras += _untracked(folder, "--ignored", f"--exclude-from={INCLUDE_FILE}")
    for hooks in filter(None, (_hooks_folder(folder), ".lefthook-local" * (folder / ".lefthook-local").exists())):
        extras += _untracked(folder, "--", f":(literal){hooks}")
    files = [path for path in paths if os.path.isfile(folder / path)]
    return {path: folder / path for path in (*files, *_ignored(folder, extras))}


def copy(worktree: Worktree, files: dict[str, Path]) -> Copied:
    """Copy the files that the worktree lacks. Other than env files, only those that its branch ignores too."""
    missing = [path for path in files if _place(worktree, path) and not os.path.lexists(worktree.path / path)]
    rules = [path for path in missing if PurePosixPath(path).name == ".gitignore"]  # husky's ignores its own folder
    first = _copy(worktree, files, [*rules, *filter(is_env_file, missing)])
    others = sorted({*missing} - {*rules, *filter(is_env_file, missing)})
    rest = _copy(worktree, files, safe := _ignored(worktree.path, others))
    _note(worktree, paths := first.paths + rest.paths)
    warnings = first.warnings + rest.warnings
    if exposed := sorted({*others} - {*safe}):
        warnings.append(f"not copying {listed(exposed[:5])}, which this branch does not ignore and might commit")
    return Copied(paths, warnings)


def copy_again(user: User, worktree: Worktree) -> list[str]:
    """Bring the copies up to date. One that was edited in the worktree is replaced only after a yes."""
    files, noted = originals(worktree), _noted(worktree.path)
    stale = differing(worktree, files)
    edited = [path for path in stale if noted.get(path) != _digest(worktree.path / path)]
    if edited and not user.confirm(f"Replace {listed(edited)}, which {worktree.path} has its own version of?"):
        stale = [path for path in stale if path not in edited]
    for path in stale:
        (worktree.path / path).unlink()
    outcome = copy(worktree, files)
    user.show(*(Span(warning, "warn") for warning in outcome.warnings))
    return outcome.paths


def differing(worktree: Worktree, files: dict[str, Path]) -> list[str]:
    """The copies that are no longer like their originals, leaving out any that the branch tracks."""
    copies = {path: worktree.path / path for path in files if _place(worktree, path)}
    other = [path for path, file in copies.items() if os.path.isfile(file) and not _same(file, files[path])]
    tracked = set(fields(attempt(worktree.path, "ls-files", "-z").out)) if other else set()
    return [path for path in other if path not in tracked]


def copies(checkout: Path) -> Collection[str]:
    """The files that tess has a note of copying in."""
    return _noted(checkout).keys()


def copied(worktree: Worktree, among: Collection[str]) -> set[str]:
    """Those that tess copied in. The earlier tess kept no list of its env files, so today's originals count too."""
    unlisted = filter(is_env_file, originals(worktree)) if any(map(is_env_file, among)) else ()
    return {*copies(worktree.path), *unlisted}.intersection(among)


def _untracked(folder: Path, *words: str) -> list[str]:
    return fields(attempt(folder, "ls-files", "-z", "--others", *words).out)


def _ignored(folder: Path, paths: list[str]) -> list[str]:
    asked = joined([f"./{path}" for path in paths])  # so that no name is read as a pathspec's magic
    answer = attempt(folder, "check-ignore", "-z", "--stdin", stdin=asked).out if paths else ""
    return [path.removeprefix("./") for path in fields(answer)]


def _hooks_folder(folder: Path) -> str:
    """Where `core.hooksPath` leads, if each checkout needs that folder for itself."""
    path = os.path.normpath(attempt(folder, "config", "--type=path", "core.hooksPath").out or "/")
    shared = path.startswith(("/", "../", ".git/")) or path == "." or not set(_NOT_SEARCHED).isdisjoint(path.split("/"))
    return "" if shared else path


def _copy(worktree: Worktree, files: dict[str, Path], paths: list[str]) -> Copied:
    outcome = Copied([], [])
    for path in paths:
        original, target = files[path], worktree.path / path
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            if original.is_symlink() and not is_env_file(path):
                inside = not os.path.normpath(Path(path).parent / original.readlink()).startswith("..")
                target.symlink_to(original.readlink() if inside else original.resolve())
            elif original.is_dir():  # a repository of its own, which git lists as one entry
                shutil.copytree(original, target, symlinks=True)
            else:
                shutil.copy2(original, target)
            outcome.paths.append(path)
        except OSError as error:
            outcome.warnings.append(f"cannot copy {original}: {error.strerror or error}")
    return outcome


def _same(one: Path, other: Path) -> bool:
    return os.access(one, os.R_OK) and os.access(other, os.R_OK) and filecmp.cmp(one, other)


def _place(worktree: Worktree, path: str) -> bool:
    """A link in the branch must not lead a copy out of the worktree."""
    return (worktree.path / path).resolve() == worktree.path / path


def _note(worktree: Worktree, paths: list[str]) -> None:
    if paths and (file := _list(worktree.path)):
        write_text(
            file, json.dumps(_noted(worktree.path) | {path: _digest(worktree.path / path) for path in paths}), 0o600
        )


def _noted(checkout: Path) -> dict[str, str]:
    """Each copy's path, with its digest when it was made."""
    file = _list(checkout)
    return dict(json.loads(file.read_bytes())) if file and file.exists() else {}


def _digest(file: Path) -> str:
    if not file.is_file():
        return ""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _list(checkout: Path) -> Path | None:
    return git_dir / "tess-env-files" if (git_dir := layout.git_dir_of(checkout)) else None
