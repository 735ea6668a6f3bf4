"""Calls that wait for the user. Their yes runs that exact call, once, and only while its sessions stand as they did."""

import hashlib
import json
from contextlib import suppress
from typing import Any, NoReturn

from ....base.display import done
from ....base.errors import TessError, explain
from ....base.text import shorten
from ....base.user import User
from ....sessions.panes import observe
from ....sessions.rights import callers, identities, leases, origins, receipts
from ....sessions.rights.identities import Identity
from ....sessions.rights.receipts import Receipt, Stage
from ....sessions.state import NOT_BLOCKED
from ....sessions.store import records
from ....sessions.store.records import Record
from ....sessions.teams import lead
from ... import table
from ...plan.yes import Given, Yes
from ...policy import wording
from ...table import Trait
from ...table.result import Result
from ...table.step import Step, target
from .. import local
from . import limits


def ask(identity: Identity, step: Step, sessions: list[Record]) -> Receipt:
    action = wording.action(step)
    if table.verbs()[step.verb].has(Trait.ANSWERS):
        look = observe.one(records.get(target(step) or ""))
        if not look.dialog or step.slots.get("dialog", look.dialog_id) != look.dialog_id:
            raise TessError(f"{look.record.name} is not blocked at that dialog; it is {look.state}", NOT_BLOCKED)
        step = step._replace(slots={**step.slots, "dialog": look.dialog_id})
        option = wording.option_taken(step, look.dialog.options)
        action += f' "{option}"' * bool(option) + f", which {look.detail}"
    elif table.verbs()[step.verb].has(Trait.LEASES):
        minutes = step.slots.get("minutes", leases.MAX_MINUTES)
        rights = leases.terms(step.slots.get("rights") or leases.USUAL, minutes)
        action = f"lease {sessions[0].name} for {minutes:g} minutes ({', '.join(rights)})"
    if len(action) > receipts.MAX_CHARACTERS:
        raise TessError(f"that is over {receipts.MAX_CHARACTERS:,} characters, too long to put to the user whole")
    call = {"verb": step.verb, "slots": step.slots, "standing": _standing(step, sessions)}
    return receipts.request(identity.name, action, json.dumps(call, sort_keys=True))


def approve(user: User, name: str) -> Result[Any]:
    """With the yes that the policy got for it. It runs here, so that its questions are the user's to answer."""
    callers.require_user("approve a request")
    receipt = _waiting(name)
    if record := origins.asker(receipt):
        return _approve_for_browser(record, receipt)
    call = json.loads(receipt.call)
    identity, step = identities.get(receipt.identity), Step(call["verb"], call["slots"])
    try:
        if _standing(step, limits.sessions_of(identity, step)) != call["standing"]:
            raise TessError(f"{target(step)} has changed since {identity.name} asked")
    except TessError as error:
        _settle(identity, receipt, "lapsed", str(error))
        raise TessError(f"{error}, so {receipt.name} has lapsed and nothing was done") from None
    return _run(user, identity, step, receipts.move(receipt, "running") or _answered_already(receipt))


def deny(name: str, reason: str = "") -> Result[Any]:
    callers.require_user("deny a request")
    receipt = _waiting(name)
    identity = None if origins.asker(receipt) else identities.get(receipt.identity)
    if not _settle(identity, receipt, "denied", "the user said no" + f": {reason}" * bool(reason)):
        _answered_already(receipt)
    line = done(f"deny {receipt.name}", shorten(receipt.action, 100))
    return Result({"receipt": receipt.id, "state": "denied"}, [line], f"Refused {receipt.identity}'s request.")


def _waiting(name: str) -> Receipt:
    if (receipt := receipts.find(receipts.number_in(name) or 0)) is None:
        raise TessError(f"there is no {name}; tess rights lists those that wait")
    if receipt.state != "pending":
        raise TessError(f"{name} is not waiting: it is {receipt.state}; see tess receipts {receipt.id}", NOT_BLOCKED)
    return receipt


def _run(user: User, identity: Identity, step: Step, receipt: Receipt) -> Result[Any]:
    try:
        result = local.run(user, step, Yes(step, Given.BY_REPLY))
    except BaseException as error:
        _settle(
            identity, receipt, "failed", str(explain(error)) if isinstance(error, Exception) else "it was interrupted"
        )
        raise
    _settle(identity, receipt, "failed" if result.code else "done", f"approved by the user: {result.spoken}")
    line = done(f"approve {receipt.name}", shorten(receipt.action, 100))
    return result if result.code else result._replace(screen=[line, *result.screen])


def _approve_for_browser(record: Record, asked: Receipt) -> Result[Any]:
    from ....sessions.browser import requests

    receipt = requests.approve(record, asked) or _answered_already(asked)
    if receipt.state == "lapsed":
        raise TessError(f"{receipt.outcome}, so {receipt.name} has lapsed and nothing was done")
    if receipt.state != "done":
        raise TessError(f"{receipt.name} was approved, but {receipt.outcome or 'its browser gave no answer'}")
    line = done(f"approve {receipt.name}", shorten(receipt.action, 100))
    return Result({"receipt": receipt.id, "state": "done"}, [line], f"Approved {record.name}'s request.")


def _settle(identity: Identity | None, receipt: Receipt, state: Stage, outcome: str) -> bool:
    if not receipts.move(receipt, state, outcome):
        return False
    news = {"request": receipt.id, "action": receipt.action, "state": state, "outcome": outcome}
    with suppress(TessError):  # the receipt has it too
        if identity:  # a browser watches its own requests
            lead.inform(identity, [news])
    return True


def _answered_already(receipt: Receipt) -> NoReturn:
    raise TessError(f"{receipt.name} was just answered elsewhere; tess receipts {receipt.id} shows how", NOT_BLOCKED)


def _standing(step: Step, sessions: list[Record]) -> str:
    """Names the very sessions and, for a verb that takes their work somewhere, that very work."""
    facts: list[object] = [record.id for record in sessions]
    if sessions and table.verbs()[step.verb].traits & (Trait.TAKES_WORK | Trait.FINDS_TARGETS):
        from ....sessions.shipping import target
        from ....sessions.system.git import refs
        from ....sessions.worktrees import diff

        for tree in target.place_of(sessions[0]).worktrees:
            facts += (refs.commit_of(tree.path, "HEAD"), diff.of(tree, patch=True).patch) if tree.present else ()
    return hashlib.sha256(ascii(facts).encode()).hexdigest()
