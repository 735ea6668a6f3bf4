"""Exactly which files a worktree holds now, and whether they would conflict with its base.

A `status` that is passed in is the worktree's, and has just been read.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ...base.errors import TessError
from .. import store
from ..system.git import layout, merging, refs, work
from ..system.git.command import fields, git, joined
from . import diff
from .feature import Worktree


def state(tree: Worktree, status: work.Status | None = None) -> str:
    """The git tree that committing its leftovers would give, with a mark if the files on disk are not just that."""
    status = status or work.status(tree.path)
    with _as_committed(tree, status) as (files, _):
        pass
    # A sparse checkout lacks files, and git overlooks changes to those marked assume-unchanged or skip-worktree.
    hidden = any(entry[0] == "S" or entry[0].islower() for entry in fields(git(tree.path, "ls-files", "-v", "-z")))
    submodules = [tree.path / path for path in status.changed if layout.at(tree.path / path)]
    unfinished = [git(folder, "diff", "--no-ext-diff", "HEAD") + git(folder, "status", "-z") for folder in submodules]
    return (
        f"{files}+{git(tree.path, 'hash-object', '--stdin', stdin=''.join(unfinished))}"
        if hidden or any(unfinished)
        else files
    )


def conflicts(tree: Worktree, tips: Sequence[str], status: work.Status | None = None) -> list[str]:
    """The files in which its work, committed or not, conflicts with any of the tips."""
    head = refs.commit_of(tree.path, "HEAD")
    if not (ahead := [tip for tip in tips if not refs.contains(tree.path, head, tip)]):
        return []
    with _as_committed(tree, status or work.status(tree.path)) as (files, env):
        ours = merging.throwaway(tree.path, files, head, env)
        return sorted({path for tip in ahead for path in refs.merge_tree(tree.path, ours, tip, env)[1]})


def refresh(tree: Worktree, status: work.Status | None = None) -> None:
    """Measure it for the store. While an agent is in the middle of a merge or a rebase, what was found stands."""
    checkout = layout.at(tree.path)
    if not checkout or checkout.unfinished:
        return
    with suppress(TessError):
        branches, branch = refs.branches(tree.source), refs.current(tree.path)
        base, db = branches.base_or_default(tree.base), store.db()
        tested = db.execute("SELECT 1 FROM test_runs WHERE path = ?", (str(tree.path),)).fetchone()
        own = branch != base.name
        published = branches.published(branch) if own else ""
        tips = base.tips[:1] if published else base.tips  # once it is pushed, the local base no longer matters
        status = status or work.status(tree.path)
        values = (
            str(tree.path),
            refs.commit_of(tree.path, "HEAD"),
            bool(diff.leftovers(tree.path, status).paths),
            state(tree, status) if tested else "",
            base.name,
            json.dumps(conflicts(tree, tips, status) if own else []),
            published,
        )
        db.execute("REPLACE INTO outlooks VALUES (?, ?, ?, ?, ?, ?, ?)", values)


@contextmanager
def _as_committed(tree: Worktree, status: work.Status) -> Iterator[tuple[str, dict[str, str]]]:
    """That tree, and the environment in which it exists. Neither the index nor the repository gets anything."""
    left, (common, *own) = diff.leftovers(tree.path, status), tree.git_dirs()
    with work.scratch_index(next(iter(own), common)) as env:
        alternates = Path(env["GIT_INDEX_FILE"]).with_name("objects") / "info/alternates"
        alternates.parent.mkdir(parents=True)
        alternates.write_bytes(os.fsencode(common / "objects") + b"\n")
        env |= {"GIT_OBJECT_DIRECTORY": str(alternates.parent.parent)}
        if left.paths:
            stage(tree, status, env)
        yield git(tree.path, "write-tree", env=env) if left.paths else refs.tree_of(tree.path, "HEAD"), env


def stage(tree: Worktree, status: work.Status, env: dict[str, str] | None = None) -> None:
    """Put the leftovers in the index, and take out of it what tess never commits."""
    left = diff.leftovers(tree.path, status)
    if staged := [path for path in status.added if path in left.withheld]:
        git(tree.path, "update-index", "--force-remove", "-z", "--stdin", stdin=joined(staged), env=env)
    git(tree.path, "add", "--update", env=env)
    git(tree.path, "update-index", "--add", "--replace", "-z", "--stdin", stdin=joined(left.new), env=env)
