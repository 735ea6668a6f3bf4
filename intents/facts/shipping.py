"""Exact answers about the way from a worktree to a merge: tests, checks, commits, reviews and obstacles."""

import time
from collections.abc import Sequence
from typing import Any

from ...base.text import age, count, printable, shorten
from ...base.words import split_runs
from ...models.common_words import word_set
from ...sessions.pull_requests import tracked
from ...sessions.row import Row
from ...sessions.shipping import feedback, overview
from ...sessions.shipping.ship import landing
from ...sessions.system.git import refs
from ...sessions.testing import results
from ...sessions.worktrees import diff, outlook
from ...sessions.worktrees.feature import Worktree
from .. import dispatch
from ..table.result import Result
from ..table.step import Step
from . import work
from .asked import Asked

_RUNS = word_set("build check checks ci job lint linter pipeline suite test tests they")


def failures(asked: Asked) -> Result[Any] | None:
    """An agent can fail too, and that is for its own words to tell."""
    pulls, of_runs = overview.pulls(None), bool(_RUNS & set(split_runs(asked.text)))
    found = _failures(asked.rows, pulls)
    if not found.lines and of_runs and not asked.named:
        found = _failures(asked.fleet, pulls)
    return found.result() if found.lines else verdicts(asked) if of_runs else None


def _failures(rows: Sequence[Row], pulls: Sequence[overview.Listed]) -> work.Answer:
    lines, said, logs = [], [], []
    for row in rows:
        for tree in work.trees(row):
            if (run := results.find(tree.path, outlook.state(tree))) and run[0].problem:
                lines.append(f"{row.name}'s tests: {run[0].summary}.")
                said.append(run[0].spoken(row.name, run[1]))
                logs += _log(f"{row.name}: {run[0].command}", run[1])
        for each in (each for each in pulls if each.name == row.name and each.pull.seen.state == "open"):
            for at, check in enumerate(each.pull.seen.checks_that("failed")):
                failed = f"The check {shorten(check.name, 60)} failed on {each.label}'s #{each.pull.seen.number}"
                lines.append(f"{failed}{_stale(each)}.")
                said.append(lines[-1])
                if at < feedback.MOST_LOGS:
                    heading, _, log = feedback.log_of(each.pull, check).partition("\n")
                    logs += _log(heading, log)
    return work.Answer(lines, logs, " ".join(said))


def _log(heading: str, log: str) -> list[str]:
    return [shorten(heading, 300), *(f"  {line}" for line in printable(log).splitlines()[-work.LOG_LINES :])]


def verdicts(asked: Asked) -> Result[Any]:
    tests = work.tests_of(asked.rows, False)
    checks = [
        f"{row.name}'s checks on #{row.pr.number}, as last seen: {row.pr.checks}."
        for row in asked.rows
        if row.pr and row.pr.is_open and row.pr.checks
    ]
    return work.Answer([*tests.lines, *checks], tests.more, " ".join([tests.spoken, *checks])).result()


def unsaved(asked: Asked) -> Result[Any]:
    lines = []
    for row in asked.rows:
        found = [" and ".join(_unsaved(tree)) for tree in work.trees(row)]
        has = "; ".join(filter(None, found)) or "nothing uncommitted or unpushed"
        lines.append(f"{row.name} has {has}." if found else f"{row.name} has no git checkout that tess can read.")
    return work.Answer(lines).result()


def _unsaved(tree: Worktree) -> list[str]:
    paths, base = (
        diff.leftovers(tree.path).paths,
        refs.branches(tree.source).base_or_default(tree.base),
    )
    pull = tracked.of(tree)
    pushed = (tracked.last_push(tree).commit, pull.pushed if pull else "")
    others = [*(base.tips if refs.current(tree.path) != base.name else ()), *filter(None, pushed)]
    commits = refs.count(tree.path, "HEAD", "--remotes", *(each for each in others if refs.commit_of(tree.path, each)))
    return [
        *([f"{count(len(paths), 'uncommitted file')} ({work.some(paths)})"] if paths else ()),
        *([count(commits, "unpushed commit")] if commits else ()),
    ]


def mergeable(asked: Asked) -> Result[Any]:
    pulls, lines = overview.pulls(None), []
    for row in asked.rows:
        own = [each for each in pulls if each.name == row.name]
        lines += [f"{each.label}'s #{each.pull.seen.number} {_merging(each.pull)}{_stale(each)}." for each in own]
        lines += [] if own else [f"{row.name} has no pull request."]
        left = [each for tree in work.trees(row) for each in _unsaved(tree)] if own else []
        lines += [f"It does not hold {row.name}'s {' and '.join(left)}."] if left else []
    return work.Answer(lines).result()


def _merging(pull: tracked.Tracked) -> str:
    if pull.seen.state == "merged":
        return "is merged already"
    if obstacle := landing.obstacle(pull, pull.seen.head):
        return f"is not ready to merge: it {obstacle.reason}"
    if pull.seen.merge_state == "UNKNOWN":
        return "has no obstacle that tess can see, but GitHub has not said whether it can be merged"
    return "can be merged"


def reviews(asked: Asked) -> Result[Any]:
    names = {row.name for row in asked.rows}
    pulls = [each for each in overview.pulls(None) if each.name in names]
    owners = dict.fromkeys(each.name for each in pulls)
    shown = [dispatch.run(asked.user, Step("pr", {"session": name})) for name in owners]
    counts = [
        f"{each.label}'s #{seen.number} has {count(len(seen.comments), 'open comment')}{_stale(each)}."
        for each in pulls
        if (seen := each.pull.seen).state == "open" and not seen.partial
    ]
    if not pulls:
        lines = [f"{row.name} has no pull request." for row in asked.rows]
        return work.Answer(lines).result()
    screen = [*counts, *(line for each in shown for line in each.screen)]
    spoken = " ".join([*counts, *(each.spoken for each in shown)])
    in_full = "\n".join(each.in_full for each in shown if each.in_full)
    return Result([pull for each in shown for pull in each.data], screen, spoken, in_full=in_full)


def _stale(each: overview.Listed) -> str:
    when = f"{age(time.time() - each.pull.checked)} ago" if each.pull.checked else "when it was opened"
    return f", as it stood {when} ({each.pull.trouble})" if each.pull.trouble else ""
