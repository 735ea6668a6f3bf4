"""Finding a deploy in a shell line, and in the package scripts, recipes and script files that it would run."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .. import shell_words
from ..shell_words import Simple
from . import lines, packages, recipes, scripts
from .source import Source, within

MAX_SOURCES = 2000


class Deploy(NamedTuple):
    command: str
    where: str  # the script that holds it; empty for the line itself


def find(line: str, folder: Path, denied: Sequence[str]) -> Deploy | None:
    if command := lines.find(line, denied):
        return Deploy(command, "")
    todo, seen = deque([Source(line, folder, "")] if denied and line else []), set[tuple[str, Path]]()
    while todo and len(seen) < MAX_SOURCES:
        source = todo.popleft()
        if source[:2] in seen:
            continue
        seen.add(source[:2])
        likely = lines.suspects(source.text, denied)
        for simple, place in _commands(source):
            if likely and (command := lines.find_in(simple, likely)):
                return Deploy(command, source.label)
            todo += _run_by(simple, source._replace(folder=place))
    return None


def _run_by(simple: Simple, source: Source) -> Iterator[Source]:
    yield from (source._replace(text=inner) for inner in simple.substitutions)
    if lines.is_only_text(simple):
        if "|" not in source.text or not re.search(r"\|\s*(?:ba|z)?sh\b", source.text):
            return
        simple = simple._replace(words=["sh", *simple.words[1:]])
    yield from (source._replace(text=inner) for inner in lines.texts_of(simple))
    yield from scripts.run_by(simple, source.folder, source.text)
    for at, name in enumerate(map(lines.name_of, simple.words)):
        for reader in (packages, recipes):
            if re.fullmatch(reader.PROGRAMS, name):
                yield from reader.run_by([name, *simple.words[at + 1 :]], source.folder)


def _commands(source: Source) -> Iterator[tuple[Simple, Path]]:
    """Each with the variables filled in that the text sets plainly, and with each folder that it may run in."""
    commands = shell_words.split(source.text)
    if commands is None:
        commands = [simple for line in source.text.splitlines() for simple in shell_words.split(line) or ()]
    folder, values = source.folder, {"HOME": str(Path.home())}
    for simple in map(Simple.bare, commands):
        words = _filled(simple, values | {"PWD": str(folder)})
        assigned = re.fullmatch(r"(?:(?:export|local|readonly) )?(\w+)=(.{0,500})", " ".join(words))
        if assigned and len(words) <= 2:
            values[assigned[1]] = assigned[2]
        for place in dict.fromkeys((folder, source.folder) if "(" in source.text else (folder,)):  # a subshell ends
            yield simple._replace(words=words), place
        if words[:1] in (["cd"], ["pushd"]):
            folder = within(folder, words[-1])


def _filled(simple: Simple, values: dict[str, str]) -> list[str]:
    def value(found: re.Match[str]) -> str:
        return values.get(found[1] or found[2], found[3] or found[0])

    filled = [re.sub(r"\$(\w+)|\$\{(\w+):?-([^}]*)\}", value, word) for word in simple.words]
    # A variable that is a whole word may hold several.
    return [part for old, new in zip(simple.words, filled, strict=True) for part in _split(old, new)]


def _split(old: str, new: str) -> list[str]:
    return new.split() if re.fullmatch(r"\$\w+", old) else [new]
