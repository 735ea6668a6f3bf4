"""Fetching and pushing. Nothing here ever forces a push."""

from itertools import count

from ...base.errors import TessError
from ..system.git import refs, registry
from ..system.git.command import attempt
from ..system.git.refs import Base
from ..worktrees.feature import Worktree


def fetch(tree: Worktree, remote: str, branch: str) -> str:
    """The tip of a branch on the remote."""
    ref = f"refs/remotes/{remote}/{branch}"
    flags = ("--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head")
    command = ("fetch", *flags, "--", remote, f"+refs/heads/{branch}:{ref}")
    with registry.held(tree.path, "fetch"):  # two at once fail on the ref that both move
        outcome = attempt(tree.path, *command)
        if outcome.code and "worktrees/" in outcome.err:  # it met one being made; the list is not held for a download
            with registry.held(tree.path):
                outcome = attempt(tree.path, *command)
    if outcome.code:
        raise TessError(f"cannot fetch {branch} from {remote}: {outcome.reason}")
    return refs.commit_of(tree.path, ref)


def push(tree: Worktree, base: Base, branch: str, commit: str) -> str:
    """Push one commit, and return the remote branch. A name that a merged branch still holds there gets a number."""
    flags = ("--porcelain", "--no-follow-tags", "--recurse-submodules=check")
    numbers = count(2)
    name = branch
    while (outcome := attempt(tree.path, "push", *flags, "--", base.remote, f"{commit}:refs/heads/{name}")).code:
        if "[rejected]" not in outcome.out:
            raise TessError(f"cannot push {name} to {base.remote}: {outcome.reason}")
        if not refs.merged(tree.path, fetch(tree, base.remote, name), base.upstream):
            step = f"run git pull --no-rebase {base.remote} {name} in {tree.path}, then ship again"
            raise TessError(f"{base.remote}/{name} has commits that yours lacks, and tess never forces a push; {step}")
        name = f"{branch}-{next(numbers)}"
    return name
