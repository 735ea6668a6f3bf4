"""Worked examples for ollama's prompt, from the phrase files and the verbs' own examples."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ... import table
from ...plan.clause import NONE, OTHER, TASK
from ...plan.context import Context
from ..examples import meaning, phrasings, vectors
from ..examples.phrasings import HOLE, Phrasing
from ..tagger.tags import CARRIER, SESSION, TEXT, VERBS
from ..tagger.training import grammar
from ..tagger.training.generator import TEXT_LISTS, Generator, Piece

STORE = "prompt-examples"
LONGEST = 14  # words; every token of a prompt costs time
MOST_OF_A_VERB = 3
CONSIDERED = 100
WHOLE_WEIGHT = 0.5
SOFTNESS = 0.05  # how much less alike an example may be and still speak for its verb
# Short, so that the wording around them stands out.
STAND_INS = {
    "session": "{session=docs|the search one|mobile app|it|the idle one|uploader|the claude one}",
    "one": "docs|the search one|mobile app|it|uploader",
    "task": "speed up the build|add a dark theme|remove the old flags",
    "tasking": "the slow build|adding a dark theme",
    "message": "add an index|use the new logo|keep the old flags",
    "statement": "the build is fixed|we use yarn",
    "question": "why the build is slow|if it needs a key",
    "todo": "renew the domain|write the release notes",
    "query": "the slow build|dark themes",
}


class Example(NamedTuple):
    text: str
    frame: str
    steps: list[dict[str, str]]
    """Each has its verb, and the words for each slot."""


def warm() -> None:
    vectors.of(STORE, [example.frame for example in _pool()])


def nearest(text: str, context: Context) -> list[list[Example]]:
    """The examples most like a sentence, in a group for each sequence of verbs. The likeliest come first."""
    pool = _pool()
    readings, scores = meaning.compare(text, STORE, [example.frame for example in pool], context, free=True)
    # Hiding words flatters the verbs that take text, so the likeness with nothing hidden counts too.
    likeness = scores.max(axis=0) + WHOLE_WEIGHT * scores[[not reading.free for reading in readings]].max(axis=0)
    groups: dict[tuple[str, ...], list[int]] = {}
    for at in np.argsort(-likeness)[:CONSIDERED]:
        groups.setdefault(tuple(step["verb"] for step in pool[at].steps), []).append(at)
    best = [group[:MOST_OF_A_VERB] for group in groups.values()]
    best.sort(key=lambda group: -np.logaddexp.reduce(likeness[group] / SOFTNESS))
    return [[pool[at] for at in group] for group in best]


@cache
def _pool() -> list[Example]:
    table_rows = [row for row in phrasings.of_table() if row.verb not in VERBS and not row.command]
    examples = [_example(pieces) for pieces in (*_from_phrase_files(), *map(_from_table, table_rows))]
    return list({example.frame: example for example in examples if len(example.text.split()) <= LONGEST}.values())


def _from_phrase_files() -> Iterator[list[Piece]]:
    generator = Generator(seed=0)
    generator.lists |= {name: [grammar.parse(STAND_INS[name])] for name in ("session", "one", *TEXT_LISTS)}
    for verb, rows in generator.rows.items():
        for row in rows if verb in (*VERBS, "compound") and verb not in (OTHER, TASK) else ():
            generator.random.seed(repr(row))  # so that a new row leaves the others, and their stored vectors, alone
            start = [] if verb == "compound" else [Piece("", starts=verb)]
            yield [*start, *generator.expand(row, tagged=verb != NONE)]


def _from_table(phrasing: Phrasing) -> list[Piece]:
    slots = table.verbs()[phrasing.verb].slots

    def filler(hole: str) -> Piece:
        slot = slots[hole]
        if phrasing.takes_session(hole):
            return Piece("docs", SESSION)
        return Piece(slot.choices[0] if slot.choices else "3" if slot.type in (int, float) else "search", hole)

    parts = re.split(HOLE, phrasing.text)
    return [
        Piece("", starts=phrasing.verb),
        *(filler(part) if at % 2 else Piece(part) for at, part in enumerate(parts)),
    ]


def _example(pieces: Sequence[Piece]) -> Example:
    steps: list[dict[str, str]] = []
    for piece in pieces:
        if piece.starts:
            steps.append({"verb": piece.starts if piece.starts in table.verbs() and piece.starts != "answer" else NONE})
        elif piece.role != CARRIER and steps[-1]["verb"] != NONE:
            steps[-1][piece.role] = " ".join(piece.text.split())
    neutral = {SESSION: meaning.SESSION, TEXT: meaning.FREE}
    text, frame = "".join(p.text for p in pieces), "".join(neutral.get(p.role, p.text) for p in pieces)
    return Example(" ".join(text.split()), " ".join(frame.split()).rstrip("?."), steps)
