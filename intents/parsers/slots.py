"""From the roles and flags that a parser found to the slots of a verb, as the table has them today."""

import re
from dataclasses import replace
from typing import Any

from ...base.errors import UsageError
from ...base.text import listed
from ...sessions import agents
from .. import table
from ..language import carriers, option_values, phonetics
from ..plan.clause import CANNOT, UNSURE, Clause
from ..table import Reach, Risk, Verb
from ..table.slots import Slot
from .tagger import tags

BARE_SPAWN = 9  # words
ALIKE = 0.55


def filled(clause: Clause) -> Clause:
    """The clause with values in its verb's slots, or with why tess cannot do it."""
    if clause.verb.startswith(CANNOT):
        return replace(clause, lacking=tags.declared("cannot")[clause.verb.removeprefix(CANNOT)])
    if clause.lacking or not tags.is_command(clause.verb):
        return clause
    verb = table.verbs(Reach.WORDS).get(clause.verb)
    if verb is None:
        return replace(clause, lacking=f"tess cannot do that: it has no {clause.verb} command. See tess help.")
    owners = {label: slot for slot in verb.slots.values() if not slot.arg.hidden for label in tags.labels(verb, slot)}
    fixed = {f"+{flag}": pair for flag, pair in tags.declared("values").get(verb.name, {}).items()}
    slots: dict[str, Any] = {}
    unused, lacking, sure = list(clause.unused), [], clause.confidence
    for label, words in clause.slots.items():
        if label == tags.TEXT and verb.name == "spawn" and words.lower() in ("the", "an", "a"):  # no task at all
            sure = min(sure, UNSURE)
        elif label in fixed:
            slots[fixed[label][0]] = fixed[label][1]
        elif (slot := owners.get(label)) is None:
            lacking += [] if verb.risk is Risk.READ and label == tags.DRY_RUN else [label]
        elif slot.name in slots:  # a second choice, which is the less likely one
            sure = min(sure, UNSURE)
        elif (value := _value(slot, label, _looked_up(verb, label, words))) is None:
            unused.append(words)
        else:
            slots[slot.name] = value
    if verb.name == "spawn" and (near := _misheard_agent(slots.get("agent", ""))):
        slots["agent"], sure = near, min(sure, UNSURE)
    if (
        _holds_a_flag(verb, slots)
        or _lost_its_task(clause, slots)
        or carriers.breaks_off(str(slots.get("text", "")))
        or (slots.get("agent") == "terminal" and "text" in slots)
    ):
        sure = min(sure, UNSURE)
    host = str(option_values.value("host", clause.host) or "") if clause.host else None
    unused += [clause.host] if clause.host and not host else []
    return replace(
        clause, slots=slots, confidence=sure, host=host or None, unused=tuple(unused), lacking=_lack(verb, lacking)
    )


def _misheard_agent(name: str) -> str:
    """The agent that an unknown name sounds like."""
    if not name or "," in name or name in (known := agents.names()):
        return ""
    alike, near = max((phonetics.likeness(name, each) * (name[0] == each[0]), each) for each in known)
    return near if alike >= ALIKE else ""


def _looked_up(verb: Verb, label: str, words: Any) -> Any:
    """The mark that ends "any texts from Sam?" is no part of what is searched for."""
    return words.rstrip("?") if label == tags.TEXT and verb.risk is Risk.READ and verb.name != "answer" else words


def _lack(verb: Verb, labels: list[str]) -> str:
    what = listed([label.lstrip("+").replace("_", " ") for label in labels], "or")
    return f'tess cannot do that: {verb.command} has no "{what}". See tess help {verb.command}.' if labels else ""


def _lost_its_task(clause: Clause, slots: dict[str, Any]) -> bool:
    """A session with no task takes few words to ask for."""
    bare = clause.verb == "spawn" and not slots.keys() & {"text", "file", "issue", "pr"}
    return bare and len(clause.said.split()) > BARE_SPAWN


def _holds_a_flag(verb: Verb, slots: dict[str, Any]) -> bool:
    """A flag inside a task may be meant for tess and not for the agent."""
    return bool({slot.flag for slot in verb.slots.values()} & {*str(slots.get("text", "")).split()})


def _value(slot: Slot, label: str, words: Any) -> Any:
    """None when the words give no value."""
    if label[0] == "+":
        return label[1:] if slot.choices else True
    try:
        return of_words(slot, words)
    except UsageError:
        return None


def of_words(slot: Slot, words: str) -> Any:
    """Some words as a slot's value. Raises UsageError when they cannot be one."""
    if slot.type in (int, float):
        number = option_values.quantity(words, slot.label.lower() if slot.name != "timeout" else "seconds")
        return slot.value("" if number is None else f"{number:.15g}")
    if slot.name == "days":
        return option_values.days(words)
    if slot.arg.kind in ("text", "session", "sessions") or slot.name in ("title", "message"):
        return words
    if slot.arg.kind == "title":
        return re.sub(r"^(the|my|our) ", "", words)
    if slot.arg.kind == "rest" or slot.name == "ids":
        return option_values.items(words)
    many = slot.type is list or slot.name in ("agent", "reviewer")
    values = [option_values.value(slot.name, part) for part in (option_values.several(words) if many else [words])]
    if not values or not all(values):
        raise UsageError(f"{slot.name} takes a name")
    return slot.value(",".join(map(str, values)))
