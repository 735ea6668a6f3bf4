"""How alike two spellings are, by eye and by ear."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase

import jellyfish
from rapidfuzz.distance import OSA, Indel

from ...base.text import unaccented
from ...base.words import split_runs
from .numbers import with_digits

_LETTER_NAMES = "ay bee see dee ee eff gee aitch eye jay kay el em en oh pee queue are ess tea you vee dub ex why zed"
LETTERS = dict(zip(_LETTER_NAMES.split(), ascii_lowercase, strict=True))
_CONFUSED = str.maketrans("0BJXEIOUMHWY", "FPSSAAAAN   ")  # metaphone's letters that recognition mixes up


def plain_words(text: str) -> list[str]:
    """Lower-case words without accents or marks; `OAuth2` gives `oauth` and `2`."""
    bare = re.sub(r"['’](?:s\b)?", "", unaccented(text))
    return split_runs(re.sub(r"(\d+)", r" \1 ", bare))


@lru_cache(maxsize=4096)
def parts(name: str) -> tuple[str, ...]:
    """A name's words, with its numbers in digits."""
    return tuple(with_digits(plain_words(name)))


@lru_cache(maxsize=65536)
def key(letters: str) -> str:
    """A coarse phonetic key, with the digits kept."""
    sounds = jellyfish.metaphone(re.sub(r"\d", "", letters)).translate(_CONFUSED).replace(" ", "")
    return re.sub(r"(.)\1+", r"\1", sounds) + re.sub(r"\D", "", letters)


def likeness(said: str, known: str) -> float:
    """From 0 to 1, for two runs of letters. Only equal ones reach 1."""
    if said == known:
        return 1.0
    if min(len(said), len(known)) < 3:
        return 0.0
    by_eye = max(OSA.normalized_similarity(said, known), Indel.normalized_similarity(said, known) - 0.04)
    by_ear = Indel.normalized_similarity(key(said), key(known))
    trust = min(0.4 + 0.07 * len(key(known)), 0.7)  # a short key fits too many words
    return min(max(by_eye - 0.1 * (1 - by_ear), trust * by_ear + (1 - trust) * by_eye), 0.97)


def runs(said: Sequence[str], longest: int) -> list[tuple[int, int]]:
    """The start and end of each stretch of up to `longest` words."""
    return [(at, end) for at in range(len(said)) for end in range(at + 1, min(at + longest, len(said)) + 1)]


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """The same for `retry`, `retries` and `retrying`."""
    short = re.sub(r"(?<=\w{3})(?:ations?|ions?|ings?|ers?|ies|ied|e[sd]|(?<!s)s|[ey])$", "", word)
    return re.sub(r"(?<=\w{3})(?:at|y)$|(?<=\w(\w))\1$", "", short)
