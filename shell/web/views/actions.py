"""The verb table as the page's buttons and forms, and a filled-in form as a step."""

from collections.abc import Mapping
from typing import Any

from ....base.errors import UsageError, unknown
from ....base.text import shorten
from ....intents import table
from ....intents.table import Reach, Trait, Verb, command_line
from ....intents.table.slots import Slot
from ....intents.table.step import Step
from ....sessions.row import Row

DIALOG = "dialog"
USUAL = {
    "interrupt": "Interrupt",
    "undo": "Undo",
    "redo": "Redo",
    "test": "Test",
    "sync": "Sync",
    "rename": "Rename",
    "ship": "Ship",
    "merge": "Merge",
    "when": "When…",
    "budget": "Budget",
    "kill": "Stop agent",
    "done": "Tear down",
}
"""The verbs that a session's menu has as tiles, in this order. The rest follow in a list."""
_FIELD_LABELS = {"pr": "Pull request", "usd": "Dollars", "n": "Number"}
_NOT_IN_A_MENU = Trait.ANSWERS | Trait.NEEDS_TERMINAL | Trait.THIS_HOST


def offered() -> dict[str, dict[str, Any]]:
    """All that the prompt takes."""
    verbs = table.verbs(Reach.REPL)
    return {name: _described(verbs[name]) | {"tile": USUAL.get(name, "")} for name in (*USUAL, *sorted(verbs))}


def label(name: str) -> str:
    """What its button says, so that a sheet is called as what was pressed."""
    return USUAL.get(name, "").removesuffix("…") or table.verbs()[name].command


def step(name: str, given: Mapping[str, str | bool], row: Row | None) -> Step:
    verbs = table.verbs(Reach.REPL)
    if name not in verbs:
        raise unknown("command", name, verbs)
    verb, slots = verbs[name], dict[str, Any]()
    for key, value in given.items():
        slot = verb.slots.get(key)
        if slot is None or (slot.arg.hidden and key != DIALOG) or isinstance(value, bool) != (slot.type is bool):
            raise UsageError(f'{verb.command} cannot take that as "{shorten(key, 40)}"')
        if value:
            slots[key] = value if isinstance(value, bool) else _value(slot, value)
    if verb.has(Trait.ANSWERS) and not (row and slots.get(DIALOG)):
        raise UsageError("an answer from the page is for the dialog that it showed")
    if row and verb.session_slot:
        slots[verb.session_slot] = row.name
    made = Step(name, slots, (row and row.host) or None)
    if lacking := command_line.missing(made):
        raise UsageError(f"{verb.command} needs {lacking[0].arg.help}")
    return made


def _value(slot: Slot, typed: str) -> Any:
    """A folder may have a comma in its name."""
    return [typed] if slot.type is list and slot.arg.kind == "repo" and typed.startswith("/") else slot.value(typed)


def _described(verb: Verb) -> dict[str, Any]:
    """A dry run is left out, as the question before a risky step shows it."""
    shown = [slot for slot in verb.slots.values() if not (slot.arg.hidden or slot.arg.rehearses)]
    return {
        "label": label(verb.name),
        "help": verb.help.partition(" (also")[0],
        "menu": bool(verb.session_slot) and not verb.traits & _NOT_IN_A_MENU,
        "fields": [_field(slot) for slot in shown if slot.name != verb.session_slot],
    }


def _field(slot: Slot) -> dict[str, Any]:
    kinds = {bool: "switch", int: "number", float: "number"}
    return {
        "name": slot.name,
        "label": _FIELD_LABELS.get(slot.name) or slot.name.strip("_").replace("_", " ").capitalize(),
        "help": slot.arg.help.partition("; it may come")[0],
        "kind": kinds.get(slot.type) or ("text" if slot.arg.kind == "text" else "word"),
        "choices": slot.choices,
        "required": slot.required,
    }
