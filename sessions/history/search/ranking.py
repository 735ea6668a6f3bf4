"""Ranking documents by their words and their meaning.

There are three rounds, each dearer and over fewer documents: keywords and a document's mean vector; the vectors of its
passages; and a word-by-word comparison with its best passage and its first.
"""

import time
from collections.abc import Collection, Sequence
from functools import cached_property
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....models.common_words import COMMON
from ....models.embedding import encoder, reranker
from .. import index
from ..index import Document, Hit, embeddings, passages
from ..index.embeddings import Floats, Ids
from ..index.passages import Speaker
from .keywords import Keywords, Lexicon
from .matrix import Matrix

Signals = dict[str, Floats]

CANDIDATES, FINALISTS = 100, 12
RELATED = 0.25  # the cosine below which a document with none of the words is not shown
WORDS_IN_PASSAGE, USER_IN_PASSAGE = 0.25, 0.05  # what they add to a cosine in choosing a document's best passage
QUERY_DAMPING = 0.7  # at 1, a query's words would count the same however many and however rare they are
COMMON_RARITY = 1.5
RECENT_HALF_LIFE = 7 * 86400
CHANCE = 0.25  # of an unknown word's weight: what a match of everyday words is discounted by
# Fitted by listwise logistic regression, so a difference in score is a logarithm of odds.
WEIGHTS = {  # in each round
    "words": (1.0, 0.2, 0),  # the query's words in one passage
    "user_words": (2.1, 0.7, 0.8),  # in one of the user's
    "all_words": (3.1, 2.2, 1.2),  # nearly all of them in one passage
    "spread": (1.4, 1.6, 0.9),  # over the whole document
    "phrases": (1.2, 0.9, 0.7),
    "size": (-0.4, 0, 0),  # a long document matches more by chance
    "prompts": (0, -0.55, -0.55),
    "whole": (21, 9.4, 7.3),  # the cosine with the document's mean vector
    "first": (0, 5.3, 4.8),  # with its first passage
    "user": (0, 4.6, 5.4),  # with the user's nearest
    "best": (0, 6.2, 0),  # with its best, counting that passage's words too
    "word_by_word": (0, 0, 15.7),
    "recent": (0.3, 0.3, 0.3),  # these two are chosen, not fitted
    "here": (0.3, 0.3, 0.3),
}


class _Found(NamedTuple):
    """Where a query's words are, by slot."""

    scores: Floats
    ids: Ids


class _Near(NamedTuple):
    """What the vectors of the candidates' passages tell."""

    signals: Signals
    cosines: Floats
    """Each document's highest."""
    best: Ids
    """Each document's best passage."""
    encoded: NDArray[np.bool_]
    """Which slots have a vector."""


