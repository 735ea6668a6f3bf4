"""One `ship`, for as long as the user waits. What takes longer is left to the service."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

from ....base.display import Span
from ....base.errors import SetbackError, TessError, UsageError
from ....base.offer import Offer
from ....base.polling import ticks
from ....base.text import listed
from ....base.user import User
from ...pull_requests import polling, tracked
from ...pull_requests.tracked import Tracked
from ...store.journal import Entry, Facts
from ...system import service
from ...system.github import writing
from ...testing import run
from ...worktrees import diff, project_hooks
from ...worktrees.feature import Worktree
from .. import committing, feedback, target, teardown, worker
from ..catch_up import Conflict
from ..route import Route
from ..target import Target
from ..teardown import Teardown
from . import follow, landing, shipments, steps
from .shipments import Parcel, Rest, Wishes

MAX_TITLE_CHARACTERS = 256


@dataclass(frozen=True)
class Shipment:
    name: str
    repos: list[Parcel]
    torn_down: Teardown | None = None
    waiting: str = ""
    """What the service waits for, if it carries on."""


def plan(user: User, what: Target, wishes: Wishes) -> Shipment:
    _check(what, wishes)
    return Shipment(what.name, [steps.planned(what, each) for each in steps.routes(user, what, wishes, fetch=False)])


def ship(user: User, what: Target, wishes: Wishes) -> Shipment:
    with teardown.finishing(user, what) as entry:
        _check(what, wishes)
        routes = steps.routes(user, what, wishes, fetch=True)
        for tree in what.worktrees() if wishes.merge or wishes.tear_down else ():
            project_hooks.settle_trust(user, tree.source)
        named = next((record.id for record in what.sessions if record.name == what.name), "")
        tests = {str(each.tree.path): what.suite(each.tree).command for each in routes}
        rest = Rest(what.worktrees()[0].path, "github", "", wishes, named, tests=tests)
        entry.write("ship", name=what.name, **wishes._asdict())
        shipments.drop(rest.path)  # this ship takes the place of an earlier one
        for each in routes:
            if each.open_pull and not (wishes.merge and each.open_pull.seen.head == each.head):
                landing.disarm(each.open_pull)
        offered = _leftovers(routes) if wishes.follow else set()
        try:
            parcels = steps.send(user, what, routes, wishes, tests)
        except (Conflict, run.Failed) as trouble:
            if offered and (declined := sorted(path for _, path in offered & _leftovers(routes))):
                why = f"--follow would commit {committing.named(declined)} along with the agent's fixes"
                raise TessError(f"{trouble}, and {why}; move that away or ignore it, then ship again") from None
            return _stuck(user, what, rest, trouble)
        return _finish(user, entry, what, rest, parcels)


def has_work(what: Target) -> bool:
    """Whether `ship all` takes it. A session in the user's own folder is shipped only by name."""
    return bool(what.feature.name) and any(map(steps.has_work, what.worktrees()))


def set_aside(_user: User, _entry: Entry, facts: Facts) -> str:
    """For a ship that a killed tess left. Nothing leaves the machine on the way to another command."""
    name = facts["name"]
    wishes = Wishes(**{key: facts[key] for key in Wishes._fields if key in facts})
    try:
        what = target.named(name)
        named = next((record.id for record in what.sessions if record.name == name), "")
        shipments.save(Rest(what.worktrees()[0].path, "interrupted", "", wishes, named))
    except TessError as error:
        return f"shipping {name} was interrupted, and {error}"
    return f"shipping {name} was interrupted; tess recover or tess ship {name} carries on"


def carry_on(user: User, rest: Rest) -> str:
    """Ask about a ship that was set aside, and finish it or forget it."""
    try:
        what = follow.target_of(rest)
    except TessError as error:
        shipments.drop(rest.path)
        return f"the ship of {rest.path} was not finished: {error}"
    plan(user, what, rest.wishes)
    if not user.confirm(f"Finish shipping {what.name} ({listed(rest.wishes.steps)})?"):
        shipments.drop(rest.path)
        return f"left {what.name} as it is"
    waiting = ship(user, what, rest.wishes).waiting
    return f"shipped {what.name}; {waiting}" if waiting else f"finished shipping {what.name}"


