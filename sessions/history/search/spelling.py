"""Repairing a typo or a mishearing with a word that the index holds."""

from functools import lru_cache
from math import log

from ....base.words import split_runs
from .. import index

SHORTEST = 4
SHORTLIST = 6
ALIKE_ENOUGH = 0.76
SAME_SOUND, POPULARITY = 0.18, 0.012  # what they add to the likeness of two spellings
# The letters that a word may really start with, by the one that was written.
_OTHER_STARTS = {
    "a": "e",
    "c": "ks",
    "e": "ai",
    "f": "p",
    "g": "jn",
    "i": "e",
    "j": "g",
    "k": "cqn",
    "p": "f",
    "s": "c",
}


class Speller:
    def __init__(self) -> None:
        self.nearest = lru_cache(256)(self._nearest)
        self._stems = lru_cache(32)(_stems)

    def _nearest(self, word: str) -> str:
        """The indexed word that is spelt or sounds most like this one, or that it begins. Empty when none is near."""
        from jellyfish import metaphone
        from rapidfuzz.distance import OSA

        letters = word[0] + _OTHER_STARTS.get(word[0], "")
        stems = {stem: uses for letter in letters for stem, uses in self._stems(letter).items()}
        sound = metaphone(word)

        def likeness(found: str, stem: str) -> float:
            spelt = OSA.normalized_similarity(word, found) + SAME_SOUND * bool(sound and metaphone(found) == sound)
            return max(spelt * (len(word) >= SHORTEST), ALIKE_ENOUGH * found.startswith(word)) + POPULARITY * log(
                stems[stem]
            )

        scored = ((likeness(found, stem), found) for stem in _shortlist(word, stems) for found in _spellings(stem))
        score, best = max(scored, default=(0, ""))
        return best if score >= ALIKE_ENOUGH else ""


def _stems(letter: str) -> dict[str, int]:
    query = "SELECT term, doc FROM stems WHERE term >= ? AND term < ?"
    return dict(index.db().execute(query, (letter, chr(ord(letter) + 1))).fetchall())


def _shortlist(word: str, stems: dict[str, int]) -> set[str]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    names = list(stems)
    starts = {word, word[: max(len(word) - 2, 4)], word[: max(len(word) - 4, 5)]}  # a stem lacks its word's ending
    alike = (process.extract(start, names, scorer=OSA.normalized_similarity, limit=SHORTLIST) for start in starts)
    longer = sorted((stem for stem in names if stem.startswith(word)), key=stems.__getitem__)
    return {hit[0] for hits in alike for hit in hits} | set(longer[-2:])


def _spellings(stem: str) -> set[str]:
    """Some of the words that the index holds under a stem."""
    places = index.db().execute("SELECT doc, offset FROM occurrences WHERE term = ? LIMIT 3", (stem,)).fetchall()
    found = {word for passage, offset in places for word in split_runs(index.text(passage))[offset : offset + 1]}
    return {word for word in found if word[:2] == stem[:2]} or {stem}
