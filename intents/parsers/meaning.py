"""The phrasing that a sentence is nearest to in meaning.

The sentence is compared with its session's name, and then each likely stretch of free text, put into a neutral word,
as the phrasings' holes are. The stretch that makes it most like a phrasing is that phrasing's slot.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...models import encoder
from .. import mentions, replies
from ..clause import Clause
from ..scene import Scene
from . import fitting, vectors
from .phrasings import HOLE, Phrasing

if TYPE_CHECKING:
    from ...models.network import Floats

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


def nearest(text: str, phrasings: Sequence[Phrasing], scene: Scene, free: bool) -> tuple[Clause, float] | None:
    """The clause, and its likeness from 0 to 1. Without `free`, no free text is looked for."""
    if len(replies.split(text)) > LONGEST_SENTENCE:
        return None
    readings, scores = compare(text, "examples", [neutral(phrasing) for phrasing in phrasings], scene, free)
    for best in np.argsort(scores, axis=None)[::-1][:TRIED]:
        reading, phrasing = readings[best // len(phrasings)], phrasings[best % len(phrasings)]
        if clause := _clause(reading, phrasing, scene):
            return clause, float(scores.flat[best])
    return None


def compare(text: str, store: str, frames: Sequence[str], scene: Scene, free: bool) -> tuple[list[Reading], "Floats"]:
    """The readings of a sentence, and a row for each with its likeness to every frame: a sentence in neutral words."""
    words = fitting.bare(replies.split(text))[:LONGEST_SENTENCE]
    readings = list(dict.fromkeys(_readings(text[words[0].start : words[-1].end] if words else "", scene, free)))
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


def _readings(text: str, scene: Scene, free: bool) -> Iterator[Reading]:
    yield Reading(text)
    place = mentions.find(text, scene)
    session = text[place[0] : place[1]] if place else ""
    if place:
        yield Reading(text[: place[0]] + SESSION + text[place[1] :], session)
    words = replies.split(text)
    for lead in range(1, min(LONGEST_LEAD + 1, len(words)) if free else 0):
        for end in range(len(words), max(len(words) - LONGEST_TAIL - 1, lead), -1):
            start, stop = words[lead].start, words[end - 1].end
            masked, hidden = text[:start] + FREE + text[stop:], fitting.span(text, words[lead:end])
            outside = place and (place[1] <= start or place[0] >= stop)
            yield (
                Reading(masked.replace(session, SESSION, 1), session, hidden)
                if outside
                else Reading(masked, "", hidden)
            )


def _clause(reading: Reading, phrasing: Phrasing, scene: Scene) -> Clause | None:
    free = _free_holes(phrasing)
    if len(free) != bool(reading.free):
        return None
    spans = dict.fromkeys(free, reading.free)
    if reading.session:
        spans |= {hole: reading.session for hole in phrasing.holes if hole not in free}
    return None if phrasing.command and len(spans) < len(phrasing.holes) else fitting.filled(phrasing, spans, scene)
