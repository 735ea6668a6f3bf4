"""Slips of the fingers and of speech recognition."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random

from .....base.files import read_text
from ....language import phonetics

KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"
COMMON_WORDS = 12000


class Noise:
    def __init__(self, random: Random, vocabulary: Sequence[str], folder: Path) -> None:
        self.random = random
        self.words = [word for word in vocabulary if re.fullmatch("[a-z]{2,}", word)]
        self.common = self.words[:COMMON_WORDS]
        self.by_sound: dict[str, list[str]] = defaultdict(list)
        for word in self.common:
            self.by_sound[phonetics.key(word)].append(word)
        self.heard: dict[str, list[str]] = defaultdict(list)
        for file in sorted(folder.glob("*.txt")):
            for said, written in re.findall(r"(?m)^([^#:\n]+):(.+)$", read_text(file).lower()):
                self.heard[said.strip()] += [form.strip() for form in written.split(",") if form.strip()]
        self._known = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(self.heard, key=len, reverse=True)))})\b")

    def mistype(self, word: str) -> str:
        if len(word) < 4:
            return word
        at = self.random.randrange(1, len(word) - 1)
        neighbour = KEYBOARD[(KEYBOARD.find(word[at]) + self.random.choice((-1, 1))) % len(KEYBOARD)].strip()
        swapped = word[at + 1] + word[at]
        slip = self.random.choice((swapped, swapped, word[at + 1], word[at], word[at] + word[at : at + 2]))
        return word[:at] + (neighbour + word[at + 1] if self.random.random() < 0.2 else slip) + word[at + 2 :]

    def reword(self, text: str, chance: float) -> str:
        """Some of the longer words swapped for any other."""

        def swap(found: re.Match[str]) -> str:
            return self.random.choice(self.words) if self.random.random() < chance else found[0]

        return re.sub(r"(?<=\s)[a-zA-Z]{5,}", swap, text)

    def spell_out(self, word: str) -> str:
        """An abbreviation, letter by letter."""
        names = {letter: name for name, letter in phonetics.LETTERS.items()} if self.random.random() < 0.5 else {}
        cut = self.random.randrange(1, len(word))
        pieces = list(word) if self.random.random() < 0.6 else [word[:cut], word[cut:]]
        return " ".join(names.get(piece, piece) for piece in pieces)

    def sound_alike(self, word: str) -> str:
        """A common word, or two, that sounds like this one."""
        if word in self.heard and self.random.random() < 0.7:
            return self.random.choice(self.heard[word])
        if len(word) > 4 and self.random.random() < 0.5:
            at = self.random.randrange(2, len(word) - 1)
            return f"{self._rhyme(word[:at])} {self._rhyme(word[at:])}"
        return self._rhyme(word, other=True)

    def _rhyme(self, letters: str, other: bool = False) -> str:
        alike = [word for word in self.by_sound.get(phonetics.key(letters), ()) if not (other and word == letters)]
        ranked = sorted(alike, key=lambda word: -phonetics.likeness(word, letters))
        return self.random.choice(ranked[:3] or [letters])

    def mishear(self, text: str, chance: float) -> str:
        """Put in the slips that recognition is known to make."""

        def slip(found: re.Match[str]) -> str:
            return self.random.choice(self.heard[found[0]]) if found[0] and self.random.random() < chance else found[0]

        return self._known.sub(slip, text)
