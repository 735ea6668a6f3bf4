"""`TESS_*` settings: the environment, then `~/.config/tess/config`, which is read and never run."""

import math
import os
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from . import per_command
from .errors import TessError
from .files import read_text, write_text

PREFIX = "TESS_"
MAX_VALUE_CHARACTERS = 100_000
DEFAULTED = "TESS_DEFAULTED"  # `NAME=value` lines: what a custom command was given though the user never set it
DEFAULTS = {
    "TESS_WORKTREE_ROOT": "$HOME/worktrees",
    "TESS_CORE": "$TESS_WORKTREE_ROOT/repos",
    "TESS_VAULT": "$HOME/Documents/tess-vault",
    "TESS_HUB": "$TESS_VAULT/hub",
    "TESS_REPOS_ALL": "$TESS_REPOS",
    "TESS_MAIN_BRANCH": "main",
}
"""What these stand for, when they are not set, in another value and to a custom command."""
_PIECE = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$\{[^}]*\}|[^\s'"\\;]"""
_ASSIGNMENT = rf"(?:export[ \t]+)?(\w+)[ \t]*=(?:[ \t]+(?=[^#\s]))?((?:{_PIECE})*+);?"
_STATEMENT = rf"[ \t]*(?:{_ASSIGNMENT})?[ \t]*(?:#[^\n]*)?(?:\n|\Z)"
_EXPANSION = r"""\\([$"\\`\n])|\$(\w+)|\$\{(\w+)(?::?-([^}]*))?\}"""


def config_dir() -> Path:
    return Path.home() / ".config/tess"


@cache
def _config_file(_home: str | None) -> Path:
    """Making the path costs more than reading a setting."""
    return config_dir() / "config"


def get(key: str, default: str = "") -> str:
    """The value of `TESS_<key>`."""
    name = PREFIX + key
    if (value := os.environ.get(name)) and f"{name}={value}" in os.environ.get(DEFAULTED, "").split("\n"):
        value = None
    stored = assignments(_config_file(os.environ.get("HOME"))).get(name)
    return (stored if value is None else value) or default


def path(key: str) -> Path | None:
    value = get(key)
    return Path(os.path.abspath(os.path.expanduser(value))) if value else None


def number(key: str, default: float) -> float:
    value = get(key, str(default))
    try:
        if 0 <= float(value) < math.inf:
            return float(value)
    except ValueError:
        pass
    raise TessError(f'{PREFIX}{key} is "{value}"; set it to a number such as {default:g}')


def everything() -> dict[str, str]:
    """The settings by their full names, as a custom command gets them."""
    sources = (assignments(config_dir() / "config"), os.environ)
    return {name: source[name] for source in sources for name in source if name.startswith(PREFIX)}


def with_defaults(better: Mapping[str, str]) -> dict[str, str]:
    """`everything`, filled up from `better` and then `DEFAULTS`. To a tess that gets them, those stay unset."""
    given = {name: value for name, value in everything().items() if get(name.removeprefix(PREFIX)) or not value}
    added = {name: better.get(name) or _value(raw, given) for name, raw in DEFAULTS.items() if not given.get(name)}
    marks = "\n".join(f"{name}={value}" for name, value in added.items())
    return {"TESS_REPOS": "", "TESS_NOTIFY_CONTACT": ""} | given | added | {DEFAULTED: marks}


def save(key: str, value: str) -> None:
    """Set one key in the config file and keep its other lines."""
    import shlex

    assign(config_dir() / "config", PREFIX + key, shlex.quote(value))


def assign(file: Path, name: str, quoted: str) -> None:
    """Replace the assignments to `name` in a file of shell assignments, or add one."""
    line = f"{name}={quoted}\n"
    statements = _statements(read_text(file), file) if file.exists() else []
    lines = [line if (found[1] or "").upper() == name.upper() else found[0] for found in statements]
    kept = "".join(text.removesuffix("\n") + "\n" for text in lines)
    write_text(file, kept if line in lines else kept + line)


def assignments(file: Path) -> Mapping[str, str]:
    """A file of shell assignments, with its names in upper case. A missing file is empty."""
    try:
        status = file.stat()
    except FileNotFoundError:
        return {}
    return _read(file, status.st_ino, status.st_mtime_ns, status.st_size)


@per_command.cache
def _read(file: Path, *_version: int) -> Mapping[str, str]:
    values: dict[str, str] = {}
    for found in _statements(read_text(file), file):
        if found[1]:
            try:
                values[found[1]] = _value(found[2], values)
            except OverflowError:
                raise TessError(
                    f"{found[1]} in {file} grows past {MAX_VALUE_CHARACTERS:,} characters; shorten it"
                ) from None
    return {name.upper(): value for name, value in values.items()}


def _statements(text: str, file: Path) -> list[re.Match[str]]:
    found, at = [], 0
    while at < len(text):
        statement = re.compile(_STATEMENT, re.DOTALL).match(text, at)
        if not statement or re.search(r"\$\(|`", re.sub(r"'[^']*'|\\.", "", statement[2] or "")):
            line = text.count("\n", 0, at) + 1
            raise TessError(f"{file} line {line} is not a plain KEY=value; put a value with spaces in quotes")
        found.append(statement)
        at = statement.end()
    return found


def _value(raw: str, earlier: Mapping[str, str]) -> str:
    room = MAX_VALUE_CHARACTERS

    def expand(found: re.Match[str]) -> str:
        nonlocal room
        if found[1]:
            return found[1].strip("\n")
        name = found[2] or found[3]
        otherwise = DEFAULTS.get(name, "") if found[4] is None else found[4]
        value = os.environ.get(name) or earlier.get(name) or re.sub(_EXPANSION, expand, otherwise)
        if (room := room - len(value)) < 0:
            raise OverflowError
        return value

    def unquote(found: re.Match[str]) -> str:
        piece = found[0]
        if piece[0] == "'":
            return piece[1:-1]
        if piece[0] == "\\":
            return piece[1:].strip("\n")
        return re.sub(_EXPANSION, expand, piece[1:-1] if piece[0] == '"' else piece)

    return re.sub(rf"\$\w+|{_PIECE}", unquote, raw, flags=re.DOTALL)
