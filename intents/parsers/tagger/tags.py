"""What the embedded model says of each word: its clause's verb and flags, its role, and whether a clause starts there.

These labels derive from the verb table. The weights come with those that they were trained for.
"""

import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ....models.tagger import tagger
from ... import table
from ...names import closed
from ...plan.clause import AGREED, ASK, CANNOT, NONE, SMALL_TALK, TASK
from ...table import Reach, Verb
from ...table.slots import Slot

CARRIER = "carrier"  # a word that only carries the command
UNUSED = "unused"  # a word that means something which no slot can hold
SESSION, MORE_SESSION, SPARED, TEXT, HOST = "session", "more_session", "spared", "text", "host"
TRAILING = "+trailing"  # a condition that comes after its command
DRY_RUN = "+dry_run"  # heard with every verb, so that one without it does not run for real
# Most of these slots share their name with a phrase list.
_ROLE_NAMES = {"task": "client", "message": "commit", "usd": "budget", "about": "line"}


@dataclass(frozen=True)
class Tags:
    takes: Mapping[str, Sequence[str]]
    """The roles and `+flags` of each verb."""

    @cached_property
    def verbs(self) -> list[str]:
        return list(self.takes)

    @cached_property
    def roles(self) -> list[str]:
        first = [CARRIER, SESSION, MORE_SESSION, TEXT, SPARED, UNUSED, HOST]
        return [*first, *sorted({name for names in self.takes.values() for name in names if name[0] != "+"} - {*first})]

    @cached_property
    def flags(self) -> list[str]:
        return sorted({name for names in self.takes.values() for name in names if name[0] == "+"} | {DRY_RUN})

    def allowed(self, verb: str) -> set[str]:
        """Every role and flag that a clause of this verb may have."""
        own = {CARRIER, *self.takes[verb]}
        if is_command(verb):
            own |= {UNUSED, HOST, DRY_RUN}
        return own | {MORE_SESSION, SPARED} if SESSION in own else own

    @property
    def outputs(self) -> list[str]:
        """A name for each of the model's scores, in order."""
        return [*(f"<{verb}>" for verb in self.verbs), *self.roles, *self.flags, "<>"]

    def split(self, scores: Any) -> tuple[Any, Any, Any, Any]:
        """The model's output for some words, as the scores of verbs, roles, flags and starts."""
        roles, flags = len(self.verbs), len(self.verbs) + len(self.roles)
        return scores[:, :roles], scores[:, roles:flags], scores[:, flags:-1], scores[:, -1]


def is_command(verb: str) -> bool:
    return verb not in (NONE, TASK, AGREED, SMALL_TALK, "answer") and not verb.startswith((CANNOT, ASK))


@cache
def declared(section: str) -> dict[str, Any]:
    file = Path(__file__).parents[2] / "language/phrases/labels.toml"
    return dict(tomllib.loads(file.read_text(encoding="utf-8"))[section])


def labels(verb: Verb, slot: Slot) -> list[str]:
    """The role that fills a slot, or the flags that set it."""
    if slot.choices or slot.type is bool:
        return [f"+{name}" for name in slot.choices or [slot.name.rstrip("_")]]
    if slot.name == verb.session_slot or (verb.name, slot.name) == (closed.VERB, closed.SLOT):
        return [SESSION]
    is_text = slot.arg.kind == "text" and not slot.flag and (slot.name == TEXT or TEXT not in verb.slots)
    return [TEXT if is_text else _ROLE_NAMES.get(slot.name, slot.name)]


def needed(verb: Verb) -> set[str]:
    """What words must be able to say of a verb."""
    every = {label for slot in verb.slots.values() if not slot.arg.hidden for label in labels(verb, slot)}
    return every - {*declared("typed").get(verb.name, ())}


def of_table() -> Tags:
    """The labels to train for."""
    takes = {name: needed(verb) for name, verb in table.verbs(Reach.WORDS).items()}
    values = {verb: [f"+{flag}" for flag in flags] for verb, flags in declared("values").items()}
    for more in (values, {"when": [TRAILING]}):
        for verb, names in more.items():
            takes[verb].update(names)
    others = {NONE: [], TASK: [TEXT], **{CANNOT + kind: [] for kind in declared("cannot")}}
    others |= {ASK + kind: roles for kind, roles in declared("ask").items()}
    return Tags(others | declared("follow_ups") | {verb: sorted(takes[verb]) for verb in sorted(takes)})


@cache
def trained() -> Tags:
    return Tags(json.loads(tagger.LABELS.read_text(encoding="utf-8")))


def save(labels: Tags, file: Path) -> None:
    lines = ",\n".join(f"  {json.dumps(verb)}: {json.dumps(takes)}" for verb, takes in labels.takes.items())
    file.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


def untrained() -> list[str]:
    """The verbs and slots that words should reach, and that the weights do not know."""
    known = trained().takes
    verbs = table.verbs(Reach.WORDS)
    lacking = {name: needed(verb) - {*known[name], DRY_RUN} for name, verb in verbs.items() if name in known}
    slots = [f"{name} {label}" for name, labels in lacking.items() for label in sorted(labels)]
    return [*(name for name in verbs if name not in known), *slots]
