"""Comparing a query with passages word by word, each word in its context.

A passage's words are kept as a sketch, so that no passage goes through the network when somebody is waiting. For each
telling word, the sketch holds the signs of how its vector differs from the passage's own.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..common_words import COMMON
from . import encoder
from .network import Floats

BITS = 256  # for a word
SHARED = 0.45  # how much of a word's vector is its passage's, as a rule
STEP = 0.085  # what a sign stands for, so that a word is about as like itself as it would be in full


class Encoded(NamedTuple):
    vector: Floats
    words: list[str]
    vectors: Floats
    """One row for each word. Like `vector`, each has the length 1."""


def read(text: str) -> Encoded:
    network = encoder.tuned()
    tokens, words, starts = next(network.run([text])), list[str](), []
    for at, piece in enumerate(network.pieces(text)[1:-1]):
        if piece.startswith("##") and words:
            words[-1] += piece.removeprefix("##")
        else:
            words.append(piece)
            starts.append(at)
    vectors = np.add.reduceat(_unit(tokens[1:-1]), np.array(starts, np.intp))
    return Encoded(_unit(tokens.mean(axis=0)), words, _unit(vectors))


def sketch(passage: Encoded) -> bytes:
    telling = [at for at, word in enumerate(passage.words) if word.isalnum() and word not in COMMON]
    return np.packbits((passage.vectors[telling] > SHARED * passage.vector)[:, :BITS]).tobytes()


def scores(query: Encoded, weight: Callable[[str], float], sketches: Sequence[bytes], vectors: Floats) -> Floats:
    """For each passage, the weighted mean over the query's words of the likeness of the nearest word there."""
    asked, weights = query.vectors[:, :BITS], np.array(list(map(weight, query.words)), np.float32)
    sizes = np.array([len(each) * 8 // BITS for each in sketches])
    bits = np.unpackbits(np.frombuffer(b"".join(sketches), np.uint8)).reshape(-1, BITS).astype(np.float32)
    likeness = STEP * (2 * np.einsum("ik,jk->ij", bits, asked) - asked.sum(axis=1))
    nearest = SHARED * np.einsum("ik,jk->ij", vectors, query.vectors)
    nearest[sizes > 0] += np.maximum.reduceat(likeness, (np.cumsum(sizes) - sizes)[sizes > 0])
    return nearest @ weights / (weights.sum() or 1)  # type: ignore[no-any-return]


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)  # type: ignore[no-any-return]
