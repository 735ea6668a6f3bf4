"""Tells the user's voice from other sound, and from what the echo canceller leaves of tess's own."""

from collections import deque

import numpy as np

from ....models.speech import activity
from ....models.speech.audio import Samples
from ....models.speech.echo import Echo

FRAMES_OVER_TESS = 4  # of voice in a row, while tess speaks. Most of what is left of its echo is shorter


class UserVoice:
    """Takes the cleaned frames of one stream in order."""

    def __init__(self, echo: Echo | None) -> None:
        self._echo, self._detector = echo, activity.Detector()
        self._run: deque[Samples] = deque(maxlen=FRAMES_OVER_TESS)

    def is_in(self, frame: Samples, *, begun: bool) -> bool:
        """`begun`: the user is known to be speaking, or has just done so."""
        if not self._detector.voiced(frame):
            self._run.clear()
            return False
        self._run.append(frame)
        if begun or not (self._echo and self._echo.ringing):
            return True
        if len(self._run) == FRAMES_OVER_TESS and self._echo.let_through(np.concatenate(self._run)):
            self.reset()  # or the detector would take the silence after it for voice too
        return len(self._run) == FRAMES_OVER_TESS

    def reset(self) -> None:
        self._detector.reset()
        self._run.clear()