class Ranker:
    """Without `meaning` it goes by keywords alone."""

    def __init__(self, documents: Sequence[Document], meaning: bool) -> None:
        self._documents, self._meaning, self._slots = documents, meaning, Matrix(documents)
        self._updated, self._dirs = np.array([each.updated for each in documents]), [each.dir for each in documents]
        self._lexicon = Lexicon(encoder.knows if self._meaning else lambda word: False)

    def rank(self, text: str, allowed: Sequence[int], here: Collection[str], limit: int, thorough: bool) -> list[Hit]:
        """The best of the documents at the positions `allowed`. Those in the folders `here` get a small lead."""
        keywords = self._lexicon.read(text)
        signals, found = self._match(keywords)
        signals["recent"] = np.exp2(np.minimum(self._updated - time.time(), 0) / RECENT_HALF_LIFE, dtype=np.float32)
        signals["here"] = np.fromiter(map(here.__contains__, self._dirs), np.float32)
        vector = encoder.encode([keywords.meant])[0] if self._meaning else None
        if vector is not None:
            signals["whole"] = self._whole(vector)
        order = self._order(np.array(allowed), signals, stage=0)[: max(limit, CANDIDATES)]

        near = self._compare(vector, order, found)
        signals |= near.signals
        order = order[(signals["words"][order] > 0) | (near.cosines[order] >= RELATED)]
        order = self._order(order, signals, stage=1 if near.cosines.any() else 0)[: max(limit, FINALISTS)]
        best = {at: self._best_passage(at, found, near) for at in order.tolist()}

        if thorough and self._meaning and len(finalists := order[:FINALISTS]) > 1:
            likeness = self._word_by_word(keywords.meant, [best[at] for at in finalists.tolist()])
            signals["word_by_word"] = self._filled(finalists, likeness, quantile=0)
            order[:FINALISTS] = self._order(finalists, signals, stage=2)

        starts = [term.text[: max(len(term.text) - 3, 4)] for term in keywords.words]
        return [
            Hit(self._documents[at], best[at], starts, float(near.cosines[at]), float(signals["covered"][at]))
            for at in order[:limit].tolist()
        ]

    def _order(self, positions: Ids, signals: Signals, stage: int) -> Ids:
        scores = sum((WEIGHTS[name][stage] * signals[name] for name in WEIGHTS if name in signals), np.float32(0))
        return positions[np.argsort(-scores[positions], kind="stable")]

    def _match(self, keywords: Keywords) -> tuple[Signals, _Found]:
        slots = self._slots
        words, phrases = np.zeros((2, slots.count), np.float32)
        ids, spread, total = np.zeros(slots.count, np.int64), np.zeros(len(slots.ids), np.float32), 0.0
        for terms, scores in ((keywords.words, words), (keywords.phrases, phrases)):
            for term in terms:
                placed = slots.place(term.ids)
                counts = np.bincount(placed.positions, minlength=len(slots.ids))
                in_documents = log(1 + (len(counts) + 1) / (np.count_nonzero(counts) + 0.5))
                weight = term.trust * (in_documents + log((slots.count + 1) / (len(placed.ids) + 0.5))) / 2
                scores[placed.slots] += weight
                ids[placed.slots] = placed.ids
                if scores is words:
                    spread += weight * counts / (counts + 0.3 + 0.9 * slots.sizes / slots.sizes.mean())  # BM25
                    total += weight
        scale = max(total, 1) ** -QUERY_DAMPING
        signals = {
            "words": slots.best(words) * scale,
            "user_words": slots.best(words * (ids & passages.SPEAKER_MASK != Speaker.AGENT)) * scale,
            "spread": spread * scale,
            "phrases": slots.best(phrases) * scale,
            "all_words": (slots.best(words) / (total or 1)) ** 3,
            "covered": slots.best(words) / (total + (keywords.unknown + CHANCE) * log(2 * slots.count + 2)),
            "size": np.log(slots.sizes, dtype=np.float32),
        }
        return signals, _Found(words * scale, ids)

    @cached_property
    def _centres(self) -> tuple[Ids, Floats]:
        documents, vectors = embeddings.centres()
        positions = self._slots.positions(documents)
        return positions[positions >= 0], vectors[positions >= 0]

    def _whole(self, vector: Floats) -> Floats:
        positions, centres = self._centres
        return self._filled(positions, np.einsum("ij,j->i", centres, vector), quantile=0.9)

    def _compare(self, vector: Floats | None, candidates: Ids, found: _Found) -> _Near:
        count = len(self._documents)
        near = _Near({}, np.zeros(count, np.float32), np.zeros(count, np.int64), np.zeros(self._slots.count, np.bool_))
        if vector is None:
            return near
        ids, vectors = embeddings.load(self._slots.ids[candidates].tolist())
        _, positions, slots = self._slots.place(ids)
        starts = np.flatnonzero(np.diff(positions, prepend=-1))
        similar = np.einsum("ij,j->i", vectors.astype(np.float32), vector) / embeddings.SCALE
        speakers = ids & passages.SPEAKER_MASK
        spoken = speakers != Speaker.AGENT
        joint = similar + WORDS_IN_PASSAGE * found.scores[slots] + USER_IN_PASSAGE * spoken
        rising = np.argsort(joint)
        shown = rising[speakers[rising] != Speaker.HEADING]
        near.best[positions[shown]] = ids[shown]  # of a document's passages, the last one written stays
        near.cosines[positions[starts]] = np.maximum.reduceat(similar, starts)
        near.encoded[slots] = True
        for name, values in (
            ("first", similar[starts]),
            ("user", np.maximum.reduceat(similar * spoken, starts)),
            ("best", np.maximum.reduceat(joint, starts)),
            ("prompts", np.log1p(np.add.reduceat(spoken, starts, dtype=np.float32))),
        ):
            near.signals[name] = self._filled(positions[starts], values, quantile=0.75)
        return near

    def _filled(self, positions: Ids, values: Floats, quantile: float) -> Floats:
        """A document that has no vectors yet is given the benefit of the doubt, and left to its keywords."""
        guess = np.sort(values)[int(len(values) * quantile)] if len(values) else 0
        filled = np.full(len(self._documents), guess, np.float32)
        filled[positions] = values
        return filled

    def _best_passage(self, position: int, found: _Found, near: _Near) -> int:
        """The nearest, unless the one with most of the words has no vector to compete with."""
        own = self._slots.of(position)
        slot = own.start + found.scores[own].argmax()
        return int(found.ids[slot] if found.scores[slot] and not near.encoded[slot] else near.best[position])

    def _word_by_word(self, text: str, best: Sequence[int]) -> Floats:
        def rarity(word: str) -> float:
            if word in COMMON or not word.isalnum():
                return COMMON_RARITY
            return log((self._slots.count + 100) / (len(self._lexicon.holding(word)) + 3))

        texts = [(index.text(id), index.opening(id >> passages.DOCUMENT_SHIFT)) for id in best]
        return reranker.scores(text, texts, rarity)
