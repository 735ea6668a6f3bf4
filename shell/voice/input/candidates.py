"""The texts that a phrase may have been, from what one or two listenings made of it."""

import math
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ....intents.language import phonetics
from ....models.speech.transcript import Transcript, geometric_mean

MOST = 8
OMISSION = 0.5  # how likely a listening is to be right that nothing was said somewhere
SHARPNESS = 2
FIRST_FAVOUR = 0.3  # in log odds: the better recogniser listens first
FAULT = 4


class Word(NamedTuple):
    text: str
    chance: float


Words = tuple[Word, ...]


class Candidate(NamedTuple):
    odds: float
    """The logarithm of how likely it is by its sound, beside the likeliest."""
    words: Words


class Stretch(NamedTuple):
    """Where two texts run side by side."""

    ours: Words
    theirs: Words

    @property
    def disputed(self) -> bool:
        return letters(text(self.ours)) != letters(text(self.theirs))


def words(heard: Transcript) -> Words:
    return tuple(map(Word, heard.text.split(), heard.chances))


def text(said: Words) -> str:
    return " ".join(word.text for word in said)


def letters(said: str) -> str:
    """The same for two ways to write the same sound: `$5` and `five dollars`, `read-only` and `readonly`."""
    said = re.sub(r"\$(\d+(?:[.,]\d+)*)", r"\1 dollars", re.sub("['’]", "", said))
    return "".join(phonetics.parts(re.sub(r"\.(?=\d)", " point ", said)))  # 7.50 is not 750


def stretches(ours: Words, theirs: Words) -> list[Stretch]:
    """Each word that they share, and each run of words in which they differ."""
    found: list[Stretch] = []
    keys = ([letters(word.text) for word in said] for said in (ours, theirs))
    for kind, start, end, first, last in SequenceMatcher(None, next(keys), next(keys), False).get_opcodes():
        one, two = ours[start:end], theirs[first:last]
        pairs = [Stretch((a,), (b,)) for a, b in zip(one, two, strict=False)]
        found += pairs if kind == "equal" else [Stretch(one, two)]
    return found


def candidates(listenings: Sequence[Transcript]) -> list[Candidate]:
    """The likeliest first. Where two listenings differ, either may be right, at each place."""
    first, second = listenings[0], listenings[-1]
    if first.faulty or second.faulty or not (first.text and second.text):
        found = [Candidate(-FAULT * one.faulty + one.confidence, words(one)) for one in listenings if one.text]
    else:
        found = _mixed(words(first), words(second))
        whole = next((each.odds for each in found if each.words == words(first)), found[0].odds)
        found += [Candidate(whole + math.log(max(one.share, 1e-9) / first.share), words(one)) for one in first.others]
    distinct = {letters(text(each.words)): each for each in sorted(found)}
    return sorted(distinct.values(), reverse=True)[:MOST]


def _mixed(first: Words, second: Words) -> list[Candidate]:
    found = [Candidate(0, ())]
    for stretch in stretches(first, second):
        ways = [(0.0, stretch.ours)]
        if stretch.disputed:
            lead = SHARPNESS * math.log(_strength(stretch.ours) / _strength(stretch.theirs)) + FIRST_FAVOUR
            ways = [(min(lead, 0), stretch.ours), (min(-lead, 0), stretch.theirs)]
        found = sorted((Candidate(each.odds + cost, each.words + more) for each in found for cost, more in ways))[
            -MOST:
        ]
    return found


def _strength(said: Words) -> float:
    return max(geometric_mean([word.chance for word in said]), 0.05) if said else OMISSION
