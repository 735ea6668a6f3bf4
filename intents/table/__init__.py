"""The verb table. The command line, help, completion, parsers and MCP tools all derive from it.

Every command loads this module and its imports, so they use named tuples: `dataclasses` takes as long to import as
Python takes to start.
"""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, Flag, auto
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

from .result import Result
from .slots import Slot, slots_of

Handler = Callable[..., Result[Any]]
Claims = Callable[[str], Mapping[str, Any] | None]
Defers = Callable[[Mapping[str, Any]], Any]  # gives a Step or None
H = TypeVar("H", bound=Handler)


class Risk(Enum):
    """What a verb needs before it runs from words."""

    READ = auto()  # nothing
    CHANGE = auto()  # tess must be sure
    APPROVAL = auto()  # a yes, unless that very dialog was shown
    HIGH = auto()  # always a yes


RiskFor = Callable[[Mapping[str, Any]], Risk | None]


class Reach(Flag):
    """Where a verb is offered besides the command line."""

    COMMAND_LINE = 0
    REPL = auto()  # as an exact command
    WORDS = auto()
    MCP = auto()
    USER = REPL | WORDS
    ALL = USER | MCP


class Trait(Flag):
    """How tess treats a verb. Nothing hangs on its help heading, or on the name of a slot."""

    NONE = 0
    RECOVERS_FIRST = auto()  # what a killed tess left half done is dealt with before it runs
    ANSWERS = auto()  # it answers an agent's dialog, and its slot `dialog` ties it to the one that was shown
    STARTS = auto()  # it starts a session, which "it" then means
    REVIVES = auto()  # it starts the agents of earlier sessions; the prompt waits for those no longer than for new ones
    LEASES = auto()  # it gives rights on a session, so a client may ask for it on one that is out of its reach
    LISTS_FLEET = auto()  # without a session, it lists those of every host
    TAKES_FEATURE = auto()  # in a session's place it also takes a feature that has none
    TAKES_WORK = auto()  # it acts on a session's work, so a request for it lapses when that work changes
    RUNS_CODE = auto()  # it runs what an agent wrote, outside that agent's guards, so a client needs the user's yes
    EDITS = auto()  # it changes a worktree's files, so a read-only client or session needs the user's yes
    THIS_HOST = auto()  # it never runs on another machine
    USER_ONLY = auto()  # no agent may run it, not even one that tess did not start
    FOR_AGENTS = auto()  # an agent that tess started may run it, within its guards; other verbs are refused to those
    DELEGATES = auto()  # it changes things only through steps or new sessions, which are checked in their turn
    OPEN = auto()  # any agent may run it, whatever its rights
    ALWAYS_ASKS = auto()  # at high risk, typing its command is no yes: its dry run is shown, and a question follows
    FINDS_TARGETS = auto()  # its slots do not say all that it acts on, so a question holds the `Stakes` of its dry run
    WARM = auto()  # the service may run it for the command line, as it does every reading verb that is a client's tool
    NEEDS_TERMINAL = auto()  # it can only fail without one, so no standing order takes it


class Verb(NamedTuple):
    name: str
    help: str
    risk: Risk
    heading: str
    """Where help lists it."""
    traits: Trait
    examples: Sequence[str]
    reach: Reach
    aliases: Sequence[str]
    claims: Claims | None
    handler: Handler
    risk_for: RiskFor | None = None
    defers: Defers | None = None

    def has(self, trait: Trait) -> bool:
        return trait in self.traits

    def rehearses(self, slots: Mapping[str, Any]) -> bool:
        """Whether these slots make it a dry run."""
        return any(slot.arg.rehearses and slots.get(slot.name) for slot in self.slots.values())

    @property
    def command(self) -> str:
        """The words that run it: `todo add` for `todo_add`."""
        return self.name.replace("_", " ")

    @property
    def slots(self) -> Mapping[str, Slot]:
        return slots_of(self.handler)

    @property
    def wait_slot(self) -> str:
        """The name of the slot that says how long it waits, if it does."""
        return next((slot.name for slot in self.slots.values() if slot.arg.waits), "")

    @property
    def session_slot(self) -> str:
        """The name of the argument that takes a session, if there is one."""
        return next((s.name for s in self.slots.values() if s.arg.kind in ("session", "sessions") and not s.flag), "")


_table: dict[str, Verb] = {}


def verb(
    name: str,
    summary: str,
    risk: Risk,
    heading: str,
    examples: Sequence[str] = (),
    reach: Reach = Reach.USER,
    aliases: Sequence[str] = (),
    claims: Claims | None = None,
    traits: Trait = Trait.NONE,
    risk_for: RiskFor | None = None,
    defers: Defers | None = None,
) -> Callable[[H], H]:
    """Declare a verb. Its handler takes the User, then its slots (see `slots`).

    An example is a way to say it, with `{slot}` where a slot's words go. `claims` lets a first word that is no
    command run this verb, by returning the slots that it stands for: `claude` is `spawn` with that agent.
    `risk_for` gives the risk that some slots make of it, or None where `risk` holds. `defers` gives the step, if any,
    that these slots order for later: the question then spells that step out, and `policy.later` stores its yes.
    """

    def declare(handler: H) -> H:
        _table[name] = Verb(
            name, summary, risk, heading, traits, examples, reach, aliases, claims, handler, risk_for, defers
        )
        return handler

    return declare


@cache
def load(name: str) -> None:
    """Add the verbs of a module, or of every module in and below a package."""
    for folder in getattr(import_module(name), "__path__", ()):
        for entry in sorted(os.listdir(folder)):
            if re.fullmatch(r"[a-z]\w*(\.py)?", entry):
                load(f"{name}.{entry.removesuffix('.py')}")


def verbs(reach: Reach = Reach.COMMAND_LINE) -> Mapping[str, Verb]:
    load("tess.intents.verbs")
    return {name: entry for name, entry in _table.items() if reach in entry.reach} if reach else _table


def commands(reach: Reach = Reach.COMMAND_LINE) -> dict[str, Verb]:
    """The verbs by each spelling that runs them."""
    return {spelling: entry for entry in verbs(reach).values() for spelling in (entry.command, *entry.aliases)}
