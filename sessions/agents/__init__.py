"""One adapter for each agent. No other file tests for an agent's name."""

from functools import cache
from importlib import import_module

from ...base import settings
from ...base.errors import unknown
from .interface import Agent

TERMINAL = "terminal"
_MODULES = ("claude", "codex", TERMINAL)  # each has an AGENT; the first that is installed is the default


def names() -> list[str]:
    return list(_MODULES)


def get(name: str) -> Agent:
    if name not in _MODULES:
        raise unknown("agent", name, names(), f"tess knows {', '.join(names())}")
    return _adapter(name)


def installed() -> list[str]:
    return [name for name in names() if get(name).installed()]


def default() -> str:
    usable = (name for name in names() if get(name).converses and get(name).installed())
    return settings.get("AGENT").lower() or next(usable, _MODULES[0])


@cache
def _adapter(name: str) -> Agent:
    agent: Agent = import_module(f"{__name__}.{name}").AGENT
    return agent
