"""A checkout at one moment: its commit, its index, its files and any rebase or merge that is under way."""

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import NamedTuple, TypeVar

from ..system.git.command import fields, joined
from ..system.git.vault import Vault

T = TypeVar("T")
MAX_FILE_BYTES = 20_000_000
MAX_BYTES = 100_000_000
MAX_NEW_FILES = 2000
_STATUS = (
    *("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all"),
    *("--untracked-files=all", "--ignored=matching"),
)
_OPERATION = (
    "rebase-merge rebase-apply sequencer MERGE_HEAD MERGE_MSG MERGE_MODE MERGE_AUTOSTASH CHERRY_PICK_HEAD REVERT_HEAD "
    "REBASE_HEAD"
)


class Position(NamedTuple):
    head: str  # empty before the first commit
    branch: str  # checked out, or being rebased
    tip: str  # of that branch
    detached: bool
    unmerged: list[str]  # the index's entries for conflicts
    operation: dict[str, str]  # the files in which git keeps a rebase, merge, cherry-pick or revert


class Checkpoint(NamedTuple):
    position: Position
    staged: str  # a tree
    files: str  # a tree
    exact: dict[str, tuple[str, int]]  # for uncommitted files: their bytes before any filter, and their permissions
    outside: dict[str, int]  # what it does not hold, being ignored or too big: files with their times, and `folder/`

    @property
    def objects(self) -> list[str]:
        return [*filter(None, [self.position.head]), self.staged, self.files, *self.blobs]

    @property
    def blobs(self) -> list[str]:
        sides = (entry.split()[1] for entry in self.position.unmerged if not entry.startswith("160000"))
        return [*(blob for blob, _ in self.exact.values()), *sides, *filter(None, [self.position.tip])]


def take(vault: Vault) -> Checkpoint:
    """It lasts only as long as the vault is open, unless it is sealed."""
    top, facts = vault.checkout.top, {}
    changed, new, ignored, conflicted = (list[str]() for _ in range(4))
    vault.copy_index()
    # An agent waits for all this, so what does not depend on another call runs beside it.
    with _beside(vault.git, "ls-files", "-v", "-z") as listing, _beside(vault.write_tree) as as_staged:
        status = vault.git("status", *_STATUS)
    if _unhide(vault, listing()):
        status = vault.git("status", *_STATUS)
    for entry in fields(status):
        kind, rest = entry[0], entry[2:]
        if kind == "#":
            facts[rest.partition(" ")[0]] = rest.partition(" ")[2]
        elif kind in "?!":
            (ignored if kind == "!" or rest.endswith("/") else new).append(rest)
        else:
            changed.append(rest.split(" ", 7 if kind == "1" else 9)[-1])
            conflicted += changed[-1:] if kind == "u" else []
    unmerged = fields(vault.git("ls-files", "--unmerged", "-z")) if conflicted else []
    if conflicted:
        vault.git("update-index", "--force-remove", "-z", "--stdin", stdin=joined(conflicted))
    staged = vault.write_tree() if conflicted else as_staged()
    new, crowds = _without_crowds(new)
    found, too_big = _within_bounds(top, [*changed, *new])
    unseen = {*ignored, *too_big}
    paths = [path for path in dict.fromkeys([*changed, *new]) if path not in unseen]
    gone = [path for path in paths if path not in found]
    present = {path: found[path] for path in paths if path in found}
    with _beside(_exact, vault, present) as exact:
        if gone:
            vault.git("update-index", "--force-remove", "-z", "--stdin", stdin=joined(gone))
        if present:
            vault.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=joined([*present]))
        files = vault.write_tree() if paths else staged
    outside = {path: 0 if path.endswith("/") else _time(top / path) for path in (*unseen, *crowds)}
    return Checkpoint(_position(vault, facts, unmerged), staged, files, exact(), outside)


def with_exact(vault: Vault, checkpoint: Checkpoint, paths: Iterable[str]) -> Checkpoint:
    """With these files as they are on disk. A commit lacks permissions and line ends, and LFS prunes its contents."""
    found, too_big = _within_bounds(vault.checkout.top, paths)
    wanted = {path: found[path] for path in found.keys() - too_big - checkpoint.exact.keys()}
    return checkpoint._replace(exact=checkpoint.exact | _exact(vault, wanted))


def seal(vault: Vault, checkpoint: Checkpoint) -> Checkpoint:
    vault.seal(checkpoint.position.head, (checkpoint.staged, checkpoint.files), checkpoint.blobs)
    return checkpoint


