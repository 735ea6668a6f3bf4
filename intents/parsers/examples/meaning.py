"""The phrasing that a sentence is nearest to in meaning.

The sentence is compared with its session's name, and then each likely stretch of free text, put into a neutral word,
as the phrasings' holes are. The stretch that makes it most like a phrasing is that phrasing's slot.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....base.words import split_words, words_of
from ....models.embedding import encoder
from ...language import replies
from ...names import mentions
from ...plan.clause import Clause
from ...plan.context import Context
from . import fitting, vectors
from .phrasings import HOLE, Phrasing

if TYPE_CHECKING:
    from ....models.embedding.network import Floats

SESSION, FREE = "it", "something"
LONGEST_LEAD, LONGEST_TAIL = 5, 3  # words around free text
LONGEST_SENTENCE = 60
FREE_TEXT_COST = 0.16  # hiding words makes a sentence look like more phrasings, less so the more are left
CARRIER_GAIN = 0.02
TRIED = 12


class Reading(NamedTuple):
    masked: str
    session: str = ""
    free: str = ""


def warm(phrasings: Sequence[Phrasing]) -> None:
    encoder.load()
    vectors.of("examples", [neutral(phrasing) for phrasing in phrasings])


def nearest(text: str, phrasings: Sequence[Phrasing], context: Context, free: bool) -> tuple[Clause, float] | None:
    """The clause, and its likeness from 0 to 1. Without `free`, no free text is looked for."""
    if len(split_words(text)) > LONGEST_SENTENCE:
        return None
    readings, scores = compare(text, "examples", [neutral(phrasing) for phrasing in phrasings], context, free)
    for best in np.argsort(scores, axis=None)[::-1][:TRIED]:
        reading, phrasing = readings[best // len(phrasings)], phrasings[best % len(phrasings)]
        if clause := _clause(reading, phrasing, context):
            return clause, float(scores.flat[best])
    return None


def compare(
    text: str, store: str, frames: Sequence[str], context: Context, free: bool
) -> tuple[list[Reading], "Floats"]:
    """The readings of a sentence, and a row for each with its likeness to every frame: a sentence in neutral words."""
    words = fitting.bare(split_words(text))[:LONGEST_SENTENCE]
    readings = list(dict.fromkeys(_readings(text[words[0].start : words[-1].end] if words else "", context, free)))
    # Each reading costs a pass of the encoder, so free text is followed only by words that some frame ends in.
    endings = {frame.rpartition(" ")[2].lower() for frame in frames if FREE in frame} | {SESSION}
    readings = [r for r in readings if not r.free or r.masked.rpartition(" ")[2].lower() in endings]
    scores = encoder.encode([reading.masked for reading in readings]) @ vectors.of(store, frames).T
    holed = np.array([FREE in frame for frame in frames])
    for row, reading in zip(scores, readings, strict=True):
        if reading.free:
            row[:] = np.where(holed, row - FREE_TEXT_COST + CARRIER_GAIN * len(reading.masked.split()), 0)
    return readings, scores


def neutral(phrasing: Phrasing) -> str:
    return re.sub(HOLE, lambda hole: SESSION if phrasing.takes_session(hole[1]) else FREE, phrasing.text).rstrip("?.")


def _free_holes(phrasing: Phrasing) -> list[str]:
    return [hole for hole in phrasing.holes if not phrasing.takes_session(hole)]


def _readings(text: str, context: Context, free: bool) -> Iterator[Reading]:
    places, words = mentions.find(text, context), split_words(text)
    yield Reading(text)
    yield _masked(text, places[:1])
    yield _masked(text, [place for place in places if words_of(text[slice(*place)]) not in replies.forms("pronouns")])
    for lead in range(1, min(LONGEST_LEAD + 1, len(words)) if free else 0):
        for end in range(len(words), max(len(words) - LONGEST_TAIL - 1, lead), -1):
            start, stop = words[lead].start, words[end - 1].end
            if not any(before < edge < after for before, after in places for edge in (start, stop)):
                outside = [(before, after) for before, after in places if after <= start or before >= stop]
                yield _masked(text, outside[:1], (start, stop))._replace(free=fitting.span(text, words[lead:end]))


def _masked(text: str, sessions: Sequence[tuple[int, int]], free: tuple[int, int] | None = None) -> Reading:
    masks = [(place, SESSION) for place in sessions] + ([(free, FREE)] if free else [])
    masked = text
    for (start, end), word in sorted(masks, reverse=True):
        masked = masked[:start] + word + masked[end:]
    return Reading(masked, text[slice(*sessions[0])] if sessions else "")


def _clause(reading: Reading, phrasing: Phrasing, context: Context) -> Clause | None:
    free = _free_holes(phrasing)
    if len(free) != bool(reading.free):
        return None
    spans = dict.fromkeys(free, reading.free)
    if reading.session:
        spans |= {hole: reading.session for hole in phrasing.holes if hole not in free}
    return None if phrasing.command and len(spans) < len(phrasing.holes) else fitting.filled(phrasing, spans, context)
