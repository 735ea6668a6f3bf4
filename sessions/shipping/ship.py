"""`ship`: show, commit, test, push, open the pull request and merge it. A second run skips what the first did."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from ...base.display import Span, done
from ...base.errors import TessError
from ...base.text import listed
from ...base.user import User
from .. import store
from ..store.journal import Entry
from ..system.git import github, refs, work
from ..system.git.refs import Base
from ..worktrees import diff, project_hooks
from ..worktrees.feature import Worktree
from . import commit_text, committing, diff_lines, remote, target, teardown, test_run
from .target import Target
from .teardown import Teardown


@dataclass(frozen=True)
class Parcel:
    """One repository's part of a shipment."""

    repo: str
    branch: str
    base: str
    commit: str
    tests: str = ""
    url: str = ""
    merged: bool = False
    since: str = ""
    """The commit up to which an earlier pull request has merged the branch."""


@dataclass(frozen=True)
class Shipment:
    name: str
    repos: list[Parcel]
    torn_down: Teardown | None = None


def ship(user: User, what: Target, merge: bool, tear_down: bool, dry_run: bool) -> Shipment | None:
    """None when the user said no. Every repository passes its tests before any is pushed."""
    if dry_run:
        return Shipment(what.name, [_planned(what, tree) for tree in _changed(user, what, fetch=False)])
    with teardown.finishing(user, what) as entry:
        trees = _changed(user, what, fetch=True)
        steps = ["test", "push", "open a pull request", *["squash-merge it"] * merge, *["tear down"] * tear_down]
        if not user.agreed and not user.confirm(f"Ship {what.name} ({listed(steps)})?"):
            return None
        for tree in what.worktrees() if merge or tear_down else ():
            project_hooks.settle_trust(user, tree.source)
        entry.write("ship", name=what.name)
        for tree in trees:
            _commit(user, what, tree)
        parcels = [_tested(user, what, tree) for tree in trees if _has_commits(tree)]
        if not parcels:
            raise TessError(f"{what.name} has no commit to ship")
        entry.write("ship", name=what.name, parcels=list(map(asdict, parcels)), merge=merge, tear_down=tear_down)
        return _deliver(user, entry, what, parcels, merge, tear_down)


def has_work(what: Target) -> bool:
    """Whether `ship all` takes it. A session in the user's own folder is shipped only by name."""
    return bool(what.feature.name) and any(map(_has_work, what.worktrees()))


def resume(user: User, entry: Entry, facts: dict[str, Any]) -> str:
    """Carry on from the tests, if they had passed and the commits are still the newest. It is tried only once."""
    name = facts["name"]
    if "parcels" not in facts:
        return f"shipping {name} was interrupted before anything was pushed; tess ship {name} starts it again"
    try:
        what, parcels = target.named(name), [Parcel(**parcel) for parcel in facts["parcels"]]
        if any(refs.commit_of(_tree(what, parcel).path, "HEAD") != parcel.commit for parcel in parcels):
            return f"shipping {name} was interrupted, and it has changed since; tess ship {name} carries on"
        parcels = [replace(parcel, merged=_landed(_tree(what, parcel), parcel.commit)) for parcel in parcels]
        _deliver(user, entry, what, parcels, facts["merge"], facts["tear_down"])
    finally:
        entry.clear()
    return f"finished shipping {name}"


def _changed(user: User, what: Target, fetch: bool) -> list[Worktree]:
    """Show the worktrees that have anything to ship, and return them."""
    changed = []
    for tree in filter(_has_work, what.worktrees()):
        base = _base(tree)
        committing.branch_of(what, tree, base.name)
        if not base.remote:
            raise TessError(f"{tree.repo} has no remote to push to; add one, or use tess merge {what.name}")
        if fetch:
            remote.fetch(tree, base.remote, base.name)
        user.show(*diff_lines.diff(what.label(tree), diff.of(tree, patch=True, published=True)))
        changed.append(tree)
    if not changed:
        raise TessError(f"{what.name} has nothing to ship")
    return changed


def _has_work(tree: Worktree) -> bool:
    return _has_commits(tree) or bool(diff.leftovers(work.status(tree.path)).paths)


def _has_commits(tree: Worktree) -> bool:
    """Any of its own, or the one that tess pushed and that was then merged as it is."""
    head = refs.commit_of(tree.path, "HEAD")
    base = _base(tree)
    tips = base.tips[:1] if refs.current(tree.path) == base.name else base.tips
    return head == _last_pushed(tree) or refs.count(tree.path, head, *tips) > 0


def _last_pushed(tree: Worktree) -> str:
    row = store.db().execute("SELECT pushed FROM shipped WHERE path = ?", (str(tree.path),)).fetchone()
    return row[0] if row else ""


