"""Where a checkout keeps its git data, read from the files that gitrepository-layout(5) describes. No git runs."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_UNFINISHED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


class Checkout(NamedTuple):
    top: Path
    git_dir: Path
    common: Path

    @property
    def linked(self) -> bool:
        return self.git_dir != self.common

    @property
    def project(self) -> Path:
        """The main checkout, or the repository itself when it is bare."""
        if not self.linked and self.top != self.common:
            return self.top
        return self.common.parent if git_dir_of(self.common.parent) == self.common else self.common

    @property
    def unfinished(self) -> str:
        """The operation that is in progress, such as "rebase"."""
        return next((name for file, name in _UNFINISHED.items() if os.path.exists(f"{self.git_dir}/{file}")), "")

    @property
    def named_branch(self) -> str:
        """What the file HEAD names. With reftable that is a stand-in, which no branch is called."""
        with suppress(OSError), open(f"{self.git_dir}/HEAD", "rb") as head:
            return os.fsdecode(head.read()).strip().partition("ref: refs/heads/")[2]
        return ""

    @property
    def rebasing(self) -> str:
        """The branch that is being rebased here. HEAD is detached meanwhile."""
        files = (self.git_dir / folder / "head-name" for folder in ("rebase-merge", "rebase-apply"))
        names = (os.fsdecode(file.read_bytes()).strip() for file in files if file.exists())
        return next(names, "").removeprefix("refs/heads/")


def at(folder: Path) -> Checkout | None:
    """The checkout or bare repository whose top is this very folder."""
    git_dir = (resolved := git_dir_of(folder)) or folder
    if not os.path.isfile(f"{git_dir}/HEAD"):
        return None
    usual = resolved and _target(f"{git_dir}/commondir") == "../.."  # a listing cannot afford to resolve each again
    common = git_dir.parent.parent if usual else _followed(f"{git_dir}/commondir") or git_dir
    return Checkout(folder, git_dir, common) if os.path.isdir(f"{common}/objects") else None


def around(path: Path) -> Checkout | None:
    path = path.resolve()
    return next(filter(None, map(at, (path, *path.parents))), None)


def top_above(folder: Path) -> Path | None:
    """The top of the checkout that a folder lies below."""
    checkout = around(folder)
    return checkout.top if checkout and checkout.top != folder else None


def worktrees_of(folder: Path) -> list[Checkout]:
    """The linked worktree that a folder lies in, or else those that it holds."""
    if (own := around(folder)) and (own.linked or own.top == folder):
        return [own]
    return [found for found in map(at, sorted(folder.iterdir()) if folder.is_dir() else ()) if found and found.linked]


def git_dir_of(folder: Path) -> Path | None:
    """Where the folder's `.git` leads, whether or not that still exists."""
    marker = os.path.join(folder, ".git")
    return Path(os.path.realpath(marker)) if os.path.isdir(marker) else _followed(marker, "gitdir: ")


def leads_somewhere(folder: Path) -> bool:
    """Whether a linked worktree's `.git` leads to git data. This costs far less than `at`."""
    target = _target(f"{folder}/.git", "gitdir: ")
    return bool(target) and os.path.isfile(os.path.join(folder, target, "HEAD"))


def linked_checkouts(common: Path) -> list[Checkout]:
    """The worktrees that a repository has registered, also those whose folder is gone."""
    links = ((link, _followed(link)) for link in sorted(common.glob("worktrees/*/gitdir")))
    return [Checkout(marker.parent, link.parent, common) for link, marker in links if marker]


def submodule_git_dirs(git_dir: Path) -> list[Path]:
    """Of a checkout's submodules, at any depth. A submodule's name may have slashes."""
    found, folders = [], [git_dir / "modules"]
    while folders:
        folder = folders.pop()
        if (folder / "HEAD").is_file():
            found.append(folder)
            folders.append(folder / "modules")
        elif folder.is_dir() and not folder.is_symlink():
            folders += folder.iterdir()
    return found


def _followed(file: str | Path, prefix: str = "") -> Path | None:
    """A listing comes here for every worktree, and pathlib would take most of its time."""
    if not (target := _target(file, prefix)):
        return None
    return Path(os.path.realpath(os.path.join(os.path.dirname(file), target)))


def _target(file: str | Path, prefix: str = "") -> str:
    try:
        with open(file, "rb", buffering=0) as link:
            target = os.fsdecode(link.read()).rstrip("\r\n")
    except OSError:
        return ""
    return target.removeprefix(prefix) if target.startswith(prefix) else ""
