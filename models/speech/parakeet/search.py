"""A beam search for the likeliest texts, which favours the words that it is given."""

import copy
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ... import runtime
from ..decoder import Decoding, by_word
from . import layout
from .encoder import Floats
from .layout import BLANK

WIDTH = 5
CANDIDATES = 6
BONUS, MOST_LETTERS = 1.0, 6  # each letter of a favoured word after its first earns this, in log odds
OPENING_WORDS = 2  # a favoured word with ^ before it earns only among these
PATH_MARGIN, TOKEN_MARGIN, MOVE_MARGIN = 8, 12, 2  # what is this far behind the best is dropped
MOST_TOKENS = 24
TOKENS_PER_STEP = 4


class Network:
    """Scores the next token, and how far to move on, from a step of sound and the text so far."""

    def __init__(self, folder: Path) -> None:
        self._predictor, self._joint = runtime.load(folder / layout.PREDICTOR), runtime.load(folder / layout.JOINT)
        self.pieces: list[str] = [
            piece.replace("▁", " ") for piece in json.loads((folder / layout.TOKENS).read_bytes())
        ]
        self.letters = [re.sub(r"[^a-z0-9 ]", "", piece.lower().replace("-", " ")) for piece in self.pieces] + [""]
        # The model knows 25 languages and cannot be told which is spoken.
        self.english = np.flatnonzero([piece.isascii() and "<" not in piece for piece in self.pieces] + [True])

    def predict(self, tokens: list[int], states: list[Floats]) -> list[tuple[Floats, Floats]]:
        texts, after = self._predictor.run(None, {"token": np.array(tokens, np.int64), "state": np.stack(states)})
        return list(zip(texts, after, strict=True))

    def scores(self, sums: Floats) -> Iterator[tuple[Floats, Floats]]:
        """For each row, the log probabilities of the English tokens, and of the moves."""
        [scores] = self._joint.run(None, {"sum": sums})
        return zip(_logarithms(scores[:, self.english]), _logarithms(scores[:, BLANK + 1 :]), strict=True)


class _Path(NamedTuple):
    score: float
    """Of all the ways to write the same words, with what its favoured words have earned."""
    tokens: tuple[int, ...] = ()
    chances: tuple[float, ...] = ()


