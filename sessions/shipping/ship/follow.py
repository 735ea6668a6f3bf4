"""The service's part of a `ship`: merging once the checks pass and, with --follow, having the agent mend what fails."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ....base.errors import TessError, explain
from ....base.text import count, shorten
from ....base.user import Nobody, answered
from ... import store
from ...fleet import snapshot
from ...guards import budgets
from ...panes import delivery, typist
from ...pull_requests import polling, tracked
from ...pull_requests.tracked import Tracked
from ...state import Need, State
from ...store import journal, queue, records
from ...store.journal import Entry
from ...system.git import refs
from ...testing import run
from ...worktrees import feature as features
from ...worktrees import outlook
from .. import commit_text, feedback, sync, target, teardown, worker
from ..catch_up import Conflict
from ..feedback import Note
from ..target import Target
from . import landing, shipments, steps
from .shipments import MAX_ROUNDS, Rest

FRESH_SECONDS = 5


class Away(Nobody):
    """A User who said yes to the whole loop, and has left. That yes covers committing the agent's fixes."""

    def confirm(self, question: str, flag: str = "--yes") -> bool:
        answer = answered(flag, frozenset({"--yes"}))
        return super().confirm(question) if answer is None else answer


def advance(path: str) -> None:
    """The job. Each step is stored once it is taken, and can be taken twice."""
    if not (rest := shipments.at(Path(path))) or rest.stage not in ("github", "agent"):
        return
    pulls = [pull for each in rest.commits if (pull := tracked.at(Path(each)))]
    if rest.stage == "github" and any(abs(time.time() - pull.checked) > FRESH_SECONDS for pull in pulls):
        try:
            pulls = polling.refresh(pulls)
        except TessError:  # offline; it is due again when GitHub has answered
            shipments.update(rest, looked=max(pull.checked for pull in pulls))
            return
    try:
        what = target_of(rest)
        with journal.claim(what.subject) as entry:
            if entry and not entry.read() and shipments.at(rest.path) == rest:
                _after_agent(what, rest) if rest.stage == "agent" else _after_github(entry, what, rest, pulls)
    except sqlite3.Error:
        raise  # the service tries again
    except Exception as error:
        for pull in pulls:
            with suppress(TessError):
                landing.disarm(pull)
        shipments.update(rest, stage="stopped", note=shorten(str(explain(error)), 400))


def target_of(rest: Rest) -> Target:
    if rest.session and (record := records.by_id(rest.session)) and not record.closed:
        return target.named(record.name)
    if not rest.session and (feature := features.holding(rest.path)):
        return target.whole(feature)
    raise TessError("its session was closed")


def waiting(rest: Rest, reason: str) -> Rest:
    then = "will merge" if rest.wishes.merge else "following"
    return rest._replace(stage="github", note=f"{then}: it {reason}")


def has_feedback(pulls: Sequence[Tracked]) -> bool:
    summaries = (pull.summary for pull in pulls if pull.seen.state == "open")
    return any(each.conflict or each.checks == "failed" or each.comments for each in summaries)


def note_of(trouble: Conflict | run.Failed) -> Note:
    if isinstance(trouble, Conflict):
        return feedback.of_conflict(trouble)
    return feedback.of_tests(trouble.tree, trouble.outcome, trouble.log)


def hand_over(what: Target, rest: Rest, notes: Sequence[Note]) -> Rest:
    """Begin a round. The message and the round are stored as one, so that it is neither lost nor sent twice."""
    about, agent = feedback.about(notes), worker.of(what)
    if rest.rounds >= MAX_ROUNDS:
        raise TessError(f"{count(rest.rounds, 'round')} were not enough; tess forward {what.name} sends it {about}")
    if agent is None or snapshot.row_of(agent).state is State.DIED:
        raise TessError(f"its agent is not running, so it cannot be given {about}")
    if spent := budgets.over_budget(agent):
        raise TessError(f"{agent.name} is {spent}")
    files, rounds = files_of(what), rest.rounds + 1
    note = f"round {rounds} of {MAX_ROUNDS}: {agent.name} has {about}"
    with store.transaction():
        number = queue.add(agent, typist.as_text(feedback.message(notes))).id
        feedback.mark_sent(notes)
        rest = shipments.save(
            rest._replace(
                stage="agent",
                note=note,
                rounds=rounds,
                agent=agent.id,
                message=number,
                turns=records.fresh(agent).reported.turns,
                files=files,
            )
        )
    delivery.send_later(agent)
    return rest


def _after_github(entry: Entry, what: Target, rest: Rest, pulls: list[Tracked]) -> None:
    if len(pulls) < len(rest.commits):
        raise TessError("its pull request is no longer known")
    rest = rest._replace(looked=max(pull.checked for pull in pulls))
    live = [pull for pull in pulls if pull.seen.state != "merged"]
    if closed := next((pull for pull in live if pull.seen.state == "closed"), None):
        raise TessError(f"{closed.seen.url} was closed")
    current = all(pull.seen.head == rest.commits[str(pull.path)] for pull in live)
    behind = rest.wishes.merge and any(map(landing.is_behind, live))
    reason = "waits for checks and reviews" if live else ""
    if rest.wishes.follow and has_feedback(live) and not _just_pushed(live, current):
        if not any(pull.seen.checks_that("pending") for pull in live):  # one round takes all that is wrong
            _begin_round(what, rest, live)
            return
    elif behind and current and not any(not found.passing for _, found in landing.obstacles(live, rest.commits)):
        if rest.updates >= MAX_ROUNDS:
            raise TessError(f"{live[0].seen.base} keeps moving on, and the pull request has to be up to date with it")
        _require_only_shipped_work(what, rest)
        _ship_again(what, rest._replace(updates=rest.updates + 1))
        return
    elif rest.wishes.merge and live:
        reason = _merge(what, rest, live)
    if reason:
        shipments.save(waiting(rest, reason))
    else:
        _conclude(entry, what, rest, pulls)


