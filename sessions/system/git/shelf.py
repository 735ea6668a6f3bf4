"""A worktree's own git data (HEAD, index, reflog, a rebase in progress, submodules), set aside and put back.

It moves by one rename within the repository, from `worktrees/` to `tess-kept/`, and is never rebuilt.
"""

import fnmatch
import os
import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from ....base.files import write_text
from . import layout, refs, registry, work
from .command import attempt, fields, git, joined
from .layout import Checkout

_SIGNATURE = {f"GIT_{role}_{part}": "tess" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
_NO_COMMITS_IN = ("index", "sharedindex", "modules", "FETCH_HEAD", "reftable", "tess-")
_HEADS = (
    "HEAD",
    "ORIG_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "REBASE_HEAD",
    "MERGE_AUTOSTASH",
)  # no files in reftable


@dataclass(frozen=True)
class Shelf:
    id: str
    top: Path
    git_dir: Path
    common: Path
    branch: str
    tip: str

    @property
    def place(self) -> Path:
        return self.common / "tess-kept" / self.id

    @property
    def restored(self) -> Path:
        """Not where it was: git gives that name to the next worktree."""
        return self.common / "worktrees" / self.id

    @property
    def pin(self) -> str:
        return f"refs/tess/kept/{self.id}"


def plan(checkout: Checkout, name: str) -> Shelf:
    branch = refs.current(checkout.git_dir) or checkout.rebasing
    tip = refs.commit_of(checkout.common, f"refs/heads/{branch}")
    return Shelf(name, *checkout, branch if tip else "", tip)


def set_aside(shelf: Shelf) -> Shelf:
    """Returns it as it was at the very moment of the move: another process may commit or stage until then."""
    if shelf.place.exists() or not shelf.git_dir.exists():
        return shelf
    before = _moment(shelf.git_dir)
    _pin(shelf)
    shelf.place.parent.mkdir(exist_ok=True)
    with registry.held(shelf.common):
        shelf.git_dir.rename(shelf.place)
    now = plan(Checkout(shelf.top, shelf.place, shelf.common), shelf.id)
    if (now.branch, now.tip, _moment(shelf.place)) != (shelf.branch, shelf.tip, before):
        _pin(now)
    return replace(now, git_dir=shelf.git_dir)


def put_back(shelf: Shelf, git_dir: Path) -> None:
    if shelf.place.exists():
        write_text(shelf.place / "gitdir", f"{shelf.top / '.git'}\n")
        with registry.held(shelf.common):
            git_dir.parent.mkdir(exist_ok=True)
            shelf.place.rename(git_dir)


def drop(shelf: Shelf) -> None:
    if layout.at(shelf.common):
        git(shelf.common, "update-ref", "-d", shelf.pin)
        shutil.rmtree(shelf.place, ignore_errors=True)


def repoint(folder: Path, origin: Path, moves: dict[Path, Path]) -> None:
    """Mend the `.git` files under a folder, submodules' too, after their git data moved. It belongs at `origin`."""
    for parent, _, files in os.walk(folder):
        for draft in fnmatch.filter(files, "..git." + "[0-9a-f]" * 8):  # left by write_text, if tess was killed here
            Path(parent, draft).unlink()
        if ".git" in files and os.access(f"{parent}/.git", os.R_OK):
            marker = Path(parent, ".git")
            written = os.fsdecode(marker.read_bytes()).rstrip("\r\n").removeprefix("gitdir: ")
            target = (origin / marker.parent.relative_to(folder) / written).resolve()
            for old, new in moves.items():
                if target.is_relative_to(old):
                    write_text(marker, f"gitdir: {new / target.relative_to(old)}\n")
                    break


def free_submodules(git_dir: Path) -> None:
    """Their `core.worktree` is a relative path, which leads nowhere once the repository has moved."""
    for module in layout.submodule_git_dirs(git_dir):
        attempt(Path("/"), "config", "--file", module / "config", "--unset-all", "core.worktree")


def _moment(git_dir: Path) -> list[tuple[int, int]]:
    """git replaces or extends one of these whenever anything is staged or committed."""
    files = (git_dir / name for name in ("index", "HEAD", "logs/HEAD", "reftable/tables.list"))
    return [(status.st_ino, status.st_mtime_ns) for status in (file.stat() for file in files if file.exists())]


def _pin(shelf: Shelf) -> None:
    """One ref that keeps git's garbage collection off everything that is staged or that the git data mentions."""
    tips = _mentioned(shelf)
    parents = git(shelf.common, "merge-base", "--independent", *tips).split() if tips else []
    flags = [f"-p{parent}" for parent in parents]
    message = f"Staged in {shelf.top} when tess removed it"
    commit = git(shelf.common, "commit-tree", "--no-gpg-sign", *flags, _staged(shelf), stdin=message, env=_SIGNATURE)
    git(shelf.common, "update-ref", shelf.pin, commit)


def _mentioned(shelf: Shelf) -> list[str]:
    ids = {shelf.tip, *attempt(shelf.git_dir, "rev-list", "--walk-reflogs", "HEAD", "--").out.split(), *_HEADS}
    for entry in shelf.git_dir.iterdir():
        if not entry.name.startswith(_NO_COMMITS_IN) and not entry.is_symlink():
            for file in filter(Path.is_file, (entry, *entry.rglob("*"))):
                ids.update(re.findall(r"\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b", file.read_text("latin-1")))
    asked = "".join(f"{name}\n" for name in ids if name.strip("0"))
    kinds = git(shelf.git_dir, "cat-file", "--batch-check=%(objectname) %(objecttype)", stdin=asked)
    return sorted({line.removesuffix(" commit") for line in kinds.splitlines() if line.endswith(" commit")})


def _staged(shelf: Shelf) -> str:
    """A tree of all that the index holds. The sides of a conflict, which no tree can have, go into folders."""
    with work.scratch_index(shelf.git_dir) as env:
        if (whole := attempt(shelf.git_dir, "write-tree", env=env)).code == 0:
            return whole.out
    entries = []
    for entry in fields(attempt(shelf.git_dir, "ls-files", "--stage", "-z").out):
        mode, blob, stage, path = re.split("[ \t]", entry, maxsplit=3)
        entries.append(f"{mode} {blob}\t{path if stage == '0' else f'.tess-stage-{stage}/{path}'}")
    with work.scratch_index(None) as env:
        git(shelf.git_dir, "update-index", "-z", "--index-info", stdin=joined(entries), env=env)
        return git(shelf.git_dir, "write-tree", env=env)
