"""Keeping up with open pull requests: one request for all of a repository's, and fewer as they grow quiet."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...base import settings
from ...base.errors import TessError
from ..system import service
from ..system.git import refs, transfer
from ..system.github import reading
from ..system.github.command import RateLimited
from ..system.github.model import Check, PullRequest
from ..system.github.reading import Allowance
from ..testing import output
from ..worktrees import changes
from . import standing, tracked
from .tracked import Tracked

JOB = "pull-requests"
SHORTEST_SECONDS = 10
GROWTH = 1.5
# The longest pause, as a multiple of the shortest: while something is under way, otherwise, and while GitHub is away.
BUSY, QUIET, AWAY = 6, 30, 60
LIMITED_SECONDS = 900
SHARE = 0.1  # of the hourly points that are left; the user's own tools draw on them too
MOST_LOGS = 3


def poll(where: str) -> None:
    """The job. Being offline is no failure: `pr` says when GitHub last answered."""
    if pulls := [each for each in tracked.open_in(where) if standing.is_followed(str(each.path))]:
        with suppress(TessError):
            refresh(pulls)


def refresh(pulls: Sequence[Tracked]) -> list[Tracked]:
    """Ask GitHub now. A failure is noted with each pull request, and raised."""
    fresh: dict[Path, Tracked] = {}
    for where in dict.fromkeys(each.repository for each in pulls):
        there = [each for each in pulls if each.repository == where]
        for start in range(0, len(there), reading.MOST_AT_ONCE):
            fresh |= {each.path: each for each in _ask(there[start : start + reading.MOST_AT_ONCE])}
    return [fresh[each.path] for each in pulls]


def watch(pull: Tracked) -> None:
    """Have the service keep up with it, in this user's environment."""
    if pull.seen.state == "open":
        service.wake(JOB, str(pull.repository))


def head_of(checkout: Path, remote: str, pull: PullRequest) -> str:
    """Its last commit, fetched if need be. GitHub keeps that even when the branch is gone."""
    if not refs.commit_of(checkout, pull.head):
        transfer.peek(checkout, remote, f"refs/pull/{pull.number}/head")
    return refs.commit_of(checkout, pull.head)


def _ask(pulls: Sequence[Tracked]) -> list[Tracked]:
    shortest, began = settings.number("PR_POLL", SHORTEST_SECONDS), time.time()
    try:
        found, allowance = reading.several(pulls[0].repository, sorted({each.seen.number for each in pulls}))
    except TessError as error:
        pause = min(max(2 * pulls[0].pause, shortest), AWAY * shortest)
        pause = LIMITED_SECONDS if isinstance(error, RateLimited) else pause
        for each in pulls:
            tracked.update(each, pause=pause, due=time.time() + pause, trouble=str(error))
        raise
    fresh = []
    for each in pulls:
        seen = (
            _explained(each, found[each.seen.number])
            if each.seen.number in found
            else each.seen._replace(state="closed")
        )
        longest = shortest * (BUSY if seen.verdict == "pending" or standing.is_awaited(str(each.path)) else QUIET)
        pause = min(max(each.pause * GROWTH, shortest), longest) if seen == each.seen else shortest
        due = time.time() + max(pause, _affordable(allowance))
        fresh.append(tracked.observe(each, began, seen=seen, pause=pause, due=due, trouble=""))
        if seen.state == "merged" and each.seen.state != "merged":
            _take_in(fresh[-1])
    return fresh


def _affordable(allowance: Allowance | None) -> float:
    if allowance is None:
        return 0
    requests = allowance.remaining * SHARE / max(allowance.cost, 1)
    return min(max(allowance.resets - time.time(), 0), 3600) / max(requests, 1)


def _explained(before: Tracked, pull: PullRequest) -> PullRequest:
    """With the failing tests that each failed check's log names, which is fetched once, and with what was not asked."""
    if pull.partial:
        old = before.seen
        pull = pull._replace(
            comments=old.comments, has_queue=old.has_queue, queued=old.queued, armed=pull.armed or old.queued
        )
    pull = pull._replace(had_checks=bool(pull.checks) or before.seen.had_checks)
    known = {check.node: check.tests for check in before.seen.checks_that("failed")}
    logged = [check for check in pull.checks_that("failed") if check.job and pull.state == "open"][:MOST_LOGS]

    def with_tests(check: Check) -> Check:
        if check.verdict == "failed" and check.node in known:
            return check._replace(tests=known[check.node])
        with suppress(TessError):
            if check in logged:
                return check._replace(
                    tests=tuple(output.failing(output.lines_of(reading.log(before.repository, check))))
                )
        return check

    return pull._replace(checks=tuple(map(with_tests, pull.checks)))


def _take_in(merged: Tracked) -> None:
    """Fetch the base, so that `done` sees the work as merged and other sessions learn of conflicts with it."""
    with suppress(TessError):
        base = refs.branches(merged.path).base_or_default(merged.seen.base)
        transfer.fetch(merged.path, base.remote, merged.seen.base)
        head_of(merged.path, base.remote, merged.seen)
    changes.expire(merged.path)
