"""Worked examples for ollama's prompt, from the phrase files."""

from collections.abc import Sequence
from functools import cache
from random import Random
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from ...plan.clause import NONE
from ..tagger import tags
from ..tagger.training import grammar
from ..tagger.training.phrasebook import Phrasebook, Piece, words

DRAWN = 60  # of each verb
LONGEST = 16  # words; every token of a prompt costs time
# Short, so that the wording around them stands out.
STAND_INS = {
    "session": "{session=docs|the search one|mobile app|it|uploader}",
    "one": "docs|the search one|mobile app|it|uploader",
    "task": "speed up the build|add a dark theme|remove the old flags",
    "message": "add an index|use the new logo|keep the old flags",
    "prompt": "add an index|use the new logo",
    "statement": "the build is fixed|we use yarn",
    "continuation": "",
}


class Example(NamedTuple):
    text: str
    step: dict[str, Any]
    """Its verb, the words for each role, and its flags."""


def nearest(text: str, verbs: Sequence[str], counts: Sequence[int]) -> list[Example]:
    """For each verb, that many of its examples, the ones worded most like the sentence."""
    ranked = (sorted(_of(verb), key=lambda each: -fuzz.token_set_ratio(each.text, text)) for verb in verbs)
    return [example for examples, count in zip(ranked, counts, strict=False) for example in examples[:count]]


@cache
def _book() -> Phrasebook:
    book = Phrasebook(Random(0), tags.of_table())
    book.lists |= {name: [grammar.parse(row)] for name, row in STAND_INS.items()}
    return book


@cache
def _of(verb: str) -> list[Example]:
    _book().random.seed(verb)
    examples = (_example(_book().clause(verb)) for _ in range(DRAWN))
    return list({each.text: each for each in examples if len(each.text.split()) <= LONGEST}.values())


def _example(pieces: list[Piece]) -> Example:
    verb, text = pieces[0].starts, " ".join(words(pieces).split())
    if not tags.is_command(verb):
        return Example(text, {"verb": NONE})
    roles = {piece.role: " ".join(piece.text.split()) for piece in pieces if piece.role != tags.CARRIER}
    flags = [piece.flag[1:] for piece in pieces if piece.flag]
    return Example(text, {"verb": verb, **roles, **({"flags": flags} if flags else {})})