def _check(what: Target, wishes: Wishes) -> None:
    if clash := wishes.draft and ("--ready" if wishes.ready else "--merge" if wishes.merge else ""):
        raise UsageError(f"--draft and {clash} contradict each other; pass one of them")
    if len(wishes.title) > MAX_TITLE_CHARACTERS or not wishes.title.isprintable():
        raise UsageError(f"--title takes one line of up to {MAX_TITLE_CHARACTERS} characters")
    writing.check_reviewers(wishes.reviewers)
    if wishes.follow and not worker.of(what):
        raise TessError(f"{what.name} has no agent that --follow could hand a failure to; ship without it")
    worker.require_rest(what)


def _leftovers(routes: list[Route]) -> set[tuple[Path, str]]:
    folders = (each.tree.path for each in routes)
    return {(folder, path) for folder in folders for path in diff.leftovers(folder).paths}


def _stuck(user: User, what: Target, rest: Rest, trouble: Conflict | run.Failed) -> Shipment:
    """Nothing was pushed."""
    if rest.wishes.follow:
        user.show(Span(str(trouble), "warn"))
        rest = follow.hand_over(what, rest, [follow.note_of(trouble)])
        service.wake(shipments.JOB, str(rest.path))
        return Shipment(what.name, [], waiting=rest.note)
    if isinstance(trouble, run.Failed):
        step = (
            f"tess forward {what.name} tests sends that to its agent" if worker.of(what) else "fix them, and ship again"
        )
        offer = Offer("Send it the failures?", "forward", {"session": what.name, "what": "tests"})
        spoken = f"Nothing was shipped. {trouble.outcome.spoken(trouble.label, trouble.log)}"
        raise SetbackError(f"{trouble}; {step}", spoken, what.name, offer if worker.of(what) else None) from None
    if not worker.of(what):
        raise TessError(f"{trouble}; run git merge {trouble.revision} in {trouble.tree.path}, then ship again")
    try:
        agent = feedback.send(what, [feedback.of_conflict(trouble)]).session
    except TessError as error:
        raise TessError(f"{trouble}, and {error}") from None
    raise TessError(f"{trouble}, so nothing was pushed; {agent} was asked to resolve that. Ship again when it has")


def _finish(user: User, entry: Entry, what: Target, rest: Rest, parcels: dict[Worktree, Parcel]) -> Shipment:
    wishes = rest.wishes
    rest = rest._replace(
        commits={str(tree.path): parcel.commit for tree, parcel in parcels.items() if not parcel.merged}
    )
    waiting = "waits for checks and reviews" if wishes.follow and rest.commits else ""
    if wishes.merge and rest.commits:
        waiting = _merge(user, what, rest)
        parcels = {tree: replace(parcel, merged=parcel.merged or not waiting) for tree, parcel in parcels.items()}
    if waiting:
        rest = shipments.save(follow.waiting(rest._replace(files=follow.files_of(what)), waiting))
        service.wake(shipments.JOB, str(rest.path))
        return Shipment(what.name, list(parcels.values()), waiting=rest.note)
    return Shipment(what.name, list(parcels.values()), teardown.run(user, entry, what) if wishes.tear_down else None)


def _merge(user: User, what: Target, rest: Rest) -> str:
    """What it waits for; nothing once it is merged. With --follow, an obstacle is for the agent to clear."""
    pulls = _settled(user, rest)
    if rest.wishes.follow and follow.has_feedback(pulls):
        return "waits for the agent's fixes"
    if not (waiting := landing.attempt(user, what, pulls, rest.commits, may_arm=not rest.wishes.follow)):
        for pull in pulls:
            landing.after(user, what, pull)
    return waiting


def _settled(user: User, rest: Rest) -> list[Tracked]:
    """Right after a push, GitHub shows no check yet, and would merge."""
    pulls = [pull for path in rest.commits if (pull := tracked.at(Path(path)))]
    for spent in ticks(landing.STARTING_SECONDS + 1):
        pulls = polling.refresh(pulls)
        stuck = landing.obstacles(pulls, rest.commits)
        if not (stuck and stuck[0][1].brief):
            break
        if spent < 1:
            user.show(Span(f"{stuck[0][0].seen.url} {stuck[0][1].reason}", "dim"))
        time.sleep(min(1 + spent / 4, 5))
    return pulls
