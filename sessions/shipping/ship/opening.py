"""Pushing a tested commit, and opening or updating its pull request."""

import time
from itertools import count

from ....base.display import Span, done
from ....base.errors import TessError
from ....base.text import listed
from ....base.user import User
from ...pull_requests import discovery, polling, starting, tracked
from ...pull_requests.tracked import Push, Tracked
from ...system.git import refs, transfer, work
from ...system.github import reading, writing
from ...system.github.model import PullRequest
from ...system.github.repository import Repository
from ...worktrees import diff
from .. import commit_text
from ..route import Route
from ..target import Target
from . import landing
from .shipments import Parcel, Wishes


def push(user: User, route: Route, commit: str) -> tuple[str, str]:
    """The remote branch, and the link that the remote printed. A name that merged work still holds gets a number."""
    path, name, numbers = route.tree.path, route.theirs, count(2)
    if route.open_pull and route.open_pull.seen.head != commit:
        landing.disarm(route.open_pull)  # the yes to merging was for the earlier commit
    while True:
        try:
            link = transfer.push(path, route.remote, commit, name)
            break
        except transfer.Rejected:
            if route.open_pull or not _is_spent(route, transfer.peek(path, route.remote, f"refs/heads/{name}")):
                step = f"run git pull --no-rebase {route.remote} {name} in {path}, then ship again"
                said = f"{route.remote}/{name} has commits that yours lacks, and tess never forces a push; {step}"
                raise TessError(said) from None
            name = f"{route.branch}-{next(numbers)}"
    link = link or tracked.last_push(route.tree).link
    tracked.note_push(route.tree, Push(commit, link))
    transfer.set_upstream(path, route.branch, route.remote, name)
    user.show(done(f"push {route.label}", f"{commit[:7]} to {route.remote}/{name}"))
    return name, link


def create(user: User, what: Target, route: Route, where: Repository, parcel: Parcel, wishes: Wishes) -> Tracked:
    tree, base, commit = route.tree, route.base, parcel.commit
    owner = discovery.fork_owner(tree, where, route.remote)
    if pull := next((each for each in reading.of_branch(where, owner, parcel.branch) if each.state == "open"), None):
        return update(user, tracked.start(tree, where, route.remote, commit, pull), parcel, wishes)
    messages = work.messages(tree.path, commit, base.upstream, parcel.since or base.upstream)
    files = work.files(tree.path, diff.fork_point(tree, commit, base.name, base.upstream), commit)
    issues = starting.closing([record.id for record in what.sessions], where)
    body = commit_text.body(what, files, messages, parcel.tests, commit)
    body = commit_text.in_template(tree.path, base.upstream, body, issues)
    title, head = wishes.title or commit_text.title(what, messages), f"{owner}:{parcel.branch}".removeprefix(":")
    number, url = writing.create(where, head, base.remote_name, title, body, wishes.draft)
    new = PullRequest(
        number, url, title=title, draft=wishes.draft, base=base.remote_name, branch=parcel.branch, head=commit
    )
    polling.watch(found := tracked.start(tree, where, route.remote, commit, new))
    user.show(done("draft pull request" if wishes.draft else "pull request", url))
    _ask_reviewers(user, found, wishes)
    return found


def update(user: User, pull: Tracked, parcel: Parcel, wishes: Wishes) -> Tracked:
    """Its title stays unless the user gives another. Of its text, only tess's own line about tests changes."""
    [pull] = polling.refresh([pull])
    seen, where, commit = pull.seen, pull.repository, parcel.commit
    if seen.state != "open" and seen.head != commit:
        raise TessError(f"{seen.url} was {seen.state} before it got {commit[:7]}; ship again to open another")
    if pull.pushed != commit:
        pull = tracked.update(pull, pushed=commit, pushed_at=time.time())
    user.show(done("pull request", f"{seen.url} (already open)"))
    try:
        writing.revise(where, seen.number, lambda body: commit_text.with_test_result(body, parcel.tests, commit))
    except TessError as error:
        user.show(Span(f"its text may still give an earlier test result: {error}", "warn"))
    if wishes.title and wishes.title != seen.title:
        writing.retitle(where, seen.number, wishes.title)
        user.show(done("title", wishes.title))
    if (wishes.ready and seen.draft) or (wishes.draft and not seen.draft):
        writing.set_draft(where, seen.number, wishes.draft)
        user.show(done("back to a draft" if wishes.draft else "ready for review"))
        seen = seen._replace(draft=wishes.draft)
        pull = tracked.update(pull, pushed_at=time.time())  # as after a push, checks that skip a draft start now
    _ask_reviewers(user, pull, wishes)
    polling.watch(pull := tracked.update(pull, seen=seen, pause=0, due=0))
    return pull


def _ask_reviewers(user: User, pull: Tracked, wishes: Wishes) -> None:
    if wishes.reviewers:
        try:
            writing.request_reviews(pull.repository, pull.seen.number, wishes.reviewers)
        except TessError as error:
            raise TessError(f"{pull.seen.url} is open, but no review was requested: {error}") from None
        user.show(done("review requested", listed(wishes.reviewers)))


def _is_spent(route: Route, tip: str) -> bool:
    if route.pull and route.pull.seen.state == "merged" and tip == route.pull.seen.head:
        return True
    return bool(tip) and refs.merged(route.tree.path, tip, route.base.upstream)
