"""How well some words fit a session, from 0 to 1: as its name, as words of its task, or by their meaning."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from rapidfuzz.distance import OSA

from ...models.embedding import encoder
from ...sessions.row import Row
from ...sessions.state import State
from ..language import phonetics
from .description import vague_stems

PART = 0.9  # the worth of a part of the name, where the whole is 1
IN_TASK = 0.82
SAME_WORD = 0.84  # the likeness from which a word is a slip for another
ALMOST = 0.88  # the worth of such a word, or of a short form like `auth`
VAGUE = 0.2  # the weight of a word that fits any task
TASK_CHARACTERS = 300


def as_name(said: Sequence[str], name: str) -> float:
    parts = phonetics.parts(name)
    letters = "".join(said)
    digits, its_digits = ("".join(filter(str.isdecimal, words)) for words in (said, parts))
    if digits and its_digits and digits not in (its_digits, *parts):
        return 0
    whole = phonetics.likeness(letters, "".join(parts))
    if whole < 1 and bool(digits) != bool(its_digits):
        whole *= 0.85
    stretches = ("".join(parts[start:end]) for start, end in phonetics.runs(parts, min(len(parts) - 1, 3)))
    part = max((phonetics.likeness(letters, stretch) for stretch in stretches), default=0)
    return max(whole, PART * part * (0.85 if digits and not its_digits else 1))


def by_words(topic: Sequence[str], row: Row) -> float:
    """The share of the words that the session's name, task or open question has too."""
    name, task = phonetics.parts(row.name), phonetics.parts(row.task[:TASK_CHARACTERS])
    task += phonetics.parts(row.detail[:TASK_CHARACTERS]) if row.state is State.BLOCKED else ()
    found = [max(PART * _among(word, name), IN_TASK * _among(word, task)) for word in topic]
    for at in range(len(topic) - 1):  # `web hooks`
        joined = topic[at] + topic[at + 1]
        if len(joined) > 4 and phonetics.stem(joined) in map(phonetics.stem, (*name, *task)):
            found[at : at + 2] = (max(score, IN_TASK) for score in found[at : at + 2])
    weights = [VAGUE if phonetics.stem(word) in vague_stems() else 1 for word in topic]
    return sum(score * weight for score, weight in zip(found, weights, strict=True)) / (sum(weights) or 1)


def _among(word: str, known: Sequence[str]) -> float:
    return max((_same(word, other) for other in known), default=0)


def _same(word: str, other: str) -> float:
    if phonetics.stem(word) == phonetics.stem(other):
        return 1
    short, long = sorted((phonetics.stem(word), phonetics.stem(other)), key=len)
    if len(short) > 3 and long.startswith(short) and short.isalpha():
        return ALMOST
    score = phonetics.likeness(word, other) if len(short) > 3 and short.isalpha() else 0
    return ALMOST if score >= SAME_WORD else 0


def is_slip(word: str, part: str) -> bool:
    """Whether it is that part of a name, cut short or mistyped. One other letter makes a short word another word."""
    shorter, longer = sorted((word, part), key=len)
    dropped = any(longer[:at] + longer[at + 1 :] == shorter for at in range(len(longer)))
    mistyped = len(shorter) > 3 and OSA.distance(word, part) <= 1
    return longer.startswith(shorter) or sorted(word) == sorted(part) or dropped or mistyped or _same(word, part) > 0


def by_meaning(topic: Sequence[str], row: Row) -> float:
    if not encoder.ready():
        return 0
    about = f"{' '.join(phonetics.parts(row.name))}: {row.task[:TASK_CHARACTERS]}"
    return float(_vector(" ".join(topic)) @ _vector(about))


@lru_cache(maxsize=2048)
def _vector(text: str) -> Any:
    return encoder.encode([text])[0]
