"""Finishing or undoing what a killed tess left half done."""

from collections.abc import Iterable
from dataclasses import dataclass

import psutil

from ..base.display import Line, done, failed
from ..base.errors import TessError, explain
from ..base.user import User
from .launch import workplace
from .shipping import teardown
from .shipping.ship import command as ship
from .shipping.ship import shipments
from .store import journal
from .store.journal import Entry, Finishers
from .worktrees import locking

FINISHERS: Finishers = {**locking.FINISHERS, **workplace.FINISHERS, **teardown.FINISHERS, "ship": ship.set_aside}


@dataclass(frozen=True)
class Recovered:
    action: str
    outcome: str
    ok: bool = True


def catch_up(user: User) -> None:
    """What every command does first."""
    user.show(*shown(recover(user)))


def recover(user: User) -> list[Recovered]:
    """In the order of their subjects, which puts a feature's files in order before its sessions."""
    outcomes = []
    for subject in journal.pending():
        with journal.claim(subject) as entry:
            if entry:
                outcomes += _attempt(user, entry)
                continue
        if not _alive(journal.peek(subject).get("pid")):
            with journal.hold(subject) as entry:  # a git that it started is still at work, or another tess recovers it
                outcomes += _attempt(user, entry)
    return outcomes


def finish_ships(user: User) -> list[Recovered]:
    """Each only after a yes, since it pushes and may merge."""
    outcomes = []
    for rest in shipments.interrupted():
        try:
            outcomes.append(Recovered("ship", ship.carry_on(user, rest)))
        except (TessError, OSError) as error:
            outcomes.append(Recovered("ship", f"an interrupted ship: {explain(error)}", ok=False))
    return outcomes


def shown(outcomes: Iterable[Recovered]) -> list[Line]:
    return [done("recover", each.outcome) if each.ok else failed(f"recover: {each.outcome}") for each in outcomes]


def _attempt(user: User, entry: Entry) -> list[Recovered]:
    facts = entry.read()
    try:
        outcome = entry.finish(user, FINISHERS)
        return [Recovered(facts["action"], outcome)] if outcome else []
    except (TessError, OSError) as error:
        return [Recovered(facts["action"], f"an interrupted {facts['action']}: {explain(error)}", ok=False)]


def _alive(pid: int | None) -> bool:
    try:
        return pid is None or psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
