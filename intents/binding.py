"""From clauses to steps: names are resolved here, once, whichever parser found them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..sessions import hosts
from ..sessions.session import Row, State
from . import names, replies, table
from .clause import SURE, Clause
from .names import Resolution
from .plan import ALL, NEW, Draft, Gap, session_slot
from .scene import Scene
from .step import Step
from .table import Risk, Verb

FEATURE_GROUPS = ("shipping", "worktrees")  # their verbs also take a feature that has no session


def bind(clauses: Sequence[Clause], scene: Scene) -> list[Draft]:
    drafts: list[Draft] = []
    for at, clause in enumerate(clauses):
        verb = table.verbs()[clause.verb]
        host = known.name if clause.host and (known := hosts.find(clause.host)) else clause.host
        draft = Draft(Step(verb.name, _slots(clause, verb), host), clause.confidence >= SURE)
        slot = session_slot(verb)
        if slot and slot not in draft.step.slots and (clause.mentions or verb.slots[slot].required):
            # With no session of that host in sight, the step fails there and says why.
            there = scene.on(host) if scene.on(host).rows else scene
            for mention in clause.mentions or ("",):
                found = _named(mention, verb, there) if mention else _implied(verb, drafts, clauses[at + 1 :], there)
                drafts += aim(draft, found, mention, scene)
        else:
            drafts.append(draft)
        if slot or verb.name == "spawn":
            scene = replace(scene, last=drafts[-1].session if slot else NEW, last_contested=False)
    return [draft for at, draft in enumerate(drafts) if draft.gap or draft not in drafts[:at]]


def aim(draft: Draft, found: Resolution, said: str, scene: Scene) -> list[Draft]:
    """A copy of the draft for each session that was found, or one that asks which."""
    slot, step = session_slot(draft.verb), draft.step
    if not found.names:
        slots = {name: value for name, value in step.slots.items() if name != slot}
        return [Draft(step._replace(slots=slots), draft.sure, Gap(slot, said, found.candidates))]
    homes = {row.name: row.host for row in scene.rows if row.host}
    aimed = [Step(step.verb, {**step.slots, slot: name}, step.host or homes.get(name)).placed() for name in found.names]
    return [Draft(step, draft.sure and found.sure) for step in aimed]


def _slots(clause: Clause, verb: Verb) -> dict[str, Any]:
    slots = {name: value for name, value in clause.slots.items() if name in verb.slots and value not in ("", None)}
    for slot in verb.slots.values():
        if slot.arg.kind == "repo" and isinstance(repo := clause.slots.get("repo"), str):
            slots[slot.name] = slot.value(repo)
    return slots


def _named(mention: str, verb: Verb, scene: Scene) -> Resolution:
    if scene.last == NEW and replies.words(mention) in replies.forms("pronouns"):
        return Resolution((NEW,))
    found = names.resolve(mention, scene.rows, scene.last, scene.nicknames, verb.name)
    if "dialog" in verb.slots and (asked := _requests_of(found.names, scene)):
        return Resolution((), asked, False) if asked[1:] else Resolution(asked, (), found.sure)
    if verb.group in FEATURE_GROUPS and not (found.names and found.sure):
        features = [Row(name, "", State.DIED) for name in scene.features() if not scene.row(name)]
        feature = names.resolve(mention, features) if features else found
        if feature.sure and len(feature.names) == 1 and feature.names != (ALL,):
            return feature
    if scene.last_contested and found.names == (scene.last,) and "dialog" not in verb.slots:
        without_it = names.resolve(mention, scene.rows, None, scene.nicknames, verb.name)
        return Resolution(found.names, found.candidates, found.sure and without_it.names == found.names)
    return found


def _requests_of(meant: Sequence[str], scene: Scene) -> tuple[str, ...]:
    """A yes or no to a lead that shows no dialog is for what it has asked of the user."""
    lead = scene.row(meant[0]) if len(meant) == 1 else None
    if lead is None or lead.dialog:
        return ()
    return tuple(row.name for row in scene.rows if row.is_request and row.owner == lead.name)


def _implied(verb: Verb, earlier: Sequence[Draft], later: Sequence[Clause], scene: Scene) -> Resolution:
    """The target of a clause that names none. It is never all, and never a guess for a change."""
    neighbour = Resolution((), (), False)
    if earlier and earlier[-1].session:
        neighbour = Resolution((earlier[-1].session,), (), earlier[-1].sure)
    elif mention := next((clause.mentions[0] for clause in later if clause.mentions), ""):
        neighbour = _named(mention, verb, scene)
    lent = [row for row in scene.rows if row.name in neighbour.names]
    if "dialog" in verb.slots:
        blocked = [row for row in scene.rows if row.state is State.BLOCKED]
        just_shown = [row for row in blocked if row.name == scene.last and scene.shown.get(row.name) == row.dialog]
        lent = [row for row in lent if row in blocked]
        meant = tuple(row.name for row in lent or just_shown or blocked)
        return Resolution(meant, (), neighbour.sure or not lent) if len(meant) == 1 else Resolution((), meant, False)
    if lent:
        return neighbour
    if verb.risk is Risk.READ and scene.last == NEW:
        return Resolution((NEW,))
    if verb.risk is Risk.READ and (row := scene.row(scene.last) or (scene.rows[0] if len(scene.rows) == 1 else None)):
        return Resolution((row.name,), (), True)
    return Resolution((), (), False)
