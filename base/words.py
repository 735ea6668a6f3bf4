"""Splitting text into words. Everything that needs words gets them here, at one of three grains."""

import re
from typing import NamedTuple

_RUN = r"(?:[^\W_][\u0300-\u036f]*)+"  # letters and digits


class Word(NamedTuple):
    text: str
    start: int
    end: int


def split_pieces(text: str) -> list[Word]:
    """Each run of letters and digits, and each other mark alone, as written."""
    return [Word(found[0], *found.span()) for found in re.finditer(rf"{_RUN}|\S", text)]


def split_runs(text: str) -> list[str]:
    """Only the runs, in lower case: `redis-fix's` gives `redis`, `fix` and `s`."""
    return re.findall(_RUN, text.lower())


def split_words(text: str) -> list[Word]:
    """Words as people count them, in lower case. Marks inside one stay (`v1.2`, `redis-fix`), except apostrophes."""
    found = re.finditer(r"\w+(?:['’./:@+-]\w+)*", text)
    return [Word(re.sub("['’]", "", word[0].casefold()), *word.span()) for word in found]


def words_of(text: str) -> tuple[str, ...]:
    """The same, without their places."""
    return tuple(word.text for word in split_words(text))


def replace_words(text: str, words: str, new: str, count: int = 0) -> str:
    """Where they stand as whole words, in any case. A `count` of 0 is everywhere."""
    return re.sub(rf"(?i)(?<!\w){re.escape(words)}(?!\w)", lambda _: new, text, count=count)
