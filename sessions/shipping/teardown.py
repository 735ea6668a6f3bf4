"""`done` and `rm`: ending sessions, and removing the feature once none is left in it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ...base.errors import TessError, explain
from ...base.polling import ticks
from ...base.text import listed
from ...base.user import User
from ..store import journal, records
from ..store.journal import Entry, Facts, Finishers
from ..worktrees import changes, feature, locking, project_hooks
from ..worktrees import feature as features
from ..worktrees.kept_work import archive, unmerged
from .target import Target

TURN_SECONDS = 20


@dataclass(frozen=True)
class Teardown:
    name: str
    stopped: list[str]
    removed: str
    """The folder; empty when it stays."""
    holds: list[str]
    """What it has that its base does not, all of which is kept."""
    staying: list[str]
    """The sessions that still work there."""
    kept: str = ""


@contextmanager
def finishing(user: User, what: Target) -> Iterator[Entry]:
    """The sole right to ship, merge or tear down a target. The service has it now and then, so it is waited for."""
    for _ in ticks(TURN_SECONDS):
        with journal.claim(what.subject) as entry:
            if entry:
                entry.settle(user, FINISHERS)
                try:
                    yield entry
                finally:
                    entry.clear()
                return
    raise TessError(f"another tess is shipping, merging, removing or reopening {what.name}; try again soon")


@contextmanager
def kept_off(user: User, subject: str) -> Iterator[None]:
    """Wait for the teardown of a target to end, and let no other begin. Shipping may go on."""
    for _ in ticks(math.inf):
        with journal.claim(subject) as entry:
            if entry and entry.read().get("action") == "done":
                entry.settle(user, FINISHERS)
            if entry or journal.peek(subject).get("action", "done") != "done":
                yield
                return


def plan(what: Target) -> Teardown:
    staying = _staying(what)
    goes = bool(what.feature.name) and not staying
    holds = unmerged.of(what.feature) if goes else []
    names = [record.name for record in what.sessions]
    return Teardown(what.name, names, str(what.feature.folder) if goes else "", holds, staying)


def steps(planned: Teardown) -> str:
    parts = [f"stop {listed(planned.stopped)}"] if planned.stopped else []
    parts += [f"remove {planned.removed}"] if planned.removed else []
    kept = f", keeping {listed(planned.holds)} for tess reopen" if planned.holds else ""
    return listed(parts) + kept


def run(user: User, entry: Entry, what: Target) -> Teardown:
    """Every before-hook has its say before anything ends."""
    feature = what.feature
    for project in {feature.project, *(tree.source for tree in feature.worktrees)}:
        project_hooks.settle_trust(user, project)
    for each in _one_by_one(what):
        project_hooks.run(user, "before_session_close", feature.project, **each.hook_values())
    if feature.name and not _staying(what):
        for tree in feature.worktrees:
            project_hooks.run(user, "before_worktree_remove", tree.source, **what.hook_values(tree))
    entry.write("done", name=what.name, feature=feature.name, sessions=[record.id for record in what.sessions])
    return finish(user, what)


def finish(user: User, what: Target) -> Teardown:
    if what.sessions:
        from ..launch import stop

        stop.close(list(what.sessions))
    outcome = Teardown(what.name, [record.name for record in what.sessions], "", [], [])
    for each in _one_by_one(what):
        project_hooks.run(user, "after_session_close", what.feature.project, **each.hook_values())
    for folder in {record.dir for record in what.sessions} - {record.dir for record in records.open_sessions()}:
        changes.forget(folder)
    if not what.feature.name:
        return outcome
    with locking.exclusive(user, what.feature.name) as entry:
        feature = features.stored(what.feature.name)
        if not feature or (staying := _staying(replace(what, sessions=()))):
            return replace(outcome, staying=staying if feature else [])
        try:
            holds = unmerged.of(feature, at_once=True)
            kept = archive.put_away(entry, feature, holds, [record.id for record in what.sessions])
        except (TessError, OSError) as error:
            step = f"nothing is lost, and tess reopen {what.name} brings it back"
            raise TessError(f"{what.name} is closed but not fully removed: {explain(error)}; {step}") from error
    for tree in feature.worktrees:
        project_hooks.run(user, "after_worktree_remove", tree.source, **what.hook_values(tree))
    return replace(outcome, removed=str(kept.folder), holds=list(kept.holds), kept=str(kept.attic))


def _staying(what: Target) -> list[str]:
    if not what.feature.name:
        return []
    there = [record.name for record in feature.occupants(what.feature)]
    arriving = [str(facts["session"]) for facts in locking.starting(what.feature.name)]
    return sorted({*there, *arriving} - {record.name for record in what.sessions})


def _one_by_one(what: Target) -> list[Target]:
    return [Target(record.name, (record,), what.feature) for record in what.sessions]


def _finish_done(user: User, entry: Entry, facts: Facts) -> str:
    sessions = tuple(filter(None, map(records.by_id, facts["sessions"])))
    place = features.stored(facts["feature"]) or features.in_place(Path(sessions[0].dir if sessions else "/"))
    try:
        finish(user, Target(facts["name"], sessions, place))
    finally:
        entry.clear()  # if it fails, the feature is whole and the user can try again
    return f"finished tearing down {facts['name']}"


def _left_to_the_user(_user: User, _entry: Entry, facts: Facts) -> str:
    return (
        f"the {facts['action']} of {facts['name']} was interrupted; tess {facts['action']} {facts['name']} carries on"
    )


FINISHERS: Finishers = {"done": _finish_done, "ship": _left_to_the_user, "merge": _left_to_the_user}
