"""What tess needs to know of an agent. Every hook imports this, so it holds no dataclass."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from .confinement import Confinement, Sandbox
from .hooks import Hooks
from .keyboard import Keyboard
from .meter import Meter
from .screen import Screen

if TYPE_CHECKING:
    from pathlib import Path

    from ...store.records import Record

Ability = Literal["model", "effort", "auto", "readonly", "budget", "deploy", "mcp", "resume"]


class Start(NamedTuple):
    """One launch. The record has the flags, and the conversation to resume if there is one."""

    record: Record
    prompt: str
    hook: str  # a shell command that hands the payload on its standard input to tess
    guard: str  # the same, but it exits 2 when tess fails: for the hook that runs before a tool
    env: Mapping[str, str]
    mcp: Mapping[str, Sequence[str]]
    git_dirs: Sequence[Path]
    trusted: bool = False  # the user has told tess to trust the repository
    sandbox: Sandbox = Sandbox()


class Command(NamedTuple):
    argv: Sequence[str]
    prompted: bool = False  # it carries the prompt; if not, tess types the prompt once the agent is up
    env: Mapping[str, str] = {}
    stdin: str = ""  # a file to read in place of the terminal
    address: str = ""  # kept as Launch.address


class Agent:
    """The defaults suit an agent that only has a screen. An adapter overrides what its agent does better."""

    name = ""
    program = ""
    tested = ""
    """The version that the test suite runs."""
    abilities: frozenset[Ability] = frozenset()
    efforts: Sequence[str] = ()
    converses = True
    asks = True
    """It can ask before it acts."""
    connects_late = False
    """It starts its MCP servers only at its first prompt."""
    brings: Sequence[str] = ()
    """Paths in a repository whose code or settings it would take up without asking."""
    markers: Sequence[str] = ()
    """Patterns for the variables that it gives its children, which a new agent must not inherit. The first one shows
    that a command was run by this agent."""
    daemon: Sequence[str] = ()
    """The first arguments of a process that it may start, and that then serves all its sessions."""
    screen: Screen = Screen()
    keyboard: Keyboard = Keyboard()
    hooks: Hooks = Hooks()
    meter: Meter = Meter()
    confinement: Confinement = Confinement()

    def installed(self) -> bool:
        import shutil

        return shutil.which(self.program) is not None

    def command(self, start: Start) -> Command:
        """How to run it. Files that it needs go into `start.record.folder`."""
        raise NotImplementedError

    def seems_signed_in(self) -> bool:
        """If not, a spawn waits to see whether the first request fails."""
        return True

    def can_resume(self, record: Record) -> bool:
        """Whether the record's conversation can be opened again. If not, a relaunch starts a new one."""
        return "resume" in self.abilities

    def take_back_conversation(self, record: Record) -> None:
        """Before a relaunch, for an agent whose conversations are not files that tess can put back."""

    def is_model(self, asked: str, seen: str) -> bool:
        """Whether the model that it reports is the one asked for."""
        return asked.lower() in seen.lower()

    def running(self, conversation: str) -> int | None:
        """The process that has this conversation open, if one does."""
        from ...system import processes

        return processes.naming(self.program, conversation)


MAX_ARGUMENT_BYTES = 120_000  # Linux refuses one of 128 KiB
AS_TEXT = "Task: "


def fits_an_argument(prompt: str) -> bool:
    return bool(prompt) and len(prompt.encode()) <= MAX_ARGUMENT_BYTES


def to_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{to_toml(key)}={to_toml(item)}" for key, item in value.items()) + "}"
    return f"[{','.join(map(to_toml, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)
