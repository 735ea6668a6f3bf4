"""One call by a client: checked, then run or put to the user, and given a receipt."""

import os
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ....base.display import Line, Span, columns, failed
from ....base.errors import TessError, explain
from ....base.text import count
from ....base.user import Nobody
from ....sessions.fleet import snapshot
from ....sessions.reserved import ALL
from ....sessions.rights import allowances, callers, receipts
from ....sessions.rights.callers import Caller
from ....sessions.rights.identities import Identity
from ....sessions.rights.receipts import Receipt
from ....sessions.store import records
from ....sessions.store.records import Record
from ... import table
from ...plan.yes import Given, Yes
from ...policy import wording
from ...table import Risk, Trait
from ...table.result import Result
from ...table.step import Step, only_reads, target
from .. import local
from . import limits, offer, requests

PENDING = 5  # the exit status of a call that waits for the user
WAIT_SECONDS, MAX_WAIT_SECONDS = 50, 600


class Unattended(Nobody):
    """What it is shown goes into the reply."""

    def __init__(self) -> None:
        self.shown: list[Line] = []

    def show(self, *lines: Line) -> None:
        self.shown += lines

    def stream(self, text: str) -> None:
        self.shown.append(text)


def run(caller: Caller, step: Step) -> Result[Any]:
    """Raises only for a call that leaves no receipt: a reading one, or one without a client."""
    identity = caller.identity()
    if identity is None:
        return _unbound(caller, step)
    if only_reads(step):
        return _read(caller, identity, _own(identity, step))
    action = wording.action(step)
    try:
        step = _own(identity, step)
        sessions = limits.sessions_of(identity, step)
        if limits.needs_yes(identity, step, sessions):
            return _pending(requests.ask(identity, step, sessions))
    except TessError as error:
        return _failure(error, receipts.add(identity.name, action, "refused", str(error)))
    return _change(identity, step, sessions, receipts.add(identity.name, wording.action(step), "running"))


def from_shell(caller: Caller, step: Step) -> Result[Any]:
    """A command typed inside a client's session. It runs where the session does, and `--yes` answers nothing."""
    if caller.session and caller.digest:
        os.chdir(caller.session.dir)
    result = run(caller, step)
    return (
        result._replace(screen=[*result.screen, Span(f"receipt {result.receipt.id}", "dim")])
        if result.receipt
        else result
    )


def _own(identity: Identity, step: Step) -> Step:
    """The step as this client's, if it is one that a client may ask for."""
    verb = table.verbs()[step.verb]
    if step.verb not in offer.verbs():
        raise TessError(f"only the user can run {verb.command}, and this runs with the rights of {identity.name}")
    if step.host:
        raise TessError(f"{identity.name} has no rights on other machines; leave out --host")
    slots = {name: value for name, value in step.slots.items() if (name, value) != (offer.CLIENT_SLOT, identity.name)}
    if barred := next((verb.slots[name] for name in slots if name not in offer.slots(verb)), None):
        raise TessError(f"only the user can give {verb.command} its {barred.flag or barred.label}")
    if offer.CLIENT_SLOT in verb.slots:
        slots[offer.CLIENT_SLOT] = identity.name
    if verb.wait_slot:
        slots[verb.wait_slot] = min(slots.get(verb.wait_slot, WAIT_SECONDS), MAX_WAIT_SECONDS)
    step = step._replace(slots=slots)
    return limits.spawning(identity, step) if verb.has(Trait.STARTS) else step


def _unbound(caller: Caller, step: Step) -> Result[Any]:
    if step != Step(offer.LISTING, {}):
        who = f"{caller.session.name}, which a client started," if caller.session else "a client without a token"
        raise TessError(f"{who} can list the sessions with {offer.LISTING}, and do nothing else")
    rows = [row for row in snapshot.take() if not row.is_request]
    listing = [{"name": row.name, "agent": row.agent, "state": row.state} for row in rows]
    return Result(listing, columns(tuple(entry.values()) for entry in listing), f"{count(len(rows), 'session')}.")


def _read(caller: Caller, identity: Identity, step: Step) -> Result[Any]:
    limits.sessions_of(identity, step)
    seen = callers.reach(identity)
    rehearsed = table.verbs()[step.verb].rehearses(step.slots)  # a dry run has to know of all that is in its way
    with records.only(seen) if not rehearsed or target(step) == ALL else nullcontext():
        result = _handle(step)
    if table.verbs()[step.verb].wait_slot:  # rights may have ended while it waited
        caller.identity()
        if seen.keys() - callers.reach(identity).keys() and target(step) in (None, ALL):
            raise TessError(f"{identity.name}'s sessions changed while it waited; ask again")
        limits.sessions_of(identity, step)
    return result


def _change(identity: Identity, step: Step, sessions: list[Record], receipt: Receipt) -> Result[Any]:
    within: AbstractContextManager[None] = nullcontext()
    if table.verbs()[step.verb].has(Trait.STARTS):
        within = allowances.giving(identity, step.slots.get("budget"), step.slots["name"])
    elif target(step) == ALL:
        own = table.verbs()[step.verb].risk is Risk.APPROVAL  # on a lease, that is the user's to give
        within = records.only([record.id for record in sessions if record.owner == identity.name or not own])
    try:
        with within:
            result = _handle(step)
    except Exception as error:
        failure = explain(error)
        return _failure(failure, receipts.move(receipt, "failed", str(failure)))
    return result._replace(receipt=receipts.move(receipt, "failed" if result.code == 1 else "done", result.spoken))


def _handle(step: Step) -> Result[Any]:
    client = Unattended()
    result = local.run(client, step, Yes(step, Given.BY_ORDER), recover=False)  # recovery is the user's to run
    return result._replace(screen=[*client.shown, *result.screen])


def _pending(receipt: Receipt) -> Result[Any]:
    said = f"Nothing was done yet: {receipt.action} waits for the user's yes, as {receipt.name}."
    return Result({"pending": receipt.id}, [said], said, PENDING, receipt=receipt)


def _failure(error: TessError, receipt: Receipt | None) -> Result[Any]:
    return Result(None, [failed(str(error))], str(error), error.code, receipt=receipt)