def _planned(what: Target, tree: Worktree) -> Parcel:
    base = _base(tree).name
    branch = committing.branch_of(what, tree, base)
    return Parcel(tree.repo, branch, base, refs.commit_of(tree.path, "HEAD"), test_run.command_for(tree))


def _commit(user: User, what: Target, tree: Worktree) -> None:
    committing.offer(user, what, tree, lambda paths: commit_text.plain_message(what, paths, not _has_commits(tree)))


def _tested(user: User, what: Target, tree: Worktree) -> Parcel:
    base, earlier = _base(tree), _last_pushed(tree)
    again = earlier and committing.catch_up_with_squash(user, tree, earlier, base)
    parcel = replace(_planned(what, tree), since=earlier if again else "")
    if refs.merged(tree.path, parcel.commit, base.upstream):
        return replace(parcel, tests="", merged=True)
    committing.refuse_env_files(what, tree, parcel.commit, base.upstream)
    return replace(parcel, tests=test_run.run(user, what, tree, parcel.commit))


def _deliver(user: User, entry: Entry, what: Target, parcels: list[Parcel], merge: bool, tear_down: bool) -> Shipment:
    for parcel in parcels:
        if parcel.merged:
            user.show(done(what.label(_tree(what, parcel)), f"already merged into {parcel.base}"))
    pushed = [parcel if parcel.merged else _push(user, what, parcel) for parcel in parcels]
    pulls = {parcel.repo: _open(user, what, parcel) for parcel in pushed if not parcel.merged}
    opened = [replace(parcel, url=pulls[parcel.repo].url) if parcel.repo in pulls else parcel for parcel in pushed]
    if merge:
        waiting = [parcel for parcel in opened if not parcel.merged]
        for parcel in waiting:
            tree = _tree(what, parcel)
            project_hooks.run(user, "before_merge", tree.source, **what.hook_values(tree), target=parcel.base)
        for parcel in waiting:
            _merge(user, what, parcel, pulls[parcel.repo])
        opened = [replace(parcel, merged=True) for parcel in opened]
    return Shipment(what.name, opened, teardown.run(user, entry, what) if tear_down else None)


def _push(user: User, what: Target, parcel: Parcel) -> Parcel:
    tree = _tree(what, parcel)
    base = _base(tree)
    branch = remote.push(tree, base, parcel.branch, parcel.commit)
    test_run.remember(tree, pushed=parcel.commit)
    user.show(done(f"push {what.label(tree)}", f"{parcel.commit[:7]} to {base.remote}/{branch}"))
    return replace(parcel, branch=branch)


def _open(user: User, what: Target, parcel: Parcel) -> github.PullRequest:
    tree = _tree(what, parcel)
    if pull := github.find(tree.path, parcel.branch):
        user.show(done("pull request", f"{pull.url} (already open)"))
        return pull
    upstream = _base(tree).upstream
    messages = work.messages(tree.path, parcel.commit, upstream, parcel.since or upstream)
    files = work.files(tree.path, diff.fork_point(tree, parcel.commit, parcel.base, upstream), parcel.commit)
    body = commit_text.body(what, files, messages, parcel.tests, parcel.commit)
    pull = github.create(tree.path, parcel.branch, parcel.base, commit_text.title(what, messages), body)
    user.show(done("pull request", pull.url))
    return pull


def _merge(user: User, what: Target, parcel: Parcel, pull: github.PullRequest) -> None:
    tree = _tree(what, parcel)
    try:
        github.squash(tree.path, pull, parcel.commit)
    except TessError:
        base = _base(tree)
        if conflicts := refs.merge_tree(tree.path, base.upstream, parcel.commit)[1]:
            step = f"merge {base.remote}/{base.name} into it, then ship again"
            raise TessError(f"{pull.url} conflicts in {committing.named(conflicts)}; {step}") from None
        raise
    user.show(done(f"merge {what.label(tree)}", f"squashed into {pull.base}"))
    try:
        _landed(tree, parcel.commit)
    except TessError as error:
        user.show(Span(str(error), "warn"))
    project_hooks.run(user, "after_merge", tree.source, **what.hook_values(tree), target=pull.base)


def _landed(tree: Worktree, commit: str) -> bool:
    """Fetch the base, and say whether it has the commit's work."""
    base = _base(tree)
    return refs.merged(tree.path, commit, remote.fetch(tree, base.remote, base.name))


def _base(tree: Worktree) -> Base:
    return refs.branches(tree.source).base_or_default(tree.base)


def _tree(what: Target, parcel: Parcel) -> Worktree:
    return next(tree for tree in what.worktrees() if tree.repo == parcel.repo)
