"""Tells a tapped key from a held one. A terminal reports no release, only the presses that a held key repeats."""

import math

FIRST_REPEAT_SECONDS = 0.8  # keyboards wait 0.25 to 0.66 s before they repeat
SHORTEST_GAP, LONGEST_GAP = 0.08, 0.3
MISSED_REPEATS = 2.5


class TalkKey:
    """The presses of one recording. The first one started it."""

    def __init__(self, now: float) -> None:
        self._last = now
        self.released = math.inf
        """When the recording is to end, unless the key is pressed again before then."""

    def press(self, now: float) -> None:
        interval, self._last = now - self._last, now
        if interval > FIRST_REPEAT_SECONDS:
            self.released = now
        else:
            self.released = now + min(max(interval * MISSED_REPEATS, SHORTEST_GAP), LONGEST_GAP)
