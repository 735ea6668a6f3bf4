"""Training sentences as arrays, made on every core."""

import itertools
import multiprocessing
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .....models.tagger import tagger
from .. import window
from ..tags import Tags
from .difficulty import Difficulty
from .generator import Generator, Sample

ROW_TOKENS = window.HEAD + window.TAIL + 2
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
    row: int = 0


class Source:
    """Make it before torch is loaded, since a process that has loaded torch is not safe to fork."""

    def __init__(self, seed: int) -> None:
        self.seeds = itertools.count(seed * 1_000_000)
        _generator()
        self.pool = multiprocessing.get_context("fork").Pool()

    def rounds(self, sizes: Sequence[int], difficulty: Difficulty) -> Iterator[NDArray[Any]]:
        """For each number of sentences, rows of tokens that are packed with them. The next are made meanwhile."""
        coming = self._order(sizes[0], difficulty)
        for size in (*sizes[1:], 0):
            made, coming = coming, self._order(size, difficulty)
            yield np.concatenate(made.get())

    def _order(self, sentences: int, difficulty: Difficulty) -> Any:
        known = Difficulty(dict(difficulty.rows))  # the pool reads its arguments later, in a thread
        chunks = [(next(self.seeds), min(CHUNK, sentences - at), known) for at in range(0, sentences, CHUNK)]
        return self.pool.starmap_async(chunk, chunks, chunksize=1)


@cache
def _generator() -> Generator:
    return Generator(0)


def chunk(seed: int, count: int, difficulty: Difficulty) -> NDArray[Any]:
    generator = _generator()
    generator.random.seed(seed)
    generator.difficulty = difficulty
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
        (labels.verbs.index(verb), labels.roles.index(role), int(start), len(ids) - 2, bits[flags], sample.row)
        for verb, role, start, flags, size in by_word
        for _ in range(size)
    ]
    return [Token(ids[at], hints[at], at, *answer) for at, answer in enumerate([(), *answers, ()])]
