"""`sync`: bringing the base into a session's branch. A conflict goes to its agent, and changes nothing."""

from dataclasses import dataclass

from ...base.display import Span
from ...base.errors import TessError
from ...base.user import User
from ..system.git import refs, work
from ..worktrees import changes, diff, outlook
from ..worktrees.feature import Worktree
from . import catch_up, commit_text, committing, feedback, route, teardown, worker
from .catch_up import Conflict
from .route import Route
from .target import Target


@dataclass(frozen=True)
class Synced:
    repo: str
    base: str
    moved: bool
    conflicts: list[str]


@dataclass(frozen=True)
class Sync:
    name: str
    repos: list[Synced]
    handed_to: str = ""


def sync(user: User, what: Target) -> Sync:
    repos, stuck = [], []
    with teardown.finishing(user, what):
        worker.require_rest(what)
        for tree in what.worktrees():
            found, online = _route(user, what, tree)
            before, conflicts = found.head, []
            try:
                _bring_in(user, what, found, online)
            except Conflict as conflict:
                user.show(Span(str(conflict), "warn"))
                stuck.append(conflict)
                conflicts = conflict.paths
            repos.append(Synced(tree.repo, found.base.name, found.head != before, conflicts))
            outlook.refresh(tree)
    changes.expire(what.feature.dir)
    if not stuck or not worker.of(what):
        return Sync(what.name, repos)
    return Sync(what.name, repos, feedback.send(what, list(map(feedback.of_conflict, stuck))).session)


def conflicts(user: User, what: Target) -> list[Conflict]:
    """With the base, as it is now. Nothing is changed."""
    found = []
    for tree in what.worktrees():
        current = _route(user, what, tree)[0]
        try:
            if not catch_up.landed(current):
                catch_up.require_no_conflict(current, _tip(current))
        except Conflict as conflict:
            found.append(conflict)
    return found


def _route(user: User, what: Target, tree: Worktree) -> tuple[Route, bool]:
    """And whether the remote answered. One that was never shipped needs no gh."""
    found = route.known(what, tree)
    if not found.base.upstream:
        return found, False
    try:
        return route.fetched(what, tree) if found.pull else route.with_base(found), True
    except TessError as error:
        user.show(Span(f"{error}; going by {found.upstream_name} as it was last fetched", "warn"))
        return found, False


def _tip(found: Route) -> str:
    """A branch that has left this machine takes nothing from the local base that has not."""
    if found.pushed and found.base.upstream:
        return found.base.upstream
    local = found.base.local
    if local and not refs.contains(found.tree.path, found.base.upstream or local, local):
        clashes = outlook.conflicts(found.tree, [local])
        return local if clashes else refs.newest(found.tree.path, found.base)
    return refs.newest(found.tree.path, found.base)


def _bring_in(user: User, what: Target, found: Route, online: bool) -> None:
    tree, tip = found.tree, _tip(found)
    if not (part := catch_up.landed(found)):
        catch_up.require_no_conflict(found, tip)
    incoming = work.files(tree.path, refs.shared(tree.path, found.head, tip), tip)
    left = diff.leftovers(tree.path).paths if incoming else []
    if {path for file in incoming for path in (file.path, file.was)}.intersection(left):
        committing.offer(user, what, tree, lambda paths: commit_text.plain_message(what, paths, False))
    if part:
        catch_up.with_landed(user, found, part)
    elif online:
        catch_up.with_own_branch(user, found)
    catch_up.with_base(user, found, tip)
