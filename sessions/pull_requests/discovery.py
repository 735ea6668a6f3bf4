"""Finding the pull request of a branch that tess has not shipped, such as one that its agent opened."""

import time
from contextlib import suppress
from pathlib import Path

from ...base.errors import TessError
from .. import store
from ..system.git import refs
from ..system.github import reading, repository
from ..system.github.repository import Repository
from ..worktrees import feature as features
from ..worktrees.feature import Worktree
from . import polling, tracked
from .tracked import Tracked

AGAIN_SECONDS = 120  # a pull request follows its push within this, or is left for `pr` and `ship` to find
MOST_TRIED = 3


def current(tree: Worktree) -> Tracked | None:
    """Its pull request as GitHub shows it now. One that has ended gives way to a later one of the same work."""
    if known := tracked.of(tree):
        [known] = polling.refresh([known])
        if known.seen.state == "open":
            return known
    return find(tree, after=known.seen.number if known else 0) or known


def find(tree: Worktree, after: int = 0) -> Tracked | None:
    branches, branch = refs.branches(tree.source), refs.current(tree.path)
    base, remote = branches.base_or_default(tree.base), branches.push_remote(branch)
    if not base.upstream or branch in ("", base.name) or not (where := repository.of_base(tree.path, base.remote)):
        return None
    if kept := tracked.bring_back(tree, unless_in=base.upstream):
        [kept] = polling.refresh([kept])
        return kept if kept.seen.state == "open" else find(tree, kept.seen.number) or kept
    pulls = [pull for pull in reading.of_branch(where, fork_owner(tree, where, remote), branch) if pull.number > after]
    for pull in sorted(pulls, key=lambda pull: pull.state != "open")[:MOST_TRIED]:
        # An earlier branch of the same name shares no commit with this one but the base's.
        shared = refs.shared(tree.path, "HEAD", polling.head_of(tree.path, base.remote, pull))
        if shared and (not refs.contains(tree.path, base.upstream, shared) or shared == tracked.last_push(tree).commit):
            return polling.refresh([tracked.start(tree, where, remote, shared, pull)])[0]
    return None


def seek(path: str) -> None:
    """The job."""
    db, folder = store.db(), Path(path)
    asked = db.execute("SELECT published FROM sought JOIN outlooks USING (path, published) WHERE path = ?", (path,))
    due = 0 if asked.fetchone() else time.time() + AGAIN_SECONDS
    db.execute("REPLACE INTO sought SELECT path, published, ? FROM outlooks WHERE path = ?", (due, path))
    for tree in (features.holding(folder) or features.in_place(folder)).worktrees:
        with suppress(TessError):
            if tree.path == folder and (found := current(tree)):
                polling.watch(found)


def fork_owner(tree: Worktree, where: Repository, remote: str) -> str:
    """Who owns the repository that the branch is pushed to, unless that is `where` itself."""
    theirs = repository.of_remote(tree.path, remote, push=True)
    return theirs.owner if theirs and not theirs.is_same(where) else ""