def operation_files(git_dir: Path) -> Iterator[Path]:
    for entry in (git_dir / name for name in _OPERATION.split()):
        yield from sorted(filter(Path.is_file, entry.rglob("*"))) if entry.is_dir() else filter(Path.is_file, [entry])


@contextmanager
def _beside(work: Callable[..., T], *values: object) -> Iterator[Callable[[], T]]:
    """After the block, this gives the work's result or raises its error. `concurrent.futures` is slow to import."""
    results: list[T] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            results.append(work(*values))
        except Exception as error:
            errors.append(error)

    def result() -> T:
        if errors:
            raise errors[0]
        return results[0]

    (thread := Thread(target=run)).start()
    try:
        yield result
    finally:
        thread.join()


def _unhide(vault: Vault, listing: str) -> bool:
    """git overlooks edits to files that are marked in the index. A sparse checkout looks after its own marks."""
    marked = re.findall("\0([hsS]) ([^\0]*)", "\0" + listing)
    top, sparse = vault.checkout.top, (vault.checkout.git_dir / "info/sparse-checkout").exists()
    assumed = [path for tag, path in marked if tag != "S"]
    skipped = [path for tag, path in marked if tag != "h" and not sparse and os.path.lexists(f"{top}/{path}")]
    for flag, paths in (("--no-assume-unchanged", assumed), ("--no-skip-worktree", skipped)):
        if paths:
            vault.git("update-index", flag, "-z", "--stdin", stdin=joined(paths))
    return bool(assumed or skipped)


def _exact(vault: Vault, found: dict[str, os.stat_result]) -> dict[str, tuple[str, int]]:
    plain = [path for path, facts in found.items() if stat.S_ISREG(facts.st_mode)]
    blobs = zip(plain, _raw(vault, plain), strict=True)
    return {path: (blob, stat.S_IMODE(found[path].st_mode)) for path, blob in blobs}


def _position(vault: Vault, facts: dict[str, str], unmerged: list[str]) -> Position:
    checkout, head, branch = vault.checkout, facts["branch.oid"].replace("(initial)", ""), facts["branch.head"]
    files = operation_files(checkout.git_dir) if checkout.unfinished else ()
    operation = {str(file.relative_to(checkout.git_dir)): file.read_bytes().decode("latin-1") for file in files}
    if branch != "(detached)":
        return Position(head, branch, head, False, unmerged, operation)
    tip = checkout.rebasing and vault.attempt("rev-parse", "-q", "--verify", f"refs/heads/{checkout.rebasing}").out
    return Position(head, checkout.rebasing if tip else "", tip.strip(), True, unmerged, operation)


def _without_crowds(new: list[str]) -> tuple[list[str], list[str]]:
    """Leaves out the fullest folders, such as a node_modules that nothing ignores, until the rest are few enough."""
    crowds: list[str] = []
    while len(new) > MAX_NEW_FILES:
        from collections import Counter

        folders = Counter(path[: at + 1] for path in new for at, letter in enumerate(path) if letter == "/")
        most = max(folders.values(), default=0)
        if most < MAX_NEW_FILES / 10:
            return new[:MAX_NEW_FILES], [*crowds, *new[MAX_NEW_FILES:]]
        crowds.append(max((folder for folder, files in folders.items() if files >= most * 0.9), key=len))
        new = [path for path in new if not path.startswith(crowds[-1])]
    return new, crowds


def _within_bounds(top: Path, paths: Iterable[str]) -> tuple[dict[str, os.stat_result], list[str]]:
    """The files and links that exist, and those of them that cannot be held. The smallest are held first."""
    found, left_out, spent = {}, [], 0
    for path in paths:
        with suppress(OSError):
            if not stat.S_ISDIR((facts := os.lstat(top / path)).st_mode) and not _behind_link(top, path):
                found[path] = facts
    for path, facts in sorted(found.items(), key=lambda pair: pair[1].st_size):
        spent += facts.st_size
        readable = stat.S_ISLNK(facts.st_mode) or (stat.S_ISREG(facts.st_mode) and os.access(top / path, os.R_OK))
        if facts.st_size > MAX_FILE_BYTES or spent > MAX_BYTES or not readable:
            left_out.append(path)
    return found, left_out


def _behind_link(top: Path, path: str) -> bool:
    return any(os.path.islink(f"{top}/{path[:at]}") for at, letter in enumerate(path) if letter == "/")


def _raw(vault: Vault, paths: list[str]) -> list[str]:
    quoted = (path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") for path in paths)
    asked = "".join(f'"{path}"\n' for path in quoted)
    return vault.git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=asked).split() if paths else []


def _time(file: Path) -> int:
    try:
        return file.lstat().st_mtime_ns
    except OSError:
        return 0
