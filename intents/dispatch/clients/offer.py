"""Which verbs and slots a client is offered, and reading its arguments into a step."""

from collections.abc import Mapping
from typing import Any

from ....base.errors import UsageError, unknown
from ....base.text import shorten
from ....sessions.reserved import COVEN
from ... import table
from ...table import Reach, Verb, command_line
from ...table.slots import Slot
from ...table.step import Step

LISTING = "status"  # all that an unbound client has
CLIENT_SLOT = "task"  # always the client's own
_TYPES = {str: "a string", int: "a whole number", float: "a number", bool: "true or false", list: "a list of strings"}


def verbs() -> Mapping[str, Verb]:
    return table.verbs(Reach.MCP)


def slots(verb: Verb) -> dict[str, Slot]:
    """A path would be opened with the user's rights. Of the hidden slots, `dialog` can only narrow a call."""
    return {
        name: slot
        for name, slot in verb.slots.items()
        if slot.arg.kind not in ("path", "rest")
        and name not in (CLIENT_SLOT, COVEN)
        and (not slot.arg.hidden or name == "dialog")
    }


def read(name: str, arguments: Mapping[str, object]) -> Step:
    """A tool call as a step."""
    if (verb := verbs().get(name)) is None:
        raise unknown("tool", name, verbs())
    offered = slots(verb)
    step = Step(name, values(name, offered, arguments))
    if lacking := [slot.name for slot in command_line.missing(step) if slot.name in offered]:
        raise UsageError(f"{name} needs {lacking[0]}")
    return step


def values(name: str, offered: Mapping[str, Slot], arguments: Mapping[str, object]) -> dict[str, object]:
    """A tool's arguments, each of its slot's type. A null stands for one that was left out."""
    if strange := arguments.keys() - offered.keys():
        raise unknown(f"argument of {name} called", min(strange), offered, f"it takes {', '.join(offered) or 'none'}")
    return {key: _value(offered[key], value) for key, value in arguments.items() if value is not None}


def _value(slot: Slot, value: Any) -> object:
    if slot.type in (int, float) and type(value) in (int, float):
        return slot.value(str(int(value) if isinstance(value, float) and value.is_integer() else value))
    if isinstance(value, str) and slot.choices:
        return slot.value(value)
    if type(value) is slot.type and (not isinstance(value, list) or all(isinstance(item, str) for item in value)):
        return value
    raise UsageError(f"{slot.name} takes {_TYPES[slot.type]}, not {shorten(repr(value), 60)}")
