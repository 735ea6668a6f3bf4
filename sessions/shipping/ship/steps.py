"""Commit, catch up, test, push and open the pull request. A second run skips what the first did."""

from collections.abc import Mapping
from dataclasses import replace

from ....base.display import Span, done
from ....base.errors import TessError
from ....base.user import User
from ...pull_requests import tracked
from ...system.git import refs
from ...testing import run
from ...worktrees import changes, diff, outlook
from ...worktrees.feature import Worktree
from .. import catch_up, commit_text, committing, diff_lines, route
from ..route import Route
from ..target import Target
from . import landing, opening
from .shipments import Parcel, Wishes


def has_work(tree: Worktree) -> bool:
    return _has_commits(tree) or bool(diff.leftovers(tree.path).paths)


def routes(user: User, what: Target, wishes: Wishes, fetch: bool) -> list[Route]:
    """Show the worktrees that have anything to ship, and say where each would go."""
    found = []
    for tree in filter(has_work, what.worktrees()):
        route.require_remote(what, each := route.known(what, tree))
        if not each.github and (needy := _needs_github(wishes)):
            step = "ship without it" + (f", or use tess merge {what.name}" if wishes.merge else "")
            raise TessError(f"--{needy} needs GitHub, and {each.base.remote} is not there; {step}")
        each = route.fetched(what, tree) if fetch else each
        note = catch_up.borrowed_note(each.label, tree)
        changed = diff.of(tree, patch=True, published=not note, since=catch_up.merged_until(tree))
        user.show(*diff_lines.diff(each.label, changed))
        if note:
            user.show(Span(note, "warn"))
        found.append(each)
    if not found:
        raise TessError(f"{what.name} has nothing to ship")
    return found


def planned(what: Target, each: Route) -> Parcel:
    url = each.open_pull.seen.url if each.open_pull else ""
    parcel = Parcel(each.tree.repo, each.theirs, each.base.name, each.head, what.suite(each.tree).command, url)
    return replace(parcel, remote=each.remote, on_github=each.github is not None)


def send(
    user: User, what: Target, found: list[Route], wishes: Wishes, tests: Mapping[str, str]
) -> dict[Worktree, Parcel]:
    """Every repository passes its tests before any is pushed. Raises Conflict or run.Failed for the agent's own."""
    try:
        for each in found:
            _commit(user, what, each.tree, wishes.message)
        ready = [(each, _caught_up(user, what, each, wishes)) for each in found if _has_commits(each.tree)]
        if not ready:
            raise TessError(f"{what.name} has no commit to ship")
        ready = [(each, _tested(user, what, each, parcel, tests)) for each, parcel in ready]
        pushed = [(each, _pushed(user, each, parcel)) for each, parcel in ready]
        return {each.tree: _opened(user, what, each, parcel, wishes) for each, parcel in pushed}
    finally:
        for each in found:
            outlook.refresh(each.tree)
        changes.expire(what.feature.dir)


def _needs_github(wishes: Wishes) -> str:
    flags = {"merge": wishes.merge, "follow": wishes.follow, "draft": wishes.draft, "ready": wishes.ready}
    return next(
        (flag for flag, given in (flags | {"reviewer": wishes.reviewers, "title": wishes.title}).items() if given), ""
    )


def _has_commits(tree: Worktree) -> bool:
    """Any of its own, or the one that was pushed and then merged as it is."""
    head, base = refs.commit_of(tree.path, "HEAD"), refs.branches(tree.source).base_or_default(tree.base)
    tips = base.tips[:1] if refs.current(tree.path) == base.name else base.tips
    return head == tracked.last_push(tree).commit or refs.count(tree.path, head, *tips) > 0


def _commit(user: User, what: Target, tree: Worktree, message: str) -> None:
    committing.offer(
        user, what, tree, lambda paths: message or commit_text.plain_message(what, paths, not _has_commits(tree))
    )


def _caught_up(user: User, what: Target, each: Route, wishes: Wishes) -> Parcel:
    part, upstream = catch_up.landed(each), each.base.upstream
    if (part and part.whole) or (not each.open_pull and refs.merged(each.tree.path, each.head, upstream)):
        return replace(planned(what, each), tests="", url=each.pull.seen.url if each.pull else "", merged=True)
    if part:
        catch_up.with_landed(user, each, part)
    else:
        catch_up.with_own_branch(user, each)
    catch_up.leave_out_borrowed(user, each)
    if not wishes.draft and (paths := refs.merge_tree(each.tree.path, each.head, upstream)[1]):
        raise catch_up.Conflict(each.label, each.tree, each.upstream_name, each.upstream_name, paths)
    if each.open_pull and landing.is_behind(each.open_pull) and wishes.merge:
        catch_up.with_base(user, each, upstream)
    return replace(planned(what, each), since=part.until if part else "")


def _tested(user: User, what: Target, each: Route, parcel: Parcel, tests: Mapping[str, str]) -> Parcel:
    if parcel.merged:
        return parcel
    committing.refuse_copies(user, what, each.tree, parcel.commit, each.base.upstream, each.pushed)
    suite = what.suite(each.tree)._replace(command=tests.get(str(each.tree.path)) or parcel.tests)
    run.require(user, suite, parcel.commit)
    return replace(parcel, tests=suite.command)


def _pushed(user: User, each: Route, parcel: Parcel) -> Parcel:
    if parcel.merged:
        user.show(done(each.label, f"already merged into {parcel.base}"))
        return parcel
    branch, link = opening.push(user, each, parcel.commit)
    return replace(parcel, branch=branch, url=link)


def _opened(user: User, what: Target, each: Route, parcel: Parcel, wishes: Wishes) -> Parcel:
    if parcel.merged:
        return parcel
    if each.github is None:
        user.show(
            f"  {each.base.remote} is not on GitHub; "
            + (f"go on at {parcel.url}" if parcel.url else "it printed no link")
        )
        return parcel
    if each.open_pull:
        return replace(parcel, url=opening.update(user, each.open_pull, parcel, wishes).seen.url)
    if each.pull and each.pull.seen.state == "closed":
        user.show(Span(f"{each.pull.seen.url} was closed without being merged, so this is a new pull request", "warn"))
    return replace(parcel, url=opening.create(user, what, each, each.github, parcel, wishes).seen.url)
