"""Which kind of question about the work some words are, by their meaning. The kinds are in `questions.ini`."""

import re
from configparser import ConfigParser
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...base.words import split_runs
from ...models.common_words import starts, word_set
from ...models.embedding import encoder

if TYPE_CHECKING:
    from ...models.embedding.network import Floats

OTHER = "other"
NEAR = 0.5  # a cosine
WORD_BONUS = 0.15
# By the number of words that no kind has. They may be a subject, which only the history knows.
SURE = (0.55, 0.62, 0.75, 0.85)


class Match(NamedTuple):
    kind: str
    sure: bool
    tells: str


def of(question: str) -> Match | None:
    """A remark may come first, so the last sentence is also tried alone."""
    texts = [text.strip(" ?.!") for text in (question, re.split(r"[.!?,] +(?=\w)", question)[-1])]
    if not encoder.ready() or not (texts := [text for text in dict.fromkeys(texts) if " " in text]):
        return None
    kinds, vectors, known = _examples()
    scores = encoder.encode(texts) @ vectors.T
    said = set(split_runs(question))
    favoured = {kind for kind in _file().sections() if said & word_set(_file()[kind]["words"])}
    scores += [WORD_BONUS * (kind in favoured) for kind in kinds]
    text, example = divmod(int(scores.argmax()), len(kinds))
    kind, score = kinds[example], float(scores.max())
    if kind == OTHER or score < NEAR:
        return None
    bar = SURE[min(len(starts(texts[text]) - known), len(SURE) - 1)]
    return Match(kind, score >= bar and OTHER not in favoured, _file()[kind]["tells"])


@cache
def words() -> frozenset[str]:
    """Those that speak for some kind."""
    return word_set(" ".join(_file()[kind]["words"] for kind in _file().sections()))


@cache
def _file() -> ConfigParser:
    file = ConfigParser()
    file.read_string(Path(__file__).with_name("questions.ini").read_text(encoding="utf-8"))
    return file


@cache
def _examples() -> "tuple[list[str], Floats, set[str]]":
    rows = [(kind, text) for kind in _file().sections() for text in _file()[kind]["examples"].strip().splitlines()]
    known = starts(" ".join(f"{text} {_file()[kind]['words']}" for kind, text in rows if kind != OTHER))
    return [kind for kind, _ in rows], encoder.encode([text for _, text in rows]), known
