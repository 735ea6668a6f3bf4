"""From clauses to steps: names are resolved here, once, whichever parser found them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...base.words import words_of
from ...sessions.reserved import ALL
from ...sessions.row import Row
from ...sessions.state import State
from ...sessions.system import hosts
from .. import table
from ..language import replies
from ..plan.clause import SURE, Clause
from ..plan.context import Context
from ..plan.plan import NEW, Draft, Gap
from ..table import Risk, Trait, Verb
from ..table.step import Step, placed
from . import resolve
from .resolve import Resolution


def bind(clauses: Sequence[Clause], context: Context) -> list[Draft]:
    drafts: list[Draft] = []
    for at, clause in enumerate(clauses):
        verb = table.verbs()[clause.verb]
        host = known.name if clause.host and (known := hosts.find(clause.host)) else clause.host
        draft = Draft(Step(verb.name, _slots(clause, verb), host), clause.confidence >= SURE)
        slot = verb.session_slot
        if slot and slot not in draft.step.slots and (clause.mentions or verb.slots[slot].required):
            # With no session of that host in sight, the step fails there and says why.
            there = context.on(host) if context.on(host).rows else context
            for mention in clause.mentions or ("",):
                found = _named(mention, verb, there) if mention else _implied(verb, drafts, clauses[at + 1 :], there)
                drafts += aim(draft, found, mention, context)
        else:
            drafts.append(draft)
        if slot or verb.has(Trait.STARTS):
            context = replace(context, last=drafts[-1].session if slot else NEW, last_contested=False)
    return [draft for at, draft in enumerate(drafts) if draft.gap or draft not in drafts[:at]]


def aim(draft: Draft, found: Resolution, said: str, context: Context) -> list[Draft]:
    """A copy of the draft for each session that was found, or one that asks which."""
    slot, step = draft.verb.session_slot, draft.step
    if not found.names:
        slots = {name: value for name, value in step.slots.items() if name != slot}
        return [Draft(step._replace(slots=slots), draft.sure, Gap(slot, said, found.candidates))]
    homes = {row.name: row.host for row in context.rows if row.host}
    aimed = [placed(Step(step.verb, {**step.slots, slot: name}, step.host or homes.get(name))) for name in found.names]
    return [Draft(step, draft.sure and found.sure) for step in aimed]


def _slots(clause: Clause, verb: Verb) -> dict[str, Any]:
    slots = {name: value for name, value in clause.slots.items() if name in verb.slots and value not in ("", None)}
    for slot in verb.slots.values():
        if slot.arg.kind == "repo" and isinstance(repo := clause.slots.get("repo"), str):
            slots[slot.name] = slot.value(repo)
    return slots


def _named(mention: str, verb: Verb, context: Context) -> Resolution:
    if context.last == NEW and words_of(mention) in replies.forms("pronouns"):
        return Resolution((NEW,))
    found = resolve.resolve(mention, context.rows, context.last, context.nicknames, verb.has(Trait.ANSWERS))
    if verb.has(Trait.ANSWERS) and (asked := _requests_of(found.names, context)):
        return Resolution((), asked, False) if asked[1:] else Resolution(asked, (), found.sure)
    if verb.has(Trait.TAKES_FEATURE) and not (found.names and found.sure):
        features = [Row(name, "", State.DIED) for name in context.features() if not context.row(name)]
        feature = resolve.resolve(mention, features) if features else found
        if feature.sure and len(feature.names) == 1 and feature.names != (ALL,):
            return feature
    if context.last_contested and found.names == (context.last,) and not verb.has(Trait.ANSWERS):
        without_it = resolve.resolve(mention, context.rows, None, context.nicknames, verb.has(Trait.ANSWERS))
        return Resolution(found.names, found.candidates, found.sure and without_it.names == found.names)
    return found


def _requests_of(meant: Sequence[str], context: Context) -> tuple[str, ...]:
    """A yes or no to a lead that shows no dialog is for what it has asked of the user."""
    lead = context.row(meant[0]) if len(meant) == 1 else None
    if lead is None or lead.dialog:
        return ()
    return tuple(row.name for row in context.rows if row.is_request and row.owner == lead.name)


def _implied(verb: Verb, earlier: Sequence[Draft], later: Sequence[Clause], context: Context) -> Resolution:
    """The target of a clause that names none. It is never all, and never a guess for a change."""
    neighbour = Resolution((), (), False)
    if earlier and earlier[-1].session:
        neighbour = Resolution((earlier[-1].session,), (), earlier[-1].sure)
    elif mention := next((clause.mentions[0] for clause in later if clause.mentions), ""):
        neighbour = _named(mention, verb, context)
    lent = [row for row in context.rows if row.name in neighbour.names]
    if verb.has(Trait.ANSWERS):
        blocked = [row for row in context.rows if row.state is State.BLOCKED]
        just_shown = [row for row in blocked if row.name == context.last and context.shown.get(row.name) == row.dialog]
        lent = [row for row in lent if row in blocked]
        meant = tuple(row.name for row in lent or just_shown or blocked)
        return Resolution(meant, (), neighbour.sure or not lent) if len(meant) == 1 else Resolution((), meant, False)
    if lent:
        return neighbour
    if verb.risk is Risk.READ and context.last == NEW:
        return Resolution((NEW,))
    if verb.risk is Risk.READ and (
        row := context.row(context.last) or (context.rows[0] if len(context.rows) == 1 else None)
    ):
        return Resolution((row.name,), (), True)
    return Resolution((), (), False)
