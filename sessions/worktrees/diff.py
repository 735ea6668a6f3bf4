"""What a worktree has changed against its base, committed or not."""

import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ...base.errors import TessError
from ..system.git import refs, work
from ..system.git.command import attempt
from ..system.git.work import FileChange, Status
from . import env_files
from .cache_folders import DEPENDENCY_FOLDERS
from .feature import Worktree


@dataclass(frozen=True)
class Diff:
    repo: str
    dir: str
    branch: str
    base: str
    commits: list[str]
    behind: int
    files: list[FileChange]
    uncommitted: list[str]
    patch: str = ""


@dataclass(frozen=True)
class Leftovers:
    """What no commit has yet."""

    changed: list[str]
    new: list[str]
    withheld: list[str]
    """Env files, other copied files, dependency folders and nested repositories, which tess never commits."""

    @property
    def paths(self) -> list[str]:
        return sorted({*self.changed, *self.new})


def leftovers(checkout: Path, status: Status | None = None) -> Leftovers:
    """`status` is the checkout's, if it has just been read."""
    status = status or work.status(checkout)
    withheld = {*filter(env_files.is_env_file, status.added), *filter(never_committed, status.untracked)}
    if unknown := {*status.added, *status.untracked}:  # a copy is among them once its branch has stopped ignoring it
        withheld |= unknown.intersection(env_files.copies(checkout))
    changed, new = ([path for path in paths if path not in withheld] for paths in (status.changed, status.untracked))
    return Leftovers(changed, new, sorted(withheld))


def of(
    tree: Worktree, patch: bool = False, published: bool = False, since: str = "", status: Status | None = None
) -> Diff:
    """With `published`, what only the local base has counts too, since a push would take it along.

    `since` is a commit of the branch up to which the base has it in another form, such as a squash.
    """
    base = refs.branches(tree.source).base_or_default(tree.base)
    branch = refs.current(tree.path)
    tips = base.tips[:1] if published or branch == base.name else base.tips
    fork = fork_point(tree, "HEAD", base.name, *tips)
    if since and refs.contains(tree.path, since, fork):
        fork = since
    status = status or work.status(tree.path)
    left = leftovers(tree.path, status)
    with work.including(tree.path, left.new, [path for path in status.added if path in left.withheld]) as env:
        files = work.files(tree.path, fork, env=env)
        text = work.patch(tree.path, fork, env=env) if patch else ""
    commits = [
        message.partition("\n")[0] for message in work.messages(tree.path, "HEAD", *tips, *filter(None, [since]))
    ]
    behind = max(refs.count(tree.path, tip, "HEAD") for tip in tips)
    return Diff(tree.repo, str(tree.path), branch, base.name, commits, behind, files, left.paths, text)


def by_file(found: Diff) -> list[tuple[FileChange, str]]:
    """Each file with its part of the patch."""

    def unquoted(name: re.Match[str]) -> str:
        return os.fsdecode(os.fsencode(name[1]).decode("unicode_escape").encode("latin-1"))

    parts: dict[str, str] = {}
    for part in f"\n{found.patch}".split("\ndiff --git ")[1:]:
        header = re.sub(r'"((?:\\.|[^"\\])*)"', unquoted, part.partition("\n")[0])  # git quotes unusual names
        parts[header] = f"{parts.get(header, '')}diff --git {part}\n"  # a file that became a link has two
    return [(change, parts.get(f"a/{change.was or change.path} b/{change.path}", "")) for change in found.files]


def fork_point(tree: Worktree, commit: str, base: str, *tips: str) -> str:
    """The last commit that it shares with any of the base's tips."""
    if fork := attempt(tree.path, "merge-base", commit, *tips).out:
        return fork
    raise TessError(f"{tree.path} shares no commit with {base}")


def never_committed(path: str) -> bool:
    return path.endswith("/") or in_dependencies(path) or env_files.is_env_file(path)


def in_dependencies(path: str) -> bool:
    return not set(PurePosixPath(path).parts).isdisjoint(DEPENDENCY_FOLDERS)
