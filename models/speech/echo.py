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
        self._pending: Samples = np.zeros(0, np.float32)
        self._origins: deque[float] = deque(maxlen=CLOCK_BLOCKS)

    @property
    def ringing(self) -> bool:
        """Something is being played, or may still be on its way back."""
        return bool((playing := self._playing) and time.monotonic() < playing.ended + TAIL_SECONDS)

    def begin(self, samples: Samples) -> None:
        """Call it just before they go to the loudspeaker."""
        from pywebrtc_audio import EchoCanceller

        self._playing = _Playing(EchoCanceller(RATE), samples, time.monotonic())

    def end(self) -> None:
        if playing := self._playing:
            playing.ended = min(playing.ended, time.monotonic())

    def cleaned(self, block: Samples) -> Samples:
        """Sound from a time when nothing was played passes unchanged."""
        sound = np.concatenate([self._pending, block])
        # A block can only come late, so the earliest of the recent ones tells when the samples were heard.
        self._origins.append(time.monotonic() - (self._taken + len(sound)) / RATE)
        size, first, origin = len(sound) - len(sound) % STEP, self._taken, min(self._origins)
        sound, self._pending, self._taken = sound[:size], sound[size:], first + size
        playing = self._playing
        if not (playing and size) or origin + first / RATE > playing.ended + TAIL_SECONDS:
            return sound
        if playing.offset is None:
            playing.offset = round((playing.began - origin) * RATE)
        at = np.arange(size) + first - playing.offset
        played = (at >= 0) & (at < min(len(playing.samples), (playing.ended - playing.began) * RATE))
        return playing.canceller.process(sound, playing.samples.take(at, mode="clip") * played)
