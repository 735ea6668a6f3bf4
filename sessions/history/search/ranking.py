"""Ranking documents by their words and their meaning.

There are three rounds, each dearer and over fewer documents: keywords and a document's mean vector; the vectors of its
passages; and a word-by-word comparison with the best of those.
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
from ..index import Document, Hit, embeddings, passages
from ..index.embeddings import Floats, Ids
from ..index.passages import Speaker
from .keywords import Keywords, Lexicon
from .matrix import Matrix

Signals = dict[str, Floats]

CANDIDATES, FINALISTS = 60, 16
NEAREST_PASSAGES = 6  # of a finalist
RELATED = 0.3  # the cosine below which a document with none of the words is not shown
WORDS_IN_PASSAGE, USER_IN_PASSAGE = 0.25, 0.05  # what they add to a cosine in choosing a document's best passage
QUERY_DAMPING = 0.7  # at 1, a query's words would count the same however many and however rare they are
COMMON_RARITY = 1.5
RECENT_HALF_LIFE = 7 * 86400
CHANCE = 0.25  # of an unknown word's weight: what a match of everyday words is discounted by
# Fitted by listwise logistic regression, so a difference in score is a logarithm of odds.
WEIGHTS = {  # in each round
    "words": (1.0, 0, 0),  # the query's words in one passage
    "user_words": (1.6, 0.2, 0.6),  # in one of the user's
    "all_words": (3.1, 2.6, 2.4),  # nearly all of them in one passage
    "spread": (2.1, 1.8, 1.5),  # over the whole document
    "phrases": (1.5, 1.6, 1.2),
    "size": (-0.6, 0, 0),  # a long document matches more by chance
    "prompts": (0, -0.9, -1.0),
    "whole": (22.5, 6.1, 4.6),  # the cosine with the document's mean vector
    "first": (0, 6.1, 6.0),  # with its first passage
    "user": (0, 4.7, 4.4),  # with the user's nearest
    "best": (0, 9.5, 0),  # with its best, counting that passage's words too
    "word_by_word": (0, 0, 22.8),
    # The rest are chosen, not fitted.
    "deed_words": (1.2, 1.2, 1.2),  # the query's words among its files, commits and pull requests
    "deed_number": (4, 4, 4),  # nearly all of them there, with a number, which tells the encoder little
    "recent": (0.3, 0.3, 0.3),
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
    ids: Ids
    """The passages that have one. The rest are in their order."""
    positions: Ids
    vectors: Floats
    joint: Floats
    """How near each is, counting its words too."""


class Ranker:
    """Without `meaning` it goes by keywords alone."""

    def __init__(self, documents: Sequence[Document], meaning: bool) -> None:
        self._documents, self._meaning, self._slots = documents, meaning, Matrix(documents)
        self._updated, self._dirs = np.array([each.updated for each in documents]), [each.dir for each in documents]
        self._lexicon = Lexicon(encoder.knows if self._meaning else lambda word: False)

    def rank(self, text: str, allowed: Sequence[int], here: Collection[str], limit: int) -> list[Hit]:
        """The best of the documents at the positions `allowed`. Those in the folders `here` get a small lead."""
        keywords = self._lexicon.read(text)
        signals, found = self._match(keywords)
        signals["recent"] = np.exp2(np.minimum(self._updated - time.time(), 0) / RECENT_HALF_LIFE, dtype=np.float32)
        signals["here"] = np.fromiter(map(here.__contains__, self._dirs), np.float32)
        query = reranker.read(keywords.meant) if self._meaning else None
        if query:
            signals["whole"] = self._whole(query.vector)
        order = _by(_scores(signals, stage=0), np.asarray(allowed))[: max(limit, CANDIDATES)]

        near = self._compare(query, order, found)
        signals |= near.signals
        order = order[(signals["words"][order] > 0) | (near.cosines[order] >= RELATED)]
        order = _by(scores := _scores(signals, stage=1 if near.cosines.any() else 0), order)

        if query and near.cosines[finalists := order[:FINALISTS]].any():
            signals["word_by_word"] = self._word_by_word(query, finalists, near)
            scores = _scores(signals, stage=2)
            scores[order[FINALISTS:]] = -np.inf
            order[:FINALISTS] = _by(scores, finalists)

        starts = [term.text[: max(len(term.text) - 3, 4)] for term in keywords.words]
        measures = np.column_stack((near.cosines, signals["covered"], scores))
        return [
            Hit(self._documents[at], self._best_passage(at, found, near), starts, *measures[at].tolist())
            for at in order[:limit].tolist()
        ]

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
        asked = total * (1 + keywords.unknown / max(len(keywords.words), 1))  # a word that nobody has is still missed
        scale = max(total, 1) ** -QUERY_DAMPING
        in_one, in_deeds = slots.best(words), slots.best(words * (ids & passages.SPEAKER_MASK == Speaker.DEEDS))
        signals = {
            "words": in_one * scale,
            "user_words": slots.best(words * _is_users(ids)) * scale,
            "deed_words": in_deeds * scale,
            "spread": spread * scale,
            "phrases": slots.best(phrases) * scale,
            "all_words": (in_one / (asked or 1)) ** 3,
            "deed_number": (in_deeds / (asked or 1)) ** 3 * any(term.text.isdigit() for term in keywords.words),
            "covered": in_one / (total + (keywords.unknown + CHANCE) * log(2 * slots.count + 2)),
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

    def _compare(self, query: reranker.Encoded | None, candidates: Ids, found: _Found) -> _Near:
        count = len(self._documents)
        ids, packed = embeddings.load(self._slots.ids[candidates].tolist() if query else [])
        vectors = packed.astype(np.float32)
        _, positions, slots = self._slots.place(ids)
        starts = np.flatnonzero(np.diff(positions, prepend=-1))
        similar = np.einsum("ij,j->i", vectors, query.vector) / embeddings.SCALE if query else vectors[:, 0]
        speakers, spoken = ids & passages.SPEAKER_MASK, _is_users(ids)
        joint = similar + WORDS_IN_PASSAGE * found.scores[slots] + USER_IN_PASSAGE * spoken
        blank = np.zeros(count, np.float32), np.zeros(count, np.int64), np.zeros(self._slots.count, np.bool_)
        near = _Near({}, *blank, ids, positions, vectors, joint)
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

    def _word_by_word(self, query: reranker.Encoded, finalists: Ids, near: _Near) -> Floats:
        """Of each finalist, the best among its nearest passages, its first and its heading."""

        def rarity(word: str) -> float:
            if word in COMMON or not word.isalnum():
                return COMMON_RARITY
            return log((self._slots.count + 100) / (len(self._lexicon.holding(word)) + 3))

        rows: dict[int, list[int]] = {}
        for at in finalists.tolist():
            if len(own := np.flatnonzero(near.positions == at)):
                rows[at] = list({own[0], own[-1], *own[np.argsort(-near.joint[own])[:NEAREST_PASSAGES]]})
        chosen, sizes = np.concatenate(list(rows.values())), np.array(list(map(len, rows.values())))
        sketches = embeddings.sketches(near.ids[chosen].tolist())
        likeness = reranker.scores(query, rarity, sketches, near.vectors[chosen] / embeddings.SCALE)
        best = np.maximum.reduceat(likeness, np.cumsum(sizes) - sizes)
        return self._filled(np.array(list(rows)), best, quantile=0.75)


def load_ahead() -> None:
    """For a warm process, so that its first search does not wait for the encoder."""
    if encoder.ready():
        encoder.tuned()


def _scores(signals: Signals, stage: int) -> Floats:
    weighed = [WEIGHTS[name][stage] * signals[name] for name in WEIGHTS if name in signals]
    return np.sum(weighed, axis=0)  # type: ignore[no-any-return]


def _by(scores: Floats, positions: Ids) -> Ids:
    return positions[np.argsort(-scores[positions], kind="stable")]


def _is_users(ids: Ids) -> NDArray[np.bool_]:
    """A heading counts, since it is mostly the user's words."""
    speakers = ids & passages.SPEAKER_MASK
    return (speakers == Speaker.USER) | (speakers == Speaker.HEADING)  # type: ignore[no-any-return]
