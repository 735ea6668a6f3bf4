"""Reading git's settings, and overriding some for one program. No file of settings is changed."""

import os
from collections.abc import Mapping
from pathlib import Path

from .command import fields, git


def read(repo: Path) -> dict[str, str]:
    """Every setting with its last value. Section and key are in lower case, as in `core.hookspath`."""
    entries = (entry.partition("\n") for entry in fields(git(repo, "config", "--list", "-z")))
    return {name: value for name, _, value in entries}


def overriding(settings: Mapping[str, str]) -> dict[str, str]:
    """The environment in which git has these settings, as if each came with `-c`."""
    pairs = (f"{_quoted(name)}={_quoted(value)}" for name, value in settings.items())
    given = " ".join(filter(None, (os.environ.get("GIT_CONFIG_PARAMETERS"), *pairs)))
    return {"GIT_CONFIG_PARAMETERS": given} if given else {}


def filters(settings: Mapping[str, str]) -> dict[str, list[str]]:
    """Each filter's name, with its commands."""
    found: dict[str, list[str]] = {}
    for name, command in settings.items():
        if name.startswith("filter.") and name.endswith((".clean", ".smudge", ".process")) and command:
            found.setdefault(name.removeprefix("filter.").rpartition(".")[0], []).append(command)
    return found


def without_filters(*names: str) -> dict[str, str]:
    off = {"clean": "", "smudge": "", "process": "", "required": "false"}
    return {f"filter.{name}.{key}": value for name in names for key, value in off.items()}


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "'\\''") + "'"
