"""Making a checkout what a reversal has worked out. If this is cut short, doing it again finishes it."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..system.git import lfs
from ..system.git.command import attempt, git, joined
from ..system.git.vault import Vault
from .checkpoint import MAX_FILE_BYTES, Checkpoint, Position, operation_files
from .reversal import ABSENT, Reversal, changes, index_info


def copy_aside(top: Path, paths: Iterable[str], folder: Path) -> None:
    for path in paths:
        if os.path.lexists(top / path):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(top / path, folder / path, follow_symlinks=False)


def copy_passed_over(reversal: Reversal, folder: Path) -> None:
    """Edits made between two of the turns, which the later one replaced, so that they are no longer on disk."""
    for number, (path, source) in enumerate(reversal.passed_over, 1):
        copy = folder / f"{path}.between-turns-{number}"
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(os.fsencode(reversal.vault.git("cat-file", *source)))


def apply(reversal: Reversal, reason: str) -> None:
    """The index comes first: a git that is at work there holds its lock, and then nothing has changed."""
    vault, now, target = reversal.vault, reversal.now, reversal.target
    if (now.position, now.staged) != (target.position, target.staged):
        needed = target._replace(files=target.staged, exact={}).objects
        vault.give_back(needed, now.position.head)
        _exchange_lfs(vault, now.position.head, target.position.head)
        _index(vault, now, target)
    if now.position != target.position:
        _move(vault, now.position, target.position, reason)
    _files(vault, now, target)
    attempt(vault.checkout.top, "update-index", "-q", "--unmerged", "--refresh")


def _exchange_lfs(vault: Vault, leaving: str, reaching: str) -> None:
    """Once no branch has a commit, `git lfs prune` deletes its files, which were perhaps never pushed."""
    if leaving not in ("", reaching):
        walk = f"{leaving}\n" + f"^{reaching}\n" * bool(reaching)
        lfs.keep(vault.checkout.common, vault.lfs / leaving, walk)
    if reaching:
        lfs.give_back(vault.checkout.common, vault.lfs / reaching)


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
    kept = {path: old for path, (old, (mode, _)) in changed.items() if mode != ABSENT}
    unwritten = (path for path, (mode, _) in kept.items() if mode != ABSENT and not os.path.lexists(top / path))
    sparse = set(unwritten) - changes(vault, target.staged, target.files).keys()
    written = [path for path in kept if path not in sparse]
    filtered = [path for path in written if path not in target.exact]
    dos = {path for path in filtered if kept[path][0].startswith("100") and _is_dos(vault, top / path, kept[path][1])}
    modes = {path: (top / path).stat().st_mode & 0o666 for path in written if (top / path).is_file()}
    for path in changed.keys() - kept.keys():
        _remove(top, top / path)
    if sparse:
        git(top, "update-index", "--skip-worktree", "-z", "--stdin", stdin=joined(sorted(sparse)))
    if filtered:
        vault.git("read-tree", target.files)
        vault.git("checkout-index", "--force", "-z", "--stdin", stdin=joined(filtered))
    for path in written:
        if path in target.exact:
            blob, mode = target.exact[path]
            _write(top / path, os.fsencode(vault.git("cat-file", "blob", blob)), mode)
        elif path in modes and not (top / path).is_symlink():  # a private file stays private
            if path in dos and b"\r" not in (text := (top / path).read_bytes()) and b"\0" not in text:
                (top / path).write_bytes(text.replace(b"\n", b"\r\n"))
            (top / path).chmod((top / path).stat().st_mode & (modes[path] | modes[path] >> 2 & 0o111))


def _is_dos(vault: Vault, file: Path, blob: str) -> bool:
    """Its lines end in CRLF on disk, which git leaves out of the blob."""
    text = file.read_bytes() if file.stat().st_size <= MAX_FILE_BYTES else b""
    return b"\r\n" in text and text == os.fsencode(vault.git("cat-file", "blob", blob)).replace(b"\n", b"\r\n")


def _write(file: Path, data: bytes, mode: int) -> None:
    """Never through a link. A folder that is still in its place holds only empty folders."""
    if file.is_dir() and not file.is_symlink():
        shutil.rmtree(file)
    file.unlink(missing_ok=True)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch(0o600)
    file.write_bytes(data)
    file.chmod(mode)


def _remove(top: Path, file: Path) -> None:
    """With the folders that it leaves empty, as git does."""
    file.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in file.relative_to(top).parents[:-1]:
            (top / folder).rmdir()
