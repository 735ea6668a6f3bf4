"""The file that declares an agent. docs/agents.md explains each key."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

from ...base import files
from ...base.errors import TessError, explain, unknown
from ...base.text import listed
from .base.screen import Rule, Shows

HOLE = r"\{(model|effort|prompt|id)\}"
MAX_BYTES = 100_000
FRAMED_PROMPT = (
    r"^ *[╭─▄]{20}.*\n[ │]*[>❯›](?! +\d[.)] )(.*(?:\n(?! *[╰─▀]{20}).*)*)\n *[╰─▀]{20}.*"
    r"(?:\n(?! *[╭─▄]{20}).*){0,8}\Z"
)


class Entry(NamedTuple):
    """Where the words for a flag are None, the agent does not take it."""

    command: Sequence[str]
    env: Mapping[str, str] = {}
    prompt: Sequence[str] = ()
    by_file: bool = False
    stdin: bool = False
    asks: bool = True
    ask: Sequence[str] = ()
    auto: Sequence[str] | None = None
    readonly: Sequence[str] | None = None
    model: Sequence[str] | None = None
    effort: Sequence[str] | None = None
    efforts: Sequence[str] = ()
    new: Sequence[str] = ()
    resume: Sequence[str] | None = None
    saved: Sequence[str] = ()
    brings: Sequence[str] = ()
    box: str = FRAMED_PROMPT
    margin: str = r"^ *│| *│$"
    hint: str = ""
    working: str = ""
    settle: int = 0
    yes: Sequence[str] = ()
    no: Sequence[str] = ("Escape",)
    rules: Sequence[Rule] = ()


_KINDS = {str: "text in quotes", bool: "true or false", int: "a whole number", dict: "a table of texts"}
_PATTERNS = ("box", "margin", "hint", "working", "cue", "top", "body")


def read(file: Path) -> Entry:
    try:
        if not re.fullmatch(r"[A-Za-z]\w*(?:-\w+)*", file.stem, re.ASCII):
            raise TessError("an agent's name starts with a letter and holds letters, digits, - and _; rename the file")
        if file.stat().st_size > MAX_BYTES:
            raise TessError(f"it is over {MAX_BYTES:,} bytes; an entry is a few lines")
        return _entry(_lowered(tomllib.loads(files.read_text(file))))
    except tomllib.TOMLDecodeError as error:
        raise TessError(f"{file} is not TOML: {error}") from None
    except (TessError, OSError) as error:
        problem = str(explain(error))
        raise TessError(problem if str(file) in problem else f"{file}: {problem}") from None


def _entry(given: dict[str, Any]) -> Entry:
    rules = given.pop("rules", [])
    if not (isinstance(rules, list) and all(isinstance(rule, dict) for rule in rules)):
        raise TessError("each rule starts with the line [[rules]]")
    _check(given, {"command": (), **Entry._field_defaults})
    if not all(given.get("command", [])[:1] or [""]):
        raise TessError('it names no program; add command = ["PROGRAM"]')
    for key in ("prompt", "model", "effort"):
        if key in given and not any(f"{{{key}}}" in word for word in given[key]):
            raise TessError(f"{key} needs {{{key}}} where the value goes")
    if "box" in given and not re.compile(given["box"]).groups:
        raise TessError("box needs a group, in brackets, around what is typed")
    if not given.get("asks", True):
        given.setdefault("auto", [])
    return Entry(**given, rules=[_rule(_lowered(rule)) for rule in rules])


def _rule(given: dict[str, Any]) -> Rule:
    _check(given, {"shows": "", "cue": "", **Rule._field_defaults})
    if given.get("shows") not in get_args(Shows) or not given.get("cue"):
        raise TessError(f"each rule needs a cue, and shows = {listed(get_args(Shows), 'or')}")
    rule = Rule(**given)._replace(options=tuple(given.get("options", ())))
    source = rule.body if rule.body and rule.shows not in ("working", "idle") else rule.cue
    try:
        re.compile(source).sub(rule.says, "")
    except (re.error, IndexError) as error:
        raise TessError(f"a rule's says does not fit its pattern: {error}") from None
    return rule


def _check(given: Mapping[str, Any], defaults: Mapping[str, object]) -> None:
    for key, value in given.items():
        if key not in defaults:
            raise unknown("key", key, defaults, f"the keys are {', '.join(defaults)}")
        kind = type(defaults[key]) if type(defaults[key]) in _KINDS else list
        parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if type(value) is not kind or not all(isinstance(part, str) for part in parts):
            raise TessError(f"""{key} takes {_KINDS.get(kind, 'a list of words, such as ["--flag", "value"]')}""")
        try:
            re.compile(f"(?:{value})" if key == "margin" else str(value) if key in _PATTERNS else "")
        except re.error as error:
            raise TessError(f"{key} is not a regular expression: {error}") from None


def _lowered(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}
