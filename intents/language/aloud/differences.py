"""How much it matters which of two runs of words was said."""

import re
import tomllib
from enum import Enum, auto
from functools import cache
from pathlib import Path

from ....base.words import words_of
from ..numbers import with_digits


class Difference(Enum):
    SLIGHT = auto()
    ORDINARY = auto()
    DECISIVE = auto()
    NEGATING = auto()


def between(ours: str, theirs: str) -> Difference:
    """NEGATING means that `theirs` forbids something which `ours` does not."""
    lists = _lists()
    one, other = ({*with_digits(words_of(said))} - lists["slight"] for said in (ours, theirs))
    if not (one or other):
        return Difference.SLIGHT
    if _negates(theirs):
        return Difference.NEGATING
    weighty = any(word in lists["decisive"] or re.search(r"\d", word) for word in one ^ other)
    opposite = any(a != b and ({a, b} <= lists["opposed"] or _roots(a) & _roots(b)) for a in one for b in other)
    return Difference.DECISIVE if weighty or opposite or _negates(ours) else Difference.ORDINARY


def _negates(said: str) -> bool:
    return bool(re.search(r"(?i)n['’]t\b", said) or _lists()["negating"].intersection(words_of(said)))


def _roots(word: str) -> set[str]:
    return {word, *(word.removeprefix(prefix) for prefix in _lists()["prefixes"])}


@cache
def _lists() -> dict[str, frozenset[str]]:
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: frozenset(words) for name, words in lists.items()}
