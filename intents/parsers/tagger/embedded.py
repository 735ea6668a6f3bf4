"""The embedded parser: one pass of a small encoder finds an utterance's clauses, verbs and spans."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from types import MappingProxyType

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ....base.words import Word, split_pieces
from ....models.tagger import tagger
from ....sessions.row import Row
from ...language import vocabulary
from ...plan.clause import NONE, Clause
from . import decoding, hints

HEAD, TAIL = 56, 22  # tokens read from the ends of a long utterance: training sees no longer sentence
UNSURE = 0.5


def parse(text: str, fleet: Sequence[Row], nicknames: Mapping[str, str] = MappingProxyType({})) -> list[Clause]:
    """At least one clause. What is not a command is a single clause with the verb `none`."""
    every = split_pieces(text)
    if not any(word.text[0].isalnum() for word in every):
        return [Clause(NONE, said=text)]
    words = _ends(every)
    said = [word.text for word in words]
    names = [*nicknames, *(name for row in fleet for name in (row.name, row.feature) if name)]
    marks = hints.hints(said, names, (row.task for row in fleet))
    said = [word if mark else _respelled(word) for word, mark in zip(said, marks, strict=True)]
    found = decoding.clauses(text, words, tagger.scores(said, marks), marks)
    commands = [clause for clause in found if clause.verb != NONE]
    if not commands:
        return [replace(found[0], said=text)]
    if len(commands) < len(found) or len(words) < len(every):  # what was passed over may take the command back
        return [replace(clause, confidence=min(clause.confidence, UNSURE)) for clause in commands]
    return commands


def warm() -> None:
    parse("who is blocked", ())


def _respelled(word: str) -> str:
    """`stauts` as `status`. A word that the encoder knows is no slip."""
    if len(word) < 4 or len(tagger.pieces(word)) == 1:
        return word
    near = process.extract(word.lower(), list(vocabulary.meanings("spelling")), scorer=OSA.distance, score_cutoff=1)
    slips = [known for known, _, _ in near if len(known) > 4 or sorted(known) == sorted(word.lower())]
    return slips[0] if len(slips) == 1 and not word.lower().startswith(slips[0]) else word


def _ends(words: list[Word]) -> list[Word]:
    """The middle of a long utterance lies inside its task or message, so the ends tell what it is."""
    if _fitting(words, HEAD + TAIL) == len(words):
        return words
    return words[: _fitting(words, HEAD)] + words[-_fitting(words[::-1], TAIL) :]


def _fitting(words: Sequence[Word], room: int) -> int:
    sizes = (len(tagger.pieces(word.text)) for word in words[:room])
    return sum(total <= room for total in accumulate(sizes))
