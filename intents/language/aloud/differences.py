"""How much it matters which of two runs of words was said."""

import re
import tomllib
from enum import Enum, auto
from functools import cache
from pathlib import Path

from ....base.words import words_of


class Difference(Enum):
    SLIGHT = auto()
    ORDINARY = auto()
    NEGATING = auto()


def between(ours: str, theirs: str) -> Difference:
    """NEGATING means that `theirs` forbids something which `ours` does not."""
    if {*words_of(ours), *words_of(theirs)} <= _lists()["slight"]:
        return Difference.SLIGHT
    return Difference.NEGATING if _negates(theirs) else Difference.ORDINARY


def _negates(said: str) -> bool:
    return bool(re.search(r"(?i)n['’]t\b", said) or _lists()["negating"].intersection(words_of(said)))


@cache
def _lists() -> dict[str, frozenset[str]]:
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: frozenset(words) for name, words in lists.items()}
