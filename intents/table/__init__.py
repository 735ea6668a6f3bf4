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
H = TypeVar("H", bound=Handler)


class Risk(Enum):
    """What a verb needs before it runs from words."""

    READ = auto()  # nothing
    CHANGE = auto()  # tess must be sure
    APPROVAL = auto()  # a yes, unless that very dialog was shown
    HIGH = auto()  # always a yes


class Reach(Flag):
    """Where a verb is offered besides the command line."""

    COMMAND_LINE = 0
    REPL = auto()  # as an exact command
    WORDS = auto()
    MCP = auto()
    USER = REPL | WORDS
    ALL = USER | MCP


class Verb(NamedTuple):
    name: str
    help: str
    risk: Risk
    group: str
    examples: Sequence[str]
    reach: Reach
    aliases: Sequence[str]
    claims: Claims | None
    handler: Handler

    @property
    def command(self) -> str:
        """The words that run it: `todo add` for `todo_add`."""
        return self.name.replace("_", " ")

    @property
    def slots(self) -> Mapping[str, Slot]:
        return slots_of(self.handler)

    @property
    def session_slot(self) -> str:
        """The name of the argument that takes a session, if there is one."""
        return next((s.name for s in self.slots.values() if s.arg.kind in ("session", "sessions") and not s.flag), "")


_table: dict[str, Verb] = {}


def verb(
    name: str,
    summary: str,
    risk: Risk,
    group: str,
    examples: Sequence[str] = (),
    reach: Reach = Reach.USER,
    aliases: Sequence[str] = (),
    claims: Claims | None = None,
) -> Callable[[H], H]:
    """Declare a verb. Its handler takes the User, then its slots (see `slots`).

    An example is a way to say it, with `{slot}` where a slot's words go. `claims` lets a first word that is no
    command run this verb, by returning the slots that it stands for: `claude` is `spawn` with that agent.
    """

    def declare(handler: H) -> H:
        _table[name] = Verb(name, summary, risk, group, examples, reach, aliases, claims, handler)
        return handler

    return declare


@cache
def load(name: str) -> None:
    """Add the verbs of a module, or of every module in and below a package."""
    for folder in getattr(import_module(name), "__path__", ()):
        for entry in sorted(os.listdir(folder)):
            if re.fullmatch(r"[a-z]\w*(\.py)?", entry):
                load(f"{name}.{entry.removesuffix('.py')}")


def verbs(reach: Reach = Reach.COMMAND_LINE) -> dict[str, Verb]:
    load("tess.intents.verbs")
    return {name: entry for name, entry in _table.items() if reach in entry.reach}


def commands(reach: Reach = Reach.COMMAND_LINE) -> dict[str, Verb]:
    """The verbs by each spelling that runs them."""
    return {spelling: entry for entry in verbs(reach).values() for spelling in (entry.command, *entry.aliases)}
