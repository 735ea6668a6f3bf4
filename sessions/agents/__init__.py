"""One adapter or declared entry for each agent. No other file tests for an agent's name."""

import os
import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path

from ...base import settings
from ...base.errors import TessError, unknown
from .base.agent import Agent

TERMINAL = "terminal"
_MODULES = ("claude", "codex", "kimi", "gemini", "opencode", TERMINAL)  # each has an AGENT


class _Unusable(Agent):
    """Stands for an entry that is faulty or gone, so that its sessions can still be listed and stopped."""

    def __init__(self, name: str, problem: TessError) -> None:
        self.name, self.problem = name, problem

    def installed(self) -> bool:
        raise self.problem


def names() -> list[str]:
    """The first that is installed is the default."""
    return list(dict.fromkeys([*_MODULES, *_entries()]))


def get(name: str) -> Agent:
    """The agent of a stored session."""
    try:
        return require(name)
    except TessError as problem:
        return _Unusable(name, problem)


def require(name: str) -> Agent:
    """The agent that a user named."""
    if name in _MODULES:
        return _adapter(name)
    if file := _entries().get(name):
        from . import toml_agent

        return toml_agent.load(file)
    raise unknown("agent", name, names(), f"tess knows {', '.join(names())}")


def installed() -> list[str]:
    return list(filter(_is_installed, names()))


def default() -> str:
    usable = (name for name in names() if get(name).converses and _is_installed(name))
    return settings.get("AGENT").lower() or next(usable, _MODULES[0])


def sign_of_one(env: Iterable[str]) -> str:
    """A variable which shows that a process runs inside an agent, whether or not tess started that."""
    signs = "|".join(marker for name in names() for marker in get(name).markers[:1])
    return next((name for name in env if re.fullmatch(signs, name)), "")


def markers() -> list[str]:
    """Patterns for the variables that agents give their children."""
    return [marker for name in _MODULES for marker in _adapter(name).markers]


def _is_installed(name: str) -> bool:
    agent = get(name)
    return not isinstance(agent, _Unusable) and agent.installed()


def _entries() -> dict[str, Path]:
    """A file of the user's replaces a built-in one of the same name."""
    folders = filter(Path.is_dir, (Path(__file__).with_name("entries"), settings.config_dir() / "agents"))
    found = (folder / name for folder in folders for name in sorted(os.listdir(folder)) if not name.startswith("."))
    return {file.stem.lower(): file for file in found if file.suffix.lower() == ".toml"}


@cache
def _adapter(name: str) -> Agent:
    agent: Agent = import_module(f"{__name__}.{name}").AGENT
    return agent
