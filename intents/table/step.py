"""One call of a verb, as data."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...base.errors import UsageError
from .. import table


class Step(NamedTuple):
    """A verb's name and the slots that were given, without defaults."""

    verb: str
    slots: Mapping[str, Any]
    host: str | None = None


def target(step: Step) -> str | None:
    """The session that it acts on."""
    return step.slots.get(table.verbs()[step.verb].session_slot)


def only_reads(step: Step) -> bool:
    verb = table.verbs()[step.verb]
    return verb.risk is table.Risk.READ or verb.rehearses(step.slots)


def placed(step: Step) -> Step:
    """With a session written `fix@build` as the session fix on the host build. No name holds an @."""
    name, at, host = (target(step) or "").partition("@")
    if at and step.host not in (None, host):
        raise UsageError(f"{name}@{host} is not on {step.host}; name one host")
    return Step(step.verb, {**step.slots, table.verbs()[step.verb].session_slot: name}, host) if at else step
