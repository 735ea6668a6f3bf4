"""One phrase, while it is being recorded."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ....models.speech import FRAME_SECONDS
from ....sessions.row import Row
from . import pauses
from .talk_key import TalkKey
from .utterance import Utterance

if TYPE_CHECKING:
    from ....models.speech.audio import Samples

LAST_WORD_SECONDS = 0.4  # after the key is let go, a word that is under way may end
CHECK_SECONDS = 8  # speech without any pause is checked for the wake word then
FAINT = 1e-4  # of the loudest frame's power. The detector is late to notice that speech has died away.
FOLLOW_AFTER_FRAMES, FOLLOW_FRAMES = 36, 14


class Guess(NamedTuple):
    voiced: int
    """How many voiced frames it took in."""
    heard: Utterance
    closing: float
    """The seconds of silence that will end the phrase."""


@dataclass(eq=False)
class Phrase:
    frames: list["Samples"]
    marks: list[bool]
    began: float
    key: TalkKey | None = None
    hands_off: bool = False
    rows: Sequence[Row] = ()
    voiced: int = 0
    quiet: float = 0
    loudest: float = 0
    followed: int = 0
    """How many of its frames were decoded while it went on."""
    following: bool = True
    """Nothing is being decoded for it, and it may be for tess."""
    guessed: int = 0
    """The voiced frames that the latest guess was asked for."""
    guess: Guess | None = None
    glanced: bool = False
    settled: bool = False
    """The guess stands, whatever sound came after it."""
    overheard: bool = False
    """It is not for tess, so nothing more of it is kept or decoded."""
    for_another: bool = False
    """A reply was due, and it starts with somebody else's name."""
    broken: bool = False
    """Some of its sound is missing."""
    cancelled: bool = False

    @property
    def seconds(self) -> float:
        return len(self.frames) * FRAME_SECONDS

    @property
    def current(self) -> Guess | None:
        """The guess, unless more was said after it."""
        return self.guess if self.guess and (self.settled or self.guess.voiced == self.voiced) else None

    @property
    def over(self) -> bool:
        if self.key:
            in_a_word = self.voiced and self.marks[-1] and not self.settled
            return time.monotonic() >= self.key.released + (LAST_WORD_SECONDS if in_a_word else 0)
        return bool(self.current and self.quiet >= self.current.closing)

    @property
    def worth_a_guess(self) -> bool:
        unchecked = not self.key and not self.guessed and self.seconds > CHECK_SECONDS
        paused = (self.quiet and self._released) or self.quiet >= pauses.before_a_guess(self.seconds)
        return self.guessed != self.voiced and bool(unchecked or paused)

    @property
    def worth_a_glance(self) -> bool:
        """The key is ahead of the sound, by the microphone's delay."""
        return self._released and self.voiced > 0 and not self.glanced

    @property
    def _released(self) -> bool:
        return bool(self.key and time.monotonic() >= self.key.released)

    @property
    def worth_following(self) -> bool:
        due = len(self.frames) >= max(FOLLOW_AFTER_FRAMES, self.followed + FOLLOW_FRAMES)
        return self.following and due and self.voiced > 0 and not (self.quiet or self._released)

    def add(self, frame: "Samples", voiced: bool) -> None:
        power = float(frame @ frame)
        self.loudest = max(self.loudest, power if voiced else 0)
        audible = voiced and power >= FAINT * self.loudest
        self.voiced, self.quiet = (self.voiced + 1, 0) if audible else (self.voiced, self.quiet + FRAME_SECONDS)
        if not self.overheard:
            self.frames.append(frame)
            self.marks.append(voiced)