def _merge(what: Target, rest: Rest, live: list[Tracked]) -> str:
    """With --follow, a reviewer who has been answered is waited for."""
    stuck = landing.obstacles(live, rest.commits)
    if rest.wishes.follow and rest.rounds and stuck and all(found.passing or found.objection for _, found in stuck):
        return stuck[0][1].reason
    return landing.attempt(Away(), what, live, rest.commits, may_arm=not rest.wishes.follow)


def _just_pushed(pulls: list[Tracked], current: bool) -> bool:
    """GitHub may still show the failure of the commit before."""
    return not current and any(abs(time.time() - pull.pushed_at) < landing.STARTING_SECONDS for pull in pulls)


def _begin_round(what: Target, rest: Rest, pulls: list[Tracked]) -> None:
    _require_only_shipped_work(what, rest)
    conflicts = sync.conflicts(Away(), what) if any(pull.seen.conflict for pull in pulls) else []
    notes = [*map(feedback.of_conflict, conflicts)]
    notes += [note for pull in pulls for note in (*feedback.of_checks(pull), *feedback.of_reviews(pull))]
    if not notes:
        raise TessError(f"GitHub sees a conflict that git does not; run tess sync {what.name}, then ship again")
    hand_over(what, rest, notes)


def _after_agent(what: Target, rest: Rest) -> None:
    agent = records.by_id(rest.agent)
    if agent is None or agent.closed or snapshot.row_of(agent).state is State.DIED:
        raise TessError("its agent stopped before it had finished")
    if worker.busy(what, 1):
        return
    query = "SELECT id, stage, reason FROM messages WHERE session = ? ORDER BY id DESC LIMIT 1"
    last, stage, reason = store.db().execute(query, (agent.id,)).fetchone() or (rest.message, "withdrawn", "")
    if last != rest.message or records.fresh(agent).reported.turns > rest.turns + 1:
        raise TessError(f"{agent.name} has been told something else since, which you may not want shipped")
    if stage != "delivered":
        raise TessError(f"{agent.name} did not get the message: {reason or stage}")
    row = snapshot.row_of(agent)
    if row.needs is Need.CUT_OFF or row.ended in ("asked", "stopped", "interrupted"):
        raise TessError(f"{agent.name} has not finished: {row.detail or row.ended}")
    if files_of(what) == rest.files:
        raise TessError(f"{agent.name} changed nothing; tess report {agent.name} shows what it said")
    _ship_again(what, rest)


def _ship_again(what: Target, rest: Rest) -> None:
    user = Away()
    again = rest.wishes._replace(reviewers=(), title="", draft=False, ready=False) if rest.commits else rest.wishes
    again = again._replace(message=commit_text.later_message(again.message))
    try:
        parcels = steps.send(user, what, steps.routes(user, what, again, fetch=True), again, rest.tests)
    except (Conflict, run.Failed) as trouble:
        if not rest.wishes.follow:
            raise
        hand_over(what, rest, [note_of(trouble)])
        return
    commits = {**rest.commits, **{str(tree.path): each.commit for tree, each in parcels.items() if each.url}}
    if not commits:
        raise TessError("its work is merged already")
    shipments.save(
        waiting(rest._replace(commits=commits, files=files_of(what), looked=0), "waits for checks and reviews")
    )


def _conclude(entry: Entry, what: Target, rest: Rest, pulls: list[Tracked]) -> None:
    user = Away()
    if rest.wishes.tear_down and (files_of(what) != rest.files or worker.busy(what, 1)):
        _require_only_shipped_work(what, rest, "it is merged, but not torn down: ")
    shipments.drop(rest.path)
    for pull in pulls if rest.wishes.merge else ():
        landing.after(user, what, pull)
    if rest.wishes.tear_down:
        try:
            teardown.run(user, entry, what)
        except TessError as error:
            shipments.save(rest._replace(stage="stopped", note=f"it is merged, but not torn down: {error}"))
        finally:
            entry.clear()


def _require_only_shipped_work(what: Target, rest: Rest, lead: str = "") -> None:
    """The user's yes was for what was shipped, and for fixes to that."""
    if worker.busy(what, 1):
        raise TessError(f"{lead}its agent is at work on something else")
    for tree in what.worktrees():
        commit = rest.commits.get(str(tree.path))
        shipped = (
            outlook.state(tree).startswith(refs.tree_of(tree.path, commit)) if commit else not steps.has_work(tree)
        )
        if not shipped:
            raise TessError(f"{lead}{what.label(tree)} has newer work, which you have not shipped")


def files_of(what: Target) -> dict[str, str]:
    return {str(tree.path): f"{refs.commit_of(tree.path, 'HEAD')} {outlook.state(tree)}" for tree in what.worktrees()}
