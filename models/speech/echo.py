"""Takes tess's own voice out of the microphone's sound, with WebRTC's echo canceller."""

import math
import time
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from . import RATE
from .audio import Samples

if TYPE_CHECKING:
    from pywebrtc_audio import EchoCanceller

STEP = RATE // 100  # the canceller pads anything but whole hundredths of a second
TAIL_SECONDS = 0.3  # for the last of a sound to come back
CLOCK_BLOCKS = 64
LAG_SECONDS = 1  # that the microphone's thread may be behind
LATEST, EARLIEST = RATE * 3 // 4, RATE // 4  # samples. An echo seems early when the microphone has lost some
LOST_SECONDS = 1  # for the canceller to find a new delay
ALIKE = 0.4  # as a correlation. Another voice seldom passes 0.3


@dataclass
class _Playing:
    canceller: "EchoCanceller"
    samples: Samples
    began: float
    ended: float = math.inf
    offset: int | None = None
    """The microphone's sample at which it began."""


class Echo:
    """`cleaned` belongs to the microphone's thread, and the rest to the loudspeaker's.

    Each sound gets a new canceller. Every stream that is opened has another delay, and one that has learnt the old
    delay lets whole words through.
    """

    def __init__(self) -> None:
        self.covers = False
        """The tess that is speaking is this one, and it passes on what it plays."""
        self._playing: _Playing | None = None
        self._taken = 0
        self._lately: Samples = np.zeros(0, np.float32)
        """What was played that may have come back in the last block."""
        self._lost = 0, 0.0
        """Until which sample the canceller is not trusted, and the energy under which a sound is then its fault."""
        self._pending: Samples = np.zeros(0, np.float32)
        self._origins: deque[float] = deque(maxlen=CLOCK_BLOCKS)

    @property
    def ringing(self) -> bool:
        """Something is being played, or may still be on its way back."""
        tail = TAIL_SECONDS + (LAG_SECONDS if self._lately.size else 0)
        return bool((playing := self._playing) and time.monotonic() < playing.ended + tail)

    def begin(self, samples: Samples) -> None:
        """Call it just before they go to the loudspeaker."""
        from pywebrtc_audio import EchoCanceller

        self._playing = _Playing(EchoCanceller(RATE), samples, time.monotonic())

    def end(self, *, whole: bool) -> None:
        """A player that was not stopped may leave while the last of its sound is still in a buffer."""
        if playing := self._playing:
            playing.ended = max(time.monotonic(), playing.began + len(playing.samples) / RATE if whole else 0)

    def cleaned(self, block: Samples) -> Samples:
        """Sound from a time when nothing was played passes unchanged."""
        sound = np.concatenate([self._pending, block])
        # A block can only come late, so the earliest of the recent ones tells when the samples were heard.
        self._origins.append(time.monotonic() - (self._taken + len(sound)) / RATE)
        size, first, origin = len(sound) - len(sound) % STEP, self._taken, min(self._origins)
        sound, self._pending, self._taken = sound[:size], sound[size:], first + size
        if not ((playing := self._playing) and size):
            return sound
        if origin + first / RATE > playing.ended + TAIL_SECONDS:
            self._lately = self._lately[:0]
            return sound
        if playing.offset is None:
            playing.offset = round((playing.began - origin) * RATE)
        at = np.arange(size) + first - playing.offset
        played = (at >= 0) & (at < min(len(playing.samples), (playing.ended - playing.began) * RATE))
        self._lately = playing.samples.take(np.arange(at[0] - LATEST, at[-1] + EARLIEST), mode="clip")
        return playing.canceller.process(sound, playing.samples.take(at, mode="clip") * played)

    def let_through(self, sound: Samples) -> bool:
        """Whether the latest cleaned sound is what was played, at any delay.

        On a busy machine a sound card loses or adds a few hundredths of a second. The delay then jumps, and the
        canceller passes whole words until it has found the new one.
        """
        energy, (until, faint) = float(sound @ sound), self._lost
        if _likeness(sound, self._lately) > ALIKE:
            self._lost = self._taken + LOST_SECONDS * RATE, energy / 2
            return True
        return self._taken < until and energy < faint  # half cancelled, it is too garbled to recognise


def _likeness(sound: Samples, played: Samples) -> float:
    """The highest correlation of the sound with any stretch of what was played."""
    size, length = len(sound), 1 << len(played).bit_length()
    if len(played) <= size:
        return 0
    products = np.fft.irfft(np.fft.rfft(played, length) * np.fft.rfft(sound, length).conj())[: len(played) - size]
    sums = np.cumsum(np.square(played), dtype=np.float64)
    energies = sums[size:] - sums[:-size]
    return float((abs(products) / np.sqrt((energies + energies.max() / 1000) * (sound @ sound) + 1e-9)).max())
