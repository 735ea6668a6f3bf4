"""A query's words as terms to look up in the full-text index."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ....base.words import split_runs
from ....models.common_words import COMMON
from .. import index
from ..index.embeddings import Ids
from .spelling import Speller

MAX_WORDS = 32
REPAIRABLE = range(3, 30)  # letters
# How far a term is trusted that is not what was written.
TYPO, MISHEARD, JOINED = 0.9, 0.5, 0.6


class Term(NamedTuple):
    text: str
    ids: Ids
    """The passages that hold it."""
    trust: float = 1


class Keywords(NamedTuple):
    meant: str
    """The query with its repairs."""
    words: list[Term]
    phrases: list[Term]
    unknown: int
    """How many of its telling words are in no passage."""


class Lexicon:
    """Remembers its look-ups, so that a keystroke costs only the word that it changed."""

    def __init__(self, is_english: Callable[[str], bool]) -> None:
        self.holding = lru_cache(512)(_holding)
        self._speller, self._is_english = Speller(), is_english

    def read(self, text: str) -> Keywords:
        guesses: dict[str, float] = {}
        text = self._repair(self._join(text, guesses), guesses)
        said = split_runs(text)[:MAX_WORDS]
        telling = [word for word in said if word not in COMMON] or said
        pairs = [" ".join(pair) for pair in pairwise(said) if COMMON.isdisjoint(pair)]
        compounds = [
            " ".join(split_runs(token)) for token in re.findall(r"\b[^\W_]+(?:[-_./][^\W_]+)+", text)[:MAX_WORDS]
        ]
        phrases = dict.fromkeys(pairs + compounds, 1.0)
        unknown = sum(not len(self.holding(word)) for word in telling)
        return Keywords(text, self._terms(dict.fromkeys(telling, 1.0) | guesses), self._terms(phrases), unknown)

    def _terms(self, trusts: dict[str, float]) -> list[Term]:
        return [Term(text, ids, trust) for text, trust in trusts.items() if len(ids := self.holding(text))]

    def _join(self, text: str, guesses: dict[str, float]) -> str:
        """`webhook` for "web hook". It replaces the parts only where the index never has them side by side."""
        for parts in _runs(split_runs(text)[:MAX_WORDS]):
            whole, apart = "".join(parts), " ".join(parts)
            if whole in COMMON or not len(self.holding(whole)):
                continue
            if (len(parts) > 2 or COMMON.isdisjoint(parts)) and not len(self.holding(apart)):
                text = re.sub(rf"\b{apart}\b", whole, text, flags=re.IGNORECASE)
            else:
                guesses[whole] = JOINED
        return text

    def _repair(self, text: str, guesses: dict[str, float]) -> str:
        """A real word stays, for its meaning, beside what it may have been misheard for."""
        for word in split_runs(text)[:MAX_WORDS]:
            if word in COMMON or len(word) not in REPAIRABLE or word.isdigit() or len(self.holding(word)):
                continue
            if not (repair := self._speller.nearest(word) or self._split(word)):
                continue
            if self._is_english(word):
                guesses |= dict.fromkeys(repair.split(), MISHEARD)
            else:
                guesses |= dict.fromkeys(repair.split(), TYPO)
                text = re.sub(rf"(?<![^\W_]){word}(?![^\W_])", repair, text, flags=re.IGNORECASE)
        return text

    def _split(self, word: str) -> str:
        halves = (f"{word[:at]} {word[at:]}" for at in range(3, len(word) - 2))
        return next((pair for pair in halves if len(self.holding(pair))), "")


def _holding(phrase: str) -> Ids:
    """Chinese and Japanese have no spaces, so a word of theirs is also looked for as the start of a longer run."""
    match = f'"{phrase}"' + "*" * (phrase[-1] >= "\u3040")
    listed = index.db().execute("SELECT group_concat(rowid) FROM passages WHERE passages MATCH ?", (match,)).fetchone()
    return np.fromstring(listed[0] or "", np.int64, sep=",")


def _runs(said: list[str]) -> list[tuple[str, ...]]:
    """Neighbouring words that may be one, the longest first. Letters that were spelt out make one however many."""
    spelt = [tuple(run.split()) for run in re.findall(r"\b\w(?: \w){3,}\b", " ".join(said))]
    return spelt + [tuple(said[at : at + length]) for length in (3, 2) for at in range(len(said) - length + 1)]
