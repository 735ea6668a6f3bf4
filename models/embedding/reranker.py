"""Comparing a query with a few texts word by word, each word in its context, with the sentence encoder."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np

from . import encoder
from .network import Floats

MAX_THREADS = 4


def scores(query: str, groups: Sequence[Sequence[str]], weight: Callable[[str], float]) -> Floats:
    """For each group of texts, the weighted mean over the query's words of the likeness of the nearest word there."""
    asked, weights = _tokens(query), np.array([weight(word) for word in _words(query)], np.float32)
    texts = list({text for group in groups for text in group})
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as pool:
        likeness = (np.einsum("ik,jk->ij", asked, tokens).max(axis=1, initial=0) for tokens in pool.map(_tokens, texts))
        nearest = dict(zip(texts, likeness, strict=True))
    best = np.array([np.max([nearest[text] for text in group], axis=0) for group in groups])
    return best @ weights / (weights.sum() or 1)  # type: ignore[no-any-return]


@lru_cache(maxsize=128)
def _tokens(text: str) -> Floats:
    tokens = next(encoder.load().run([text]))[1:-1]
    tokens /= np.linalg.norm(tokens, axis=1, keepdims=True)
    return tokens


def _words(text: str) -> list[str]:
    """For each token of the text, the whole word that it is a piece of."""
    words: list[list[str]] = []
    for piece in encoder.load().pieces(text)[1:-1]:
        if piece.startswith("##") and words:
            words[-1].append(piece.removeprefix("##"))
        else:
            words.append([piece])
    return ["".join(word) for word in words for _ in word]
