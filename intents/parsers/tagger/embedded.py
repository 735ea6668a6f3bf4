"""The embedded parser: one pass of a small encoder finds an utterance's clauses, verbs, flags and spans."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ....base.words import split_pieces
from ....models.tagger import tagger
from ....sessions.row import Row
from ...language import vocabulary
from ...plan.clause import NONE, UNSURE, Clause
from . import decoding, edges, hints, negations, passed_over, plain_names, tags, whole_text, window
from .decoding import Reading


def parse(text: str, fleet: Sequence[Row], nicknames: Sequence[str] = ()) -> list[Clause]:
    """At least one clause. What is not a command is a single clause with the verb `none`."""
    if not any(character.isalnum() for character in text):
        return [Clause(NONE, said=text)]
    names = [*nicknames, *(name for row in fleet for name in (row.name, row.feature) if name)]

    def read(text: str) -> list[Reading]:
        every = split_pieces(text)
        words = [every[at] for at in window.read([word.text for word in every])]
        said = [word.text for word in words]
        marks = hints.hints(said, names, (row.task for row in fleet))
        said = [word if mark else _respelled(word) for word, mark in zip(said, marks, strict=True)]

        def reading(said: list[str]) -> list[Reading]:
            return decoding.readings(text, words, tagger.scores(said, marks), marks, tags.trained())

        found = [edges.widened(text, each, names) for each in plain_names.reread(said, marks, reading)]
        return [passed_over.with_its_limits(text, negations.kept(text, each)) for each in found]

    def is_live(mention: str) -> bool:
        return max(hints.hints(mention.split(), names, ()), default=0) >= hints.Hint.PART

    first = whole_text.with_own_flags(text, read(text), read)
    found = whole_text.clauses(text, first, read, is_live)
    found = [replace(clause, rivals=first[0].rivals) for clause in found]
    commands = [clause for clause in found if clause.verb != NONE]
    if not commands:
        return [replace(found[0], said=text)]
    commands = passed_over.with_the_unread(text, commands)
    if len(commands) < len(found):  # what was passed over may take the command back
        passed = tuple(clause.said for clause in found if clause.verb == NONE)
        return [replace(clause, confidence=UNSURE, unused=(*clause.unused, *passed)) for clause in commands]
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
