"""What a checkout holds beyond its commits, and how it differs from an earlier one."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from . import layout
from .command import fields, git, joined

_PLAIN_DIFF = (
    *("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--find-renames", "-l1000"),
    *("--src-prefix=a/", "--dst-prefix=b/", "--submodule=short", "--ignore-submodules=none", "--diff-algorithm=myers"),
)


@dataclass(frozen=True)
class Status:
    changed: list[str]
    """Tracked files, whether staged or not, and submodules that hold anything new."""
    added: list[str]
    """Those of them that no commit has yet."""
    untracked: list[str]
    """A nested repository is one entry that ends in a slash."""
    ignored: list[str]
    unstaged: list[str]
    """The changed files that differ from the index."""


@dataclass(frozen=True)
class FileChange:
    path: str
    added: int
    removed: int
    binary: bool = False
    was: str = ""


def status(checkout: Path, ignored: bool = False) -> Status:
    flags = ("--porcelain=v1", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
    output = git(checkout, "status", *flags, f"--ignored={'matching' if ignored else 'no'}")
    entries = [(entry[:2], entry[3:]) for entry in fields(output)]
    return Status(
        changed=[path for code, path in entries if code not in ("??", "!!")],
        added=[path for code, path in entries if "A" in code],
        untracked=[path for code, path in entries if code == "??"],
        ignored=[path for code, path in entries if code == "!!"],
        unstaged=[path for code, path in entries if code[1] not in " ?!"],
    )


def conflicted(checkout: Path) -> list[str]:
    """From the index alone, so that no file is looked at."""
    entries = fields(git(checkout, "ls-files", "--unmerged", "-z"))
    return list(dict.fromkeys(entry.partition("\t")[2] for entry in entries))


def staged(checkout: Path, commit: str) -> list[str]:
    """The files in which the index differs from a commit."""
    return fields(
        git(checkout, "diff-index", "--cached", "--name-only", "-z", "--ignore-submodules=none", commit, "--")
    )


def tracked_count(git_dir: Path) -> int:
    """From the head of its index, without running git. 0 if there is none."""
    with suppress(OSError), open(git_dir / "index", "rb") as index:
        return int.from_bytes(index.read(12)[8:])
    return 0


def untracked_tops(checkout: Path) -> list[str]:
    """What git does not track, ignored or not. A folder with nothing tracked is one entry that ends in a slash."""
    return fields(git(checkout, "ls-files", "-z", "--others", "--directory"))


@contextmanager
def scratch_index(git_dir: Path | None) -> Iterator[dict[str, str]]:
    """The environment for a copy of an index, so that an agent at work never meets a lock."""
    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder, "index")
        if git_dir and (git_dir / "index").exists():
            shutil.copy2(git_dir / "index", index)  # with its time, by which git tells which entries to distrust
        yield {"GIT_INDEX_FILE": str(index)}


@contextmanager
def including(checkout: Path, untracked: Sequence[str], without: Sequence[str] = ()) -> Iterator[dict[str, str]]:
    """The environment in which a diff of the checkout takes in some untracked files and leaves out some new ones."""
    found = layout.at(checkout)
    with scratch_index(found.git_dir if found else None) as env:
        if without:
            git(checkout, "update-index", "--force-remove", "-z", "--stdin", stdin=joined(without), env=env)
        if untracked:
            # Entries for the empty file: `git add -N` would match each path against every other.
            empty = git(checkout, "hash-object", "-w", "--stdin")
            entries = joined([f"100644 {empty}\t{path}" for path in untracked])
            git(checkout, "update-index", "--replace", "-z", "--index-info", stdin=entries, env=env)
        yield env


def files(checkout: Path, *revisions: str, env: dict[str, str] | None = None) -> list[FileChange]:
    """What changed from one commit to another, or from one to the files on disk."""
    parts = iter(fields(git(checkout, "diff", *_PLAIN_DIFF, "--numstat", "-z", *revisions, "--", env=env)))
    changes = []
    for part in parts:
        added, removed, path = part.split("\t", 2)
        was, path = ("", path) if path else (next(parts), next(parts))
        binary = added == "-"
        changes.append(FileChange(path, 0 if binary else int(added), 0 if binary else int(removed), binary, was))
    return changes


def patch(checkout: Path, *revisions: str, env: dict[str, str] | None = None) -> str:
    return git(checkout, "diff", *_PLAIN_DIFF, "--unified=3", "--inter-hunk-context=0", *revisions, "--", env=env)


def messages(checkout: Path, tip: str, *without: str) -> list[str]:
    """The messages of the commits that only `tip` has, oldest first and without merges."""
    output = git(checkout, "rev-list", "--reverse", "--no-merges", "--format=%x00%B%x00", tip, "--not", *without, "--")
    return [message.strip() for message in output.split("\0")[1::2]]
