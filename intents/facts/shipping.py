"""Exact answers about the way from a worktree to a merge: tests, checks, obstacles and what a teardown would cost."""

from typing import Any

from ...base.offer import Offer
from ...base.text import listed, printable, shorten
from ...base.words import split_runs
from ...sessions.pull_requests import tracked
from ...sessions.row import Row
from ...sessions.shipping import feedback, overview, target
from ...sessions.shipping import teardown as tearing_down
from ...sessions.shipping.ship import landing
from ...sessions.state import State
from ...sessions.testing import results
from ...sessions.worktrees import outlook
from ..table.result import Result
from . import changes
from .asked import Asked, ago, of_each, some, told

LOG_LINES = 20


def tests(asked: Asked) -> Result[Any]:
    lines, logs, said = [], [], []
    for row in asked.rows:
        runs = _runs(row)
        lines += [f"{row.name}'s tests: {outcome.summary}." for outcome, _ in runs] or [_untested(row)]
        said += [outcome.spoken(row.name, log) for outcome, log in runs] or [_untested(row)]
        logs += [line for outcome, log in runs if not asked.rows[1:] and log for line in _log(outcome.command, log)]
        if row.pr and row.pr.is_open and row.pr.checks:
            which = f" ({some(row.pr.failed)})" * bool(row.pr.failed)
            lines.append(f"{row.name}'s checks on #{row.pr.number}, as last seen: {row.pr.checks}{which}.")
            said.append(lines[-1])
    untested = not asked.rows[1:] and not _runs(asked.rows[0])
    offer = Offer("Run its tests?", "test", {"session": asked.rows[0].name}) if untested else None
    return told(lines, logs, said)._replace(offer=offer)


def _runs(row: Row) -> list[tuple[results.Outcome, str]]:
    return [run for tree in changes.trees(row) if (run := results.find(tree.path, outlook.state(tree)))]


def _untested(row: Row) -> str:
    earlier = [run for tree in changes.trees(row) if (run := results.latest(tree.path))]
    before = "".join(f" Before its files changed, {ago(ran)}: {outcome.summary}." for outcome, ran in earlier)
    return f'{row.name} is untested as it stands; say "test {row.name}".{before}'


def failures(asked: Asked) -> Result[Any]:
    """With their logs. Of a check that is named, the verdict is given whatever it is."""
    names = {row.name for row in asked.rows}
    pulls = [each for each in overview.pulls(None) if each.name in names and each.pull.seen.state == "open"]
    wanted = "".join(split_runs(asked.subject))
    every = [(each, check) for each in pulls for check in each.pull.seen.checks]
    named = [(each, check) for each, check in every if wanted and wanted in "".join(split_runs(check.name))]
    lines, said, logs = [], [], []
    runs = [] if named else [(row, run) for row in asked.rows for run in _runs(row)]
    for row, (outcome, log) in runs:
        if outcome.problem:
            lines.append(f"{row.name}'s tests: {outcome.summary}.")
            said.append(outcome.spoken(row.name, log))
            logs += _log(f"{row.name}: {outcome.command}", log)
    for at, (each, check) in enumerate(named or [pair for pair in every if pair[1].verdict == "failed"]):
        verdict = "is pending" if check.verdict == "pending" else check.verdict
        where = f"{each.label}'s #{each.pull.seen.number}{_stale(each)}"
        lines.append(f"The check {shorten(check.name, 60)} {verdict} on {where}.")
        said.append(lines[-1])
        if check.verdict == "failed" and at < feedback.MOST_LOGS:
            logs += _log(*feedback.log_of(each.pull, check).split("\n", 1))
    if not lines:
        none, known = f"tess knows of no failing test or check of {listed(sorted(names), 'or')}.", tests(asked)
        return told([none, *known.data])._replace(offer=known.offer)
    return told(lines, logs, said)


def _log(heading: str, log: str) -> list[str]:
    return [shorten(heading, 300), *(f"  {line}" for line in printable(log).splitlines()[-LOG_LINES:])]


def ready(asked: Asked) -> Result[Any]:
    found = {row.name: _readiness(row) for row in asked.rows}
    lines = [sentence for is_ready, sentence in found.values() if is_ready or asked.named]
    return told(lines or ["Nothing is ready for review: no idle session has changes that need nothing more."])


def _readiness(row: Row) -> tuple[bool, str]:
    if row.state is not State.IDLE:
        why = "it is not running" if row.state is State.DIED else f"it is {row.state}"
    elif need := (stands := changes.standing_of(row)).need or row.needs:
        why = f'it is marked "{need}"'
    elif stands.merged or not (paths := [path for _, path in changes.paths_of(row)]):
        why = "it is merged already" if stands.merged else "it has changed nothing"
    else:
        tested = f"tests {stands.tests}" if stands.tests else "not tested"
        pull = f"{stands.pr.words} {stands.pr.url}" if stands.pr else "no pull request"
        return True, f"{row.name} is ready: {some(paths)}; {tested}; {pull}."
    return False, f"{row.name} is not ready for review: {why}."


def mergeable(asked: Asked) -> Result[Any]:
    pulls, lines = overview.pulls(None), []
    for row in asked.rows:
        own = [each for each in pulls if each.name == row.name]
        lines += [f"{each.label}'s #{each.pull.seen.number} {_merging(each.pull)}{_stale(each)}." for each in own]
        lines += [] if own else [f"{row.name} has no pull request.", *_locally(row) * (not asked.rows[1:])]
        left = [each for tree in changes.trees(row) for each in changes.unsaved_in(tree)] if own else []
        lines += [f"It does not hold {row.name}'s {' and '.join(left)}."] if left else []
    return told(lines)


def _locally(row: Row) -> list[str]:
    conflict = changes.standing_of(row).conflict
    return [f"It conflicts {conflict}." if conflict else _readiness(row)[1]]


def _merging(pull: tracked.Tracked) -> str:
    if pull.seen.state == "merged":
        return "is merged already"
    if obstacle := landing.obstacle(pull, pull.seen.head):
        return f"is not ready to merge: it {obstacle.reason}"
    if pull.seen.merge_state == "UNKNOWN":
        return "has no obstacle that tess can see, but GitHub has not said whether it can be merged"
    return "can be merged"


def _stale(each: overview.Listed) -> str:
    when = ago(each.pull.checked) if each.pull.checked else "when it was opened"
    return f", as it stood {when} ({each.pull.trouble})" if each.pull.trouble else ""


@of_each
def teardown(row: Row) -> str:
    planned = tearing_down.plan(target.named(row.name))
    busy = f" It is {row.state}, so its turn would be cut off." * (row.state in (State.WORKING, State.BLOCKED))
    if not planned.removed:
        why = f"for {listed(planned.staying)}" if planned.staying else "since it is your own"
        return f"Tearing down {row.name} only stops it: its folder stays, {why}.{busy}"
    if planned.holds:
        return f"{row.name} has {listed(planned.holds)}, which a teardown would keep for tess reopen.{busy}"
    return f"{row.name} has nothing unmerged, so a teardown loses no work.{busy}"
