"""Reads the phrase files. docs/parser.md describes their rows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .....base.errors import TessError
from .....base.files import read_text

PHRASES = Path(__file__).parents[3] / "language/phrases"
LOOSE = " loose"


@dataclass(frozen=True)
class Choice:
    options: tuple["Row", ...]


@dataclass(frozen=True)
class Hole:
    name: str
    tagged: bool
    words: "Row | None"


@dataclass(frozen=True)
class Start:
    verb: str


Row = tuple[str | Choice | Hole | Start, ...]
_TOKEN = r"\\.|\{~?[@&+]?[\w-]+[=}]|<[a-z_*]+>|[^\\()\[\]{}|<]+|."
_CLOSERS = {"(": ")", "[": "]"}


def parse(line: str) -> Row:
    options = _options(iter(re.findall(_TOKEN, line)), "")
    return options[0] if len(options) == 1 else (Choice(options),)


def _options(tokens: Iterator[str], closer: str) -> tuple[Row, ...]:
    options: list[list[str | Choice | Hole | Start]] = [[]]
    for token in tokens:
        if token == closer:
            break
        if token == "|":
            options.append([])
        else:
            options[-1].append(_node(token, tokens))
    else:
        if closer:
            raise ValueError(f"a {closer} is missing")
    return tuple(map(tuple, options))


def _node(token: str, rest: Iterator[str]) -> str | Choice | Hole | Start:
    if token in _CLOSERS:
        inner = Choice(_options(rest, _CLOSERS[token]))
        return inner if token == "(" else Choice(((inner,), ()))
    if token in ")]{}":
        raise ValueError(f"a {token} stands alone; write \\{token} for the mark itself")
    if token[0] == "{":
        words = (Choice(_options(rest, "}")),) if token[-1] == "=" else None
        return Hole(token.strip("{~=}"), "~" not in token, words)
    if token[0] == "<" and len(token) > 1:
        return Start(token[1:-1])
    return token.removeprefix("\\")


def read(*folders: str) -> dict[str, list[Row]]:
    """The rows under each `== heading` in these folders' files."""
    sections: dict[str, list[Row]] = defaultdict(list)
    for file in (file for folder in folders for file in sorted((PHRASES / folder).glob("*.txt"))):
        heading = ""
        for number, line in enumerate(map(str.strip, read_text(file).splitlines()), 1):
            if line.startswith("== "):
                heading = line[3:]
            elif line and not line.startswith("#"):
                try:
                    sections[heading].append(parse(line))
                except ValueError as error:
                    raise TessError(f"{file} line {number}: {error}") from None
    return dict(sections)
