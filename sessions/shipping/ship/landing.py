"""Merging a pull request: only the commit that was shipped, once every check has passed and nobody objects."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ....base.display import Span, done
from ....base.errors import TessError
from ....base.text import listed, shorten, some
from ....base.user import User
from ...pull_requests import polling, tracked
from ...pull_requests.tracked import Tracked
from ...system.git.command import git
from ...system.github import writing
from ...worktrees import project_hooks
from ...worktrees.feature import Worktree
from ..target import Target

STARTING_SECONDS = 45  # after a push, for GitHub to show the commit and for its checks to appear
GATHERING_SECONDS = 15  # for the rest of them to appear, once a quick one has
PROMISED_SECONDS = 600  # for checks that are sure to come, from a service that may look for work only now and then
WEIGHING_SECONDS = 8  # for GitHub to find out whether it can be merged
HOOK_SECONDS = 1
_OTHER_CI = (
    ".circleci",
    ".travis.yml",
    ".buildkite",
    "Jenkinsfile",
    "azure-pipelines.yml",
    ".drone.yml",
    ".cirrus.yml",
)
_DONE = {"squash": "squashed into", "merge": "merged into", "rebase": "rebased onto"}


class Obstacle(NamedTuple):
    reason: str
    """It completes "the pull request …"."""
    passing: bool = False
    """It may go by itself."""
    brief: bool = False
    """And within seconds."""
    required: bool = False
    """GitHub itself holds the merge back for it."""
    objection: bool = False


def obstacle(pull: Tracked, commit: str) -> Obstacle | None:
    seen, age = pull.seen, abs(time.time() - pull.pushed_at)
    failed, pending = (some([shorten(c.name, 40) for c in seen.checks_that(v)]) for v in ("failed", "pending"))
    starting = age < STARTING_SECONDS
    unreported = not seen.checks and seen.head == commit and (seen.had_checks or _has(pull, commit, *_OTHER_CI))
    reasons = (
        (seen.state == "closed", Obstacle("was closed")),
        (seen.head != commit and starting, Obstacle("does not show the push yet", True, True)),
        (seen.head != commit, Obstacle(f"has moved on from {commit[:7]}, which was shipped")),
        (seen.conflict, Obstacle(f"conflicts with {seen.base}")),
        (failed, Obstacle(f"has failed {failed}")),
        (
            seen.review == "changes-requested",
            Obstacle(f"has changes requested by {listed(seen.objectors) or 'a reviewer'}", objection=True),
        ),
        (seen.draft, Obstacle("is a draft, which --ready changes")),
        (
            age < (GATHERING_SECONDS if seen.checks else STARTING_SECONDS)
            and _only_required_ones_pend(pull)
            and _expects_checks(pull, commit),
            Obstacle("waits for its checks to start", True, True),
        ),
        (pending, Obstacle(f"waits for {pending}", True, required=_only_required_ones_pend(pull))),
        (unreported and age < PROMISED_SECONDS, Obstacle("waits for its checks to start", True)),
        (unreported, Obstacle("has had no check reported; if none is due, merge it on GitHub")),
        (seen.merge_state == "UNKNOWN" and age < WEIGHING_SECONDS, Obstacle("waits for GitHub", True, True)),
        (is_behind(pull), Obstacle(f"has to be up to date with {seen.base}", True)),
        (seen.review == "required", Obstacle("waits for an approving review", True, required=True)),
        (seen.merge_state == "UNSTABLE", Obstacle("waits for a check that GitHub does not name", True)),
        (
            seen.merge_state == "BLOCKED" and not seen.has_queue,
            Obstacle(f"waits for what {seen.base} requires", True, required=bool(seen.checks)),
        ),
    )
    return next((found for holds, found in reasons if holds), None)


def is_behind(pull: Tracked) -> bool:
    return pull.seen.merge_state == "BEHIND" and not pull.seen.has_queue


def obstacles(pulls: Sequence[Tracked], commits: Mapping[str, str]) -> list[tuple[Tracked, Obstacle]]:
    """Those that stay come first."""
    found = [(pull, obstacle(pull, commits[str(pull.path)])) for pull in pulls if pull.seen.state != "merged"]
    return sorted(((pull, each) for pull, each in found if each), key=lambda pair: pair[1].passing)


def attempt(user: User, what: Target, pulls: Sequence[Tracked], commits: Mapping[str, str], may_arm: bool) -> str:
    """What it waits for; nothing once all are merged. None is merged until all can be. A lasting obstacle is raised."""
    waiting = [pull for pull in pulls if pull.seen.state != "merged"]
    if stuck := obstacles(waiting, commits):
        pull, first = stuck[0]
        if not first.passing:
            for each in waiting:
                with suppress(TessError):
                    disarm(each)
            raise TessError(f"{pull.seen.url} is not merged: it {first.reason}")
        if not _only_required_ones_pend(pull):
            disarm(pull)
        elif may_arm and first.required and not waiting[1:] and not pull.armed:
            now = obstacles(_announced(user, what, [pull]), commits)
            with suppress(TessError):  # where auto-merge is not allowed, tess itself merges later
                if all(each.required for _, each in now) and _merge(user, what, pull, commits[str(pull.path)], True):
                    return ""
        return first.reason
    if dropped := next((pull for pull in waiting if pull.armed and not pull.seen.armed), None):
        tracked.update(dropped, armed=False)
        raise TessError(f"{dropped.seen.url} is not merged: it has left the merge queue, or auto-merge was turned off")
    ready = _announced(user, what, [pull for pull in waiting if not pull.armed])
    if obstacles(ready, commits):
        return attempt(user, what, [*ready, *(pull for pull in waiting if pull.armed)], commits, may_arm=False)
    merged = [_merge(user, what, pull, commits[str(pull.path)], auto=False) for pull in ready]
    return "" if sum(merged) == len(waiting) else "waits for GitHub to merge it"


def after(user: User, what: Target, pull: Tracked) -> None:
    tree = _tree(what, pull)
    project_hooks.run(user, "after_merge", tree.source, **what.hook_values(tree), target=pull.seen.base)


def disarm(pull: Tracked) -> None:
    """Only what tess itself turned on."""
    if (stored := tracked.at(pull.path)) and stored.armed:
        [stored] = polling.refresh([stored])
        if stored.seen.armed and stored.seen.state == "open":
            writing.disarm(stored.repository, stored.seen)
        tracked.update(stored, armed=False)


def _announced(user: User, what: Target, pulls: list[Tracked]) -> list[Tracked]:
    """As they are once their before_merge hooks have run, which can take minutes."""
    began = time.monotonic()
    for pull in pulls:
        tree = _tree(what, pull)
        project_hooks.run(user, "before_merge", tree.source, **what.hook_values(tree), target=pull.seen.base)
    return polling.refresh(pulls) if time.monotonic() - began > HOOK_SECONDS else pulls


def _merge(user: User, what: Target, pull: Tracked, commit: str, auto: bool) -> bool:
    """Whether it is seen to be merged. Otherwise GitHub has it in hand."""
    pull = tracked.update(pull, armed=auto or pull.seen.has_queue)  # first, so that a crash leaves nothing on unnoticed
    try:
        method = writing.merge(pull.repository, pull.seen.number, commit, auto=auto)
    except TessError:
        tracked.update(pull, armed=False)
        raise
    [pull] = polling.refresh([pull])
    label = what.label(_tree(what, pull))
    if pull.seen.state != "merged":
        tracked.update(pull, armed=True)
        user.show(Span(f"{pull.seen.url} {'has auto-merge on' if auto else 'is in the merge queue'}", "dim"))
        return False
    user.show(done(f"merge {label}", f"{_DONE[method]} {pull.seen.base}"))
    return True


def _only_required_ones_pend(pull: Tracked) -> bool:
    """GitHub's auto-merge would not wait for the others."""
    return all(check.required for check in pull.seen.checks_that("pending"))


def _expects_checks(pull: Tracked, commit: str) -> bool:
    return pull.seen.base_has_checks or _has(pull, commit, ".github/workflows", *_OTHER_CI)


def _has(pull: Tracked, commit: str, *paths: str) -> bool:
    return bool(git(pull.path, "ls-tree", commit, "--", *paths))


def _tree(what: Target, pull: Tracked) -> Worktree:
    return next(tree for tree in what.worktrees() if tree.path == pull.path)
