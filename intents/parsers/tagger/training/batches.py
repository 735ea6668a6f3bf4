"""Training sentences as arrays, made on every core."""

import multiprocessing
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .....models.tagger import tagger
from ..tags import Tags
from .generator import Generator, Sample

ROW_TOKENS = 128
CHUNK = 2000  # sentences from one seed
OPEN_ROWS = 8


class Token(NamedTuple):
    id: int = 0
    hint: int = 0
    place: int = 0
    verb: int = 0
    role: int = 0
    start: int = 0
    length: int = 0
    """Of its sentence, or 0 for a token that stands for no word."""
    flags: int = 0
    """A bit for each."""


def rows(sentences: int, seed: int) -> NDArray[Any]:
    """Rows of tokens, packed with sentences so that little is padding."""
    chunks = [(seed * 1_000_000 + at, min(CHUNK, sentences - at)) for at in range(0, sentences, CHUNK)]
    _generator()
    with multiprocessing.get_context("fork").Pool() as pool:
        return np.concatenate(pool.starmap(_chunk, chunks, chunksize=1))


@cache
def _generator() -> Generator:
    return Generator(0)


def _chunk(seed: int, count: int) -> NDArray[Any]:
    generator = _generator()
    generator.random.seed(seed)
    packed: list[list[Token]] = []
    for _ in range(count):
        sentence = _encode(generator.sample(), generator.labels)
        roomy = next((row for row in packed[-OPEN_ROWS:] if len(row) + len(sentence) <= ROW_TOKENS), None)
        if roomy is None:
            packed.append(sentence)
        else:
            roomy += sentence
    return np.array([row + [Token()] * (ROW_TOKENS - len(row)) for row in packed], np.int64)


def _encode(sample: Sample, labels: Tags) -> list[Token]:
    ids, hints, sizes = tagger.tokens(sample.words, sample.hints)
    bits = {flags: sum(1 << labels.flags.index(flag) for flag in flags) for flags in set(sample.flags)}
    by_word = zip(sample.verbs, sample.roles, sample.starts, sample.flags, sizes, strict=True)
    answers = [
        (labels.verbs.index(verb), labels.roles.index(role), int(start), len(ids) - 2, bits[flags])
        for verb, role, start, flags, size in by_word
        for _ in range(size)
    ]
    return [Token(ids[at], hints[at], at, *answer) for at, answer in enumerate([(), *answers, ()])]
