"""Writes docs/commands.md: `python -m tess.shell.reference > docs/commands.md`."""

import sys
from collections.abc import Iterable, Iterator

from ..intents import table
from ..intents.table import Reach, Risk, Verb, command_line
from .help import pages

INTRODUCTION = """# Commands

This page is generated from the verb table by `python -m tess.shell.reference > docs/commands.md`.

Text that follows a name is one quoted argument, or comes after `--`. Anything else is read as
[a sentence](talking.md). Without a terminal no command waits for an answer: it exits non-zero and names the flag to
pass. Output is plain when piped.
"""
NEEDS = {
    Risk.READ: "",
    Risk.CHANGE: " It runs when tess is sure.",
    Risk.APPROVAL: " It waits for a yes, unless that dialog was shown.",
    Risk.HIGH: " It waits for a yes.",
}


def reference() -> str:
    table.load("tess.shell.verbs")
    parts = [INTRODUCTION, _table("flag of every command", command_line.COMMON_FLAGS.items())]
    for group, verbs in pages.grouped(table.verbs().values()).items():
        parts += [f"## {group.capitalize()}\n", *(part for verb in verbs for part in _section(verb))]
    return "\n".join(parts)


def _section(verb: Verb) -> Iterator[str]:
    also = "".join(f" Also `tess {alias}`." for alias in verb.aliases)
    yield f"### {verb.command}\n\n`{pages.usage(verb)}`: {verb.help}.{also}\n"
    if slots := pages.shown_slots(verb):
        yield _table("argument", ((pages.spelling(slot), pages.meaning(slot)) for slot in slots))
    if verb.examples and Reach.WORDS in verb.reach:
        yield f"In words: {', '.join(f'`{saying}`' for saying in pages.sayings(verb))}.{NEEDS[verb.risk]}\n"


def _table(heading: str, rows: Iterable[tuple[str, str]]) -> str:
    cells = [(heading, "meaning"), ("---", "---"), *((f"`{name}`", meaning) for name, meaning in rows)]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |\n" for row in cells)


if __name__ == "__main__":
    sys.stdout.write(reference())
