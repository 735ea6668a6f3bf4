"""The user's own commands: executables in `commands/`, which the comments at their top describe."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...base import paths

HEADER_BYTES = 8192
NAME = r"\w[\w.-]{0,99}"
STARTER = """#!/bin/sh
# Say here in one line what {name} does
#
# Each "say:" line is a way to ask for it in words. The words in a {{hole}} become an argument.
# say: run my {words} command
set -eu

echo "{name} does nothing yet; edit $0" >&2
exit 1
"""


class Custom(NamedTuple):
    name: str
    file: Path
    help: str
    notes: list[str]
    """The rest of its header."""
    sayings: list[str]


def folder() -> Path:
    return paths.config_dir() / "commands"


def find(name: str) -> Custom | None:
    """Its header is only read. Running it for its help would be running it."""
    if not re.fullmatch(NAME, name) or not _is_command(file := folder() / name):
        return None
    comments = list(_header(file))
    said = [re.match(r"(?i)(?:say|example)s?\s*:\s*(.*)", line) for line in comments]
    summary, *notes = "\n".join(line for line, say in zip(comments, said, strict=True) if not say).strip().split("\n")
    summary = re.sub(rf"(?i)^(?:desc(?:ription)?\s*:|(?:tess )?{re.escape(name)}\s*(?::|\s[-–—]+))\s*", "", summary)
    return Custom(name, file, summary, notes, [say[1].strip("\"'“” ") for say in said if say and say[1]])


def everything() -> list[Custom]:
    return list(filter(None, map(find, names())))


def names() -> list[str]:
    return sorted(file.name for file in folder().iterdir() if _is_command(file)) if folder().is_dir() else []


class Examples(Sequence[str]):
    """Every command's sayings as example phrasings, read when they are wanted."""

    def __iter__(self) -> Iterator[str]:
        for command in everything():
            for saying in command.sayings:
                holes = re.findall(r"\{\w+\}", saying := saying.replace("=", " "))
                if re.search(r"\w", re.sub(r"\{\w+\}", "", saying)) and len(set(holes)) == len(holes) <= 4:
                    yield " ".join([saying, "= commands run", command.name, *holes])

    def __getitem__(self, at: Any) -> Any:
        return [*iter(self)][at]

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _is_command(file: Path) -> bool:
    """A script that only lacks the right to run counts, so that tess can say so. A README or a note does not."""
    if not file.is_file() or not os.access(file, os.R_OK):
        return file.is_file()
    with file.open("rb") as source:
        is_script = source.read(5).removeprefix(b"\xef\xbb\xbf").startswith(b"#!")
    return is_script or (os.access(file, os.X_OK) and file.stem.upper() != "README")


def _header(file: Path) -> Iterator[str]:
    try:
        with file.open("rb") as source:
            lines = source.read(HEADER_BYTES).decode("utf-8-sig", "replace").splitlines()
    except OSError:
        return
    for line in filter(None, map(str.strip, lines)):
        if not (comment := re.match(r"(?:#+|//+|--) ?(.*)", line)):
            return
        if not re.match(r"#!|#\s*(shellcheck |-\*-|vim:)", line):
            yield comment[1]
