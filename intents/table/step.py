"""One call of a verb, as data."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...base.errors import UsageError
from ...base.offer import Offer
from .. import table


class Step(NamedTuple):
    """A verb's name and the slots that were given, without defaults."""

    verb: str
    slots: Mapping[str, Any]
    host: str | None = None


def target(step: Step) -> str | None:
    """The session that it acts on."""
    return step.slots.get(table.verbs()[step.verb].session_slot)


def offered(offer: Offer) -> Step:
    return placed(Step(offer.verb, offer.slots, offer.host))


def deferred(step: Step) -> Step | None:
    """The step that it orders for later."""
    verb = table.verbs()[step.verb]
    whole = all(name in step.slots for name, slot in verb.slots.items() if slot.required)
    inner: Step | None = verb.defers(step.slots) if verb.defers and whole else None
    return inner


def risk(step: Step) -> table.Risk:
    """Its verb's risk with these slots. A dry run only reads."""
    verb = table.verbs()[step.verb]
    if verb.rehearses(step.slots):
        return table.Risk.READ
    return (verb.risk_for and verb.risk_for(step.slots)) or verb.risk


def only_reads(step: Step) -> bool:
    return risk(step) is table.Risk.READ


def rehearsal(step: Step) -> Step | None:
    """Its dry run, if its verb has one."""
    flag = next((slot.name for slot in table.verbs()[step.verb].slots.values() if slot.arg.rehearses), None)
    return step._replace(slots={**step.slots, flag: True}) if flag else None


def placed(step: Step) -> Step:
    """With a session written `fix@build` as the session fix on the host build. No name holds an @."""
    name, at, host = (target(step) or "").partition("@")
    if at and step.host not in (None, host):
        raise UsageError(f"{name}@{host} is not on {step.host}; name one host")
    return Step(step.verb, {**step.slots, table.verbs()[step.verb].session_slot: name}, host) if at else step
