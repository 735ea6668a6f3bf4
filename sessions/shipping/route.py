"""Where a worktree's branch comes from and where it goes, by git's own configuration and its pull request."""

from dataclasses import dataclass, replace

from ...base.errors import TessError
from ..pull_requests import discovery, tracked
from ..pull_requests.tracked import Tracked
from ..system.git import refs, transfer
from ..system.git.refs import Base
from ..system.github import repository
from ..system.github.repository import Repository
from ..worktrees.feature import Worktree
from . import committing
from .target import Target


@dataclass(frozen=True)
class Route:
    tree: Worktree
    label: str
    branch: str
    base: Base
    remote: str
    """Where it is pushed: a name or a URL."""
    theirs: str
    """The branch there."""
    github: Repository | None
    pull: Tracked | None
    pushed: str
    """The last of its commits that the remote is known to have had."""

    @property
    def open_pull(self) -> Tracked | None:
        return self.pull if self.pull and self.pull.seen.state == "open" else None

    @property
    def head(self) -> str:
        return refs.commit_of(self.tree.path, "HEAD")

    @property
    def upstream_name(self) -> str:
        return f"{self.base.remote}/{self.base.remote_name}"


def known(what: Target, tree: Worktree) -> Route:
    """As it was last seen. The network is not used."""
    branches, pull = refs.branches(tree.source), tracked.of(tree)
    base = branches.base_or_default(tree.base)
    branch = committing.branch_of(what, tree, base.name)
    github = repository.of_base(tree.path, base.remote) if base.remote else None
    pushed = pull.pushed if pull else tracked.last_push(tree).commit
    remote, theirs = branches.push_remote(branch), branch
    upstream = branches.tracked_by(branch)
    if pushed and upstream[0] and upstream[1].removeprefix(f"{branch}-").isdigit():  # its own name was taken there
        remote, theirs = upstream
    if pull and pull.seen.state == "open":
        remote, theirs, github = pull.remote, pull.seen.branch, pull.repository
    if pull and pull.seen.state != "closed" and pull.seen.base != base.remote_name:  # somebody gave it another base
        name, there = pull.seen.base, branches.remotes.get(base.remote, {})
        if pull.seen.state == "open" or name in there:
            base = Base(name, branches.local.get(name, ""), there.get(name, base.upstream), base.remote, name)
    return Route(tree, what.label(tree), branch, base, remote, theirs, github, pull, pushed)


def fetched(what: Target, tree: Worktree) -> Route:
    """As the remote and GitHub have it now."""
    if (found := known(what, tree)).pull is None:
        found = with_base(found)  # without which an earlier branch of the same name could pass for this one
        if not (found.github and discovery.find(tree)):
            return found
    else:
        discovery.current(tree)
    return with_base(known(what, tree))


def require_remote(what: Target, found: Route) -> None:
    if not found.base.remote:
        raise TessError(f"{found.tree.repo} has no remote to push to; add one, or use tess merge {what.name}")


def with_base(found: Route) -> Route:
    tip = transfer.fetch(found.tree.path, found.base.remote, found.base.remote_name)
    return replace(found, base=replace(found.base, upstream=tip))
