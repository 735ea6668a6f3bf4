"""Made-up live sessions for a training sentence, and the ways that their names get said."""

import re
from collections.abc import Callable, Sequence
from random import Random

from ....language.numbers import HEARD_NUMBERS, spoken
from .noise import Noise

UNKNOWN = 0.12  # the share of mentions that no live session fits


class Fleet:
    def __init__(self, random: Random, noise: Noise, draw: Callable[[str], str]) -> None:
        self.random, self.noise, self.draw = random, noise, draw
        self.names: list[str] = []
        self.tasks: list[str] = []

    def new_name(self) -> str:
        chance = self.random.random()
        if chance < 0.08:
            return self.draw("session_verb")
        if chance < 0.25:
            return "-".join(self.random.sample(self.noise.common, self.random.choice((1, 2, 2))))
        name = "-".join(self.draw("name").split())
        return f"{name}-{self.random.choice(('', '', 'v'))}{self.random.randint(1, 12)}" if chance < 0.32 else name

    def called(self) -> str:
        """A session's name, whole or in part, as it may be typed or heard."""
        name = self.new_name()
        if self.random.random() > UNKNOWN:
            self.names.append(name)
        parts = name.split("-")
        if len(parts) > 1 and self.random.random() < 0.3:
            name = self.random.choice((parts[0], parts[0], parts[-1] if parts[-1].isalpha() else parts[0]))
        return self.said(name)

    def said(self, name: str) -> str:
        chance = self.random.random()
        if chance < 0.4:
            return name
        if chance < 0.45:
            return self.noise.mistype(name)
        parts = name.split("-")
        if chance < 0.65:
            at = self.random.randrange(len(parts))
            parts[at] = self._heard(parts[at])
        words = " ".join(parts)
        return re.sub(r"\d+", lambda found: f" {spoken(int(found[0]))} ", words) if chance < 0.85 else words

    def _heard(self, part: str) -> str:
        if not part.isalpha():
            return self.random.choice([word for word, digit in HEARD_NUMBERS.items() if digit == part] or [part])
        abbreviation = 1 < len(part) < 5 and self.random.random() < (0.2 if len(part) == 4 else 0.6)
        return self.noise.spell_out(part) if abbreviation else self.noise.sound_alike(part)

    def word(self) -> str:
        return self.random.choice(self.noise.words)

    def about(self) -> str:
        """Words for what a session works on."""
        topic = self.draw("topic")
        chance = self.random.random()
        if chance < 0.65:
            self.tasks.append(topic)
        if 0.5 < chance < 0.75:
            self.names.append(f"{self.random.choice(topic.split())}-{self.random.choice(self.noise.common)}")
        return topic if self.random.random() < 0.6 else self.random.choice(topic.split()[-2:])

    def crowd(self, content: Sequence[str], words: Sequence[str]) -> None:
        """Add bystanders. Some share words with the sentence, which must not make those words a mention."""
        self.names += [self.new_name() for _ in range(self.random.randint(0, 4))]
        for pool, chance in ((content, 0.35), (words, 0.15)):
            if pool and self.random.random() < chance:
                at = self.random.randrange(len(pool))
                other = self.random.choice(self.noise.common)
                self.names.append(self.random.choice((pool[at], f"{pool[at]}-{other}", "-".join(pool[at : at + 2]))))
        self.tasks += [word for word in words if self.random.random() < 0.08]
        self.tasks += [word for word in content if self.random.random() < 0.1]
