"""Marks the words of an utterance that resemble a live session, as a second input to the embedded model."""

from collections.abc import Iterable, Sequence
from enum import IntEnum

from rapidfuzz import fuzz, process

from ...language import phonetics
from ...language.numbers import with_digits

NEAR = 0.8
LONGEST_NAME = 5  # in spoken words


class Hint(IntEnum):
    NOTHING = 0
    IN_TASK = 1
    NEAR_PART = 2
    PART = 3
    NEAR_NAME = 4
    NAME = 5


def hints(words: Sequence[str], names: Iterable[str], tasks: Iterable[str]) -> list[Hint]:
    """The strongest resemblance of each word."""
    known = _spellings(names)
    spellings = list(known)
    topics = {phonetics.stem(word) for task in tasks for word in phonetics.parts(task[:200]) if len(word) > 3}
    plain = [(at, part) for at, word in enumerate(words) for part in phonetics.plain_words(word)]
    said = [part for _, part in plain]
    marks = [Hint.NOTHING] * len(words)
    for at, part in plain:
        if phonetics.stem(part) in topics:
            marks[at] = Hint.IN_TASK
    for start, end, hint in _matches(said, known, spellings):
        for at in range(plain[start][0], plain[end - 1][0] + 1):
            marks[at] = max(marks[at], hint)
    return marks


def _spellings(names: Iterable[str]) -> dict[str, Hint]:
    split = [phonetics.parts(name) for name in names]
    pieces = {part: Hint.PART for name in split for part in name if len(part) > 1}
    return pieces | {"".join(name): Hint.NAME for name in split}


def _matches(said: Sequence[str], known: dict[str, Hint], spellings: Sequence[str]) -> list[tuple[int, int, Hint]]:
    """Stretches that spell a name or a part. Of those that overlap on one spelling, only the closest counts."""
    found = []
    for start, end in phonetics.runs(said, LONGEST_NAME):
        stretch = said[start:end]
        if sum(word in phonetics.LETTERS for word in stretch) > 1:
            stretch = [phonetics.LETTERS.get(word, word) for word in stretch]
        letters = "".join(with_digits(stretch))
        for spelling, _, _ in process.extract(letters, spellings, scorer=fuzz.ratio, score_cutoff=55, limit=3):
            if (score := phonetics.likeness(letters, spelling)) >= NEAR:
                found.append((score, start, end, spelling))
    taken: set[tuple[int, str]] = set()
    best = []
    for score, start, end, spelling in sorted(found, reverse=True):
        places = {(at, spelling) for at in range(start, end)}
        if not places & taken:
            taken |= places
            best.append((start, end, Hint(known[spelling] - (score < 1))))
    return best
