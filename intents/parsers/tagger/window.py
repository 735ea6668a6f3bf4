"""The part of a long utterance that the embedded model reads."""

from collections.abc import Sequence
from itertools import accumulate

from ....models.tagger import tagger

HEAD, TAIL = 64, 30  # tokens


def read(words: Sequence[str]) -> list[int]:
    """The places of the words at both ends. The middle lies inside a task or message, so the ends tell what it is."""
    if _fitting(words, HEAD + TAIL) == len(words):
        return list(range(len(words)))
    return [*range(_fitting(words, HEAD)), *range(len(words) - _fitting(words[::-1], TAIL), len(words))]


def _fitting(words: Sequence[str], room: int) -> int:
    return sum(total <= room for total in accumulate(len(tagger.pieces(word)) for word in words[:room]))