class Search:
    """Paths are told apart by their words, so that commas and capitals take up no room in the beam."""

    def __init__(self, network: Network, favoured: str) -> None:
        self._network, self.favoured, self.step = network, favoured, 0
        self._words = set(favoured.lower().split())
        self._starts = {word[:end] for word in self._words for end in range(1, len(word) + 1)}
        self._waiting: dict[int, dict[str, _Path]] = {0: {"": _Path(0)}}
        start = network.predict([BLANK], [np.zeros(layout.STATE_WIDTH, np.float32)])[0]
        self._predicted: dict[tuple[int, ...], tuple[Floats, Floats]] = {(): start}

    def advance(self, steps: Floats, end: int) -> None:
        while self.step < end:
            for tried in range(1, TOKENS_PER_STEP + 1):
                if live := self._live():
                    self._extend(live, steps[self.step], must_move=tried == TOKENS_PER_STEP)
            self.step += 1

    def result(self, steps: Floats) -> Decoding:
        """What was said if the recording ends here. The search itself stays where it is."""
        ending = copy.copy(self)
        ending._waiting = {step: dict(paths) for step, paths in self._waiting.items()}
        ending._predicted = dict(self._predicted)
        ending.advance(steps, len(steps))
        ended: dict[str, _Path] = {}
        for paths in ending._waiting.values():
            for said, path in paths.items():
                _merge(ended, said.strip(), path._replace(score=path.score + self._gain(said, " ")))
        best = sorted(ended.values(), reverse=True)[:CANDIDATES]
        shares = np.exp(_logarithms(np.array([path.score for path in best], np.float32))).tolist()
        first, *others = (
            by_word([self._network.pieces[token] for token in path.tokens], path.chances)._replace(share=share)
            for path, share in zip(best, shares, strict=True)
        )
        return first._replace(others=tuple(others))

    def _live(self) -> list[tuple[str, _Path]]:
        if not (here := self._waiting.pop(self.step, None)):
            return []
        top = max(path.score for paths in (here, *self._waiting.values()) for path in paths.values())
        ranked = sorted(here.items(), key=lambda entry: entry[1].score, reverse=True)[:WIDTH]
        return [(said, path) for said, path in ranked if path.score > top - PATH_MARGIN]

    def _extend(self, live: list[tuple[str, _Path]], sound: Floats, must_move: bool) -> None:
        network, predicted = self._network, self._predicted
        if new := [path.tokens for _, path in live if path.tokens not in predicted]:
            states = [predicted[tokens[:-1]][1] for tokens in new]
            predicted.update(zip(new, network.predict([tokens[-1] for tokens in new], states), strict=True))
        scores = network.scores(sound + np.stack([predicted[path.tokens][0] for _, path in live]))
        for (said, path), (tokens, moves) in zip(live, scores, strict=True):
            likely = [(move, score) for move, score in enumerate(moves.tolist()) if score > moves.max() - MOVE_MARGIN]
            for token, gained, chance in self._next_tokens(said, tokens):
                words = (said + network.letters[token]).replace("  ", " ").lstrip()
                written = (
                    (path.tokens, path.chances) if token == BLANK else ((*path.tokens, token), (*path.chances, chance))
                )
                for move, score in likely:
                    there = self._waiting.setdefault(self.step + max(move, token == BLANK or must_move), {})
                    _merge(there, words, _Path(path.score + gained + score, *written))

    def _next_tokens(self, said: str, scores: Floats) -> Iterator[tuple[int, float, float]]:
        """Each likely token, what it adds to the score, and its chance among those that would spell something else."""
        near = np.flatnonzero(scores > scores.max() - TOKEN_MARGIN)
        near = near[np.argsort(-scores[near])[:MOST_TOKENS]]
        tokens = self._network.english[near].tolist()
        letters = [self._network.letters[token] for token in tokens]
        gains = [score + self._gain(said, more) for score, more in zip(scores[near].tolist(), letters, strict=True)]
        spelling = [(more, math.exp(score)) for more, score in zip(letters, scores[near].tolist(), strict=True) if more]
        total, top = sum(chance for _, chance in spelling), max(gains)
        for token, more, gain in zip(tokens, letters, gains, strict=True):
            if gain > top - PATH_MARGIN + 1:
                alike = sum(chance for other, chance in spelling if other.startswith(more) or more.startswith(other))
                yield token, gain, alike / total if more else 1

    def _gain(self, said: str, more: str) -> float:
        """A favoured word earns as it is spelt, and gives it all back if it turns out to be another."""
        place, word = said.count(" "), said.rpartition(" ")[2]
        *whole, begun = (word + more).split(" ")
        earned = sum(_worth(each, place + at, self._words) for at, each in enumerate(whole))
        return earned + _worth(begun, place + len(whole), self._starts) - _worth(word, place, self._starts)


def _worth(word: str, place: int, among: set[str]) -> float:
    favoured = word in among or (place < OPENING_WORDS and f"^{word}" in among)
    return BONUS * min(len(word) - 1, MOST_LETTERS) if favoured and word else 0


def _merge(paths: dict[str, _Path], said: str, path: _Path) -> None:
    if known := paths.get(said):
        low, high = sorted((known, path))
        path = high._replace(score=high.score + math.log1p(math.exp(low.score - high.score)))
    paths[said] = path


def _logarithms(scores: Floats) -> Floats:
    scores = scores - scores.max(axis=-1, keepdims=True)
    return np.asarray(scores - np.log(np.exp(scores).sum(axis=-1, keepdims=True)))
