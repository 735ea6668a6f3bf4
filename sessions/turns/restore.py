"""Making a checkout what a reversal has worked out. If this is cut short, doing it again finishes it."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..system.git.command import attempt, git, joined
from ..system.git.vault import Vault
from .checkpoint import Checkpoint, Position, operation_files
from .reversal import ABSENT, Reversal, changes, index_info


def copy_aside(top: Path, paths: Iterable[str], folder: Path) -> None:
    for path in paths:
        if os.path.lexists(top / path):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(top / path, folder / path, follow_symlinks=False)


def apply(reversal: Reversal, reason: str) -> None:
    """The index comes first: a git that is at work there holds its lock, and then nothing has changed."""
    vault, now, target = reversal.vault, reversal.now, reversal.target
    if (now.position, now.staged) != (target.position, target.staged):
        needed = target._replace(files=target.staged, exact={}).objects
        vault.give_back(needed, now.position.head)
        _index(vault, now, target)
    if now.position != target.position:
        _move(vault, now.position, target.position, reason)
    _files(vault, now, target)
    attempt(vault.checkout.top, "update-index", "-q", "--unmerged", "--refresh")


def _index(vault: Vault, now: Checkpoint, target: Checkpoint) -> None:
    entries = {path: new for path, (_, new) in changes(vault, now.staged, target.staged).items()}
    conflicts = (entry.partition("\t")[2] for entry in (*now.position.unmerged, *target.position.unmerged))
    cleared = index_info(dict.fromkeys(conflicts, (ABSENT, "0" * len(now.staged))))
    lines = joined([*cleared, *index_info(entries), *target.position.unmerged])
    git(vault.checkout.top, "update-index", "--replace", "-z", "--index-info", stdin=lines)


def _move(vault: Vault, now: Position, target: Position, reason: str) -> None:
    top, git_dir, branch = vault.checkout.top, vault.checkout.git_dir, f"refs/heads/{target.branch}"
    expected = [now.tip] if now.branch == target.branch else []
    if target.branch:
        git(top, "update-ref", "-m", reason, *([branch, target.tip] if target.tip else ["-d", branch]), *expected)
    if target.detached:
        git(top, "update-ref", "-m", reason, "--no-deref", "HEAD", target.head)
    elif now.detached or now.branch != target.branch:
        git(top, "symbolic-ref", "-m", reason, "HEAD", branch)
    if now.operation != target.operation:
        for file in list(operation_files(git_dir)):
            _remove(git_dir, file)
        for name, text in target.operation.items():
            (git_dir / name).parent.mkdir(parents=True, exist_ok=True)
            (git_dir / name).write_bytes(text.encode("latin-1"))


def _files(vault: Vault, now: Checkpoint, target: Checkpoint) -> None:
    top, changed = vault.checkout.top, changes(vault, now.files, target.files)
    written = [path for path, (_, (mode, _)) in changed.items() if mode != ABSENT]
    modes = {path: (top / path).stat().st_mode & 0o666 for path in written if (top / path).is_file()}
    for path in changed.keys() - set(written):
        _remove(top, top / path)
    if written:
        vault.git("read-tree", target.files)
        vault.git("checkout-index", "--force", "-z", "--stdin", stdin=joined(written))
    for path in written:
        if path in target.exact:
            blob, mode = target.exact[path]
            (top / path).write_bytes(os.fsencode(vault.git("cat-file", "blob", blob)))
            (top / path).chmod(mode)
        elif path in modes and not (top / path).is_symlink():  # a private file stays private
            (top / path).chmod((top / path).stat().st_mode & (modes[path] | modes[path] >> 2 & 0o111))


def _remove(top: Path, file: Path) -> None:
    """With the folders that it leaves empty, as git does."""
    file.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in file.relative_to(top).parents[:-1]:
            (top / folder).rmdir()
