"""The user's phrases file, and the ways to say their custom commands."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from ....base import paths
from ....base.errors import TessError, unknown
from ....base.files import read_text
from ....base.words import split_runs, words_of
from ... import table
from ...table import Reach, command_line, user_commands
from .. import typed

MAX_FILE_BYTES = 200_000
MAX_HOLES = 4
HOLE = r"\{(\w+)\}"
_SECTIONS = ("phrasings", "nicknames")


@dataclass(frozen=True)
class Phrasing:
    text: str
    """As it is written, with its `{holes}`."""
    words: tuple[str, ...]
    """Plain words and holes."""
    verb: str
    command: tuple[str, ...]
    """The exact command that it stands for."""

    @property
    def holes(self) -> list[str]:
        return [word[1:-1] for word in self.words if word[0] == "{"]

    def takes_session(self, hole: str) -> bool:
        slot = table.verbs()[self.verb].slots.get(hole)
        return slot.arg.kind in ("session", "sessions") if slot else hole == "session"


@dataclass(frozen=True)
class Own:
    phrasings: list[Phrasing] = field(default_factory=list)
    nicknames: Mapping[str, str] = field(default_factory=dict)


def file() -> Path:
    return paths.config_dir() / "phrases"


def everything() -> list[Phrasing]:
    """Those of the phrases file, then the sayings of the custom commands, then those commands' names."""
    names = [(" ".join(split_runs(name)), name) for name in user_commands.names()]
    plain = [f"{lead}{said} = commands run {name}" for said, name in names for lead in ("", "run ") if said]
    return [*own().phrasings, *(_example(row, "commands_run") for row in (*user_commands.Examples(), *plain))]


def own() -> Own:
    try:
        status = file().stat()
    except FileNotFoundError:
        return Own()
    if status.st_size > MAX_FILE_BYTES:
        raise TessError(f"{file()} is over {MAX_FILE_BYTES // 1000} KB; shorten it")
    return _read(file(), status.st_mtime_ns, status.st_size)


@cache
def _example(row: str, verb: str) -> Phrasing:
    said, _, meant = row.partition(" = ")
    pieces = re.split(HOLE, said)
    words = [word for at, piece in enumerate(pieces) for word in ([f"{{{piece}}}"] if at % 2 else words_of(piece))]
    return Phrasing(said, tuple(words), verb, tuple(token.text for token in typed.tokens(meant)))


@lru_cache(maxsize=1)
def _read(source: Path, *_version: int) -> Own:
    phrasings, nicknames, section = [], {}, _SECTIONS[0]
    for number, line in enumerate(map(str.strip, read_text(source).splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        said, _, meant = map(str.strip, line.partition("="))
        try:
            if heading := re.fullmatch(r"\[\s*(.*?)\s*\]", line):
                if (section := heading[1].lower()) not in _SECTIONS:
                    raise unknown("section", section, _SECTIONS, "write [phrasings] or [nicknames]")
            elif not (said and meant):
                raise TessError(f"write WORDS = {'SESSION' if section == 'nicknames' else 'COMMAND'}")
            elif section == "nicknames":
                nicknames[" ".join(words_of(said))] = meant
            else:
                phrasings.append(_checked(said, meant))
        except TessError as error:
            raise TessError(f"{source} line {number}: {error}") from None
    return Own(phrasings, nicknames)


def _checked(said: str, meant: str) -> Phrasing:
    said, meant = (re.sub(HOLE, lambda hole: hole[0].lower(), side) for side in (said, meant))
    meant = re.sub(r"(?i)^tess\s+", "", meant)
    command = [token.text for token in typed.tokens(meant)]
    if not (found := command_line.find(command, Reach.WORDS)):
        raise unknown("command", command[0], table.commands(Reach.WORDS), "see tess help")
    phrasing = _example(f"{said} = {meant}", found[0].name)
    if stray := set(re.findall(HOLE, meant)) ^ set(phrasing.holes):
        raise TessError(f"{{{min(stray)}}} is on one side of the = only; put it on both")
    if len(phrasing.holes) > min(MAX_HOLES, len(phrasing.words) - 1):
        raise TessError(f"a phrasing takes at least one plain word and at most {MAX_HOLES} holes")
    return phrasing
