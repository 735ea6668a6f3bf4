"""Spoken replies."""

import math
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ....base.words import split_runs
from ....models.speech import synthesis
from .. import floor
from . import speakable

if TYPE_CHECKING:
    from ....models.speech.clip import Clip
    from ....models.speech.echo import Echo

POLL_SECONDS = 0.02
LONGEST_SECONDS = 90
MAX_WAITING = 5
ECHO_SECONDS = 1.0  # a wireless speaker plays this much later
ALIKE = 85  # rapidfuzz score out of 100
MOST_PAUSES = 2  # in one breath, for sound that was not for tess. That breath is then said without listening
MOST_ECHOES, DEAF_SECONDS = 3, 300  # once the canceller has let so many through in that time, it is not trusted


@dataclass(eq=False)
class Reading:
    pieces: Sequence[str]
    heard: int = 0
    """How many of them were said to their end."""
    over: bool = False


@dataclass
class _Sound:
    text: str
    began: float
    ended: float = math.inf
    cut: bool = True


class Speaker:
    """Speaks one reading after another, from its own thread. The user's voice stops it.

    With an `echo` it can be talked over, and it takes a reading up again when `may_resume` says so.
    """

    def __init__(self, *, silent: bool = False, echo: "Echo | None" = None) -> None:
        self._commands = [] if silent else synthesis.pipeline()
        self.echo = echo if self._commands else None
        self.may_resume: Callable[[], bool] | None = None
        self.broken = False
        """The last attempt made no sound."""
        self._floor = floor.Floor()
        self._waiting: deque[Reading] = deque()
        self._sounds: deque[_Sound] = deque(maxlen=8)
        self._changed = threading.Condition()
        self._ahead: synthesis.Utterance | Clip | None = None
        self._echoes = deque([-math.inf] * MOST_ECHOES, maxlen=MOST_ECHOES)
        self._plays = self.echo is not None
        self._closed = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def silent(self) -> bool:
        return not self._commands or self.broken

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def read(self, pieces: Sequence[str]) -> Reading:
        reading = Reading(pieces, over=not (self._commands and pieces))
        with self._changed:
            if not reading.over:
                self._waiting.append(reading)
                self._changed.notify()
            if len(self._waiting) > MAX_WAITING:
                self._drop(self._waiting[1])
        return reading

    def say(self, text: str) -> Reading:
        return self.read(speakable.pieces(speakable.plain(text)))

    def hush(self) -> None:
        with self._changed:
            while self._waiting:
                self._drop(self._waiting[0])

    def overlaps(self, began: float) -> bool:
        """Whether a phrase that began then had tess's voice in it."""
        return any(sound.began < began < sound.ended + floor.RING_SECONDS for sound in self._sounds.copy())

    def echoed(self, text: str, began: float) -> bool:
        """Whether a phrase that began then is tess's own words, come back."""
        from rapidfuzz import fuzz

        heard = " ".join(split_runs(text))
        for sound in self._sounds.copy() if heard else ():
            said = " ".join(split_runs(sound.text))
            said = said if sound.cut else said[-len(heard) - 1 :]
            late = sound.began < began < sound.ended + ECHO_SECONDS
            if late and len(heard) < len(said) + 5 and fuzz.partial_ratio(f" {heard} ", f" {said} ") >= ALIKE:
                self._echoes += [began] * sound.cut
                return True
        return False

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self.hush()
            self._changed.notify()
        self._thread.join(1)

    def _drop(self, reading: Reading) -> None:
        with self._changed:
            reading.over = True
            if reading in self._waiting:
                self._waiting.remove(reading)

    def _serve(self) -> None:
        if not self._commands:
            return
        with suppress(OSError):  # the first reading meets the same fault
            self._ahead = self._voice()
        while reading := self._next():
            try:
                self._read(reading)
            except OSError:
                self.broken = True
            self._drop(reading)
        if self._ahead:
            self._ahead.stop()

    def _next(self) -> Reading | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            return None if self._closed else self._waiting[0]

    def _read(self, reading: Reading) -> None:
        pauses = Counter[int]()
        while True:
            while not reading.over and floor.user_talking.is_set():
                time.sleep(POLL_SECONDS)
            insists = pauses[reading.heard] >= MOST_PAUSES
            listens = self._plays and not insists and time.monotonic() > self._echoes[0] + DEAF_SECONDS
            if reading.over or self._hold_forth(reading, listens, once=insists) or not self.may_resume:
                return
            pauses[reading.heard] += 1
            while not (reading.over or self.may_resume()):
                time.sleep(POLL_SECONDS)

    def _hold_forth(self, reading: Reading, listens: bool, once: bool) -> bool:
        """False if the user's voice stopped it, or if it was to say one breath only and there is more."""
        try:
            with self._floor.held():
                if self.echo:  # no sooner: until now another tess may be speaking, and its voice is not taken out
                    self.echo.covers = listens
                while not reading.over and (pieces := _breath(reading.pieces[reading.heard :])):
                    plays = self._plays
                    if self._speak(" ".join(pieces), reading):
                        reading.heard += len(pieces)
                        if once and reading.pieces[reading.heard :]:
                            return False
                    elif self.broken and plays and self.echo:  # the synthesizer may still speak by itself
                        self.echo.covers = self.broken = False
                    else:
                        return self.broken
                self._drop(reading)
            return True
        finally:
            if self.echo:
                self.echo.covers = False

    def _speak(self, text: str, reading: Reading) -> bool:
        """Whether it was said to its end. The next voice loads while this one is heard."""
        voice, self._ahead = self._ahead or self._voice(), None
        self._sounds.append(sound := _Sound(text, time.monotonic()))
        try:
            voice.say(text)
            self._ahead = self._voice()
            while not (voice.over or reading.over or floor.user_talking.is_set()):
                if time.monotonic() > sound.began + LONGEST_SECONDS:
                    break
                time.sleep(POLL_SECONDS)
            over = voice.over
            self.broken = voice.failed or time.monotonic() > sound.began + LONGEST_SECONDS
        finally:
            voice.stop()
            sound.ended = time.monotonic()
        if self.broken and self._plays:
            self._ahead.stop()
            self._plays, self._ahead = False, None
        sound.cut = self.broken or not over
        return not sound.cut

    def _voice(self) -> "synthesis.Utterance | Clip":
        if self._plays and self.echo:
            from ....models.speech.clip import Clip

            return Clip(self._commands, self.echo)
        return synthesis.Utterance(self._commands)


def _breath(pieces: Sequence[str]) -> Sequence[str]:
    """The first, and those that fit in one sound with it."""
    size = 1
    while size < len(pieces) and len(" ".join(pieces[: size + 1]).split()) <= speakable.MAX_WORDS:
        size += 1
    return pieces[:size]
