"""Plays sound to tess's hands-free segmenter without a sound card, as fast as it can be decoded."""

from concurrent.futures import Executor, Future

import numpy as np

from tess.models.speech import FRAME_SECONDS, RATE, activity
from tess.shell.voice.input.segmenter import Segmenter


class AtOnce(Executor):
    """No sound passes while a job runs, so the outcome does not depend on the machine's load."""

    def submit(self, job, *args):
        future = Future()
        future.set_result(job(*args))
        return future


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


class Room:
    def __init__(self, **options):
        self.heard, self.complaints = [], []
        self.segmenter = Segmenter(
            self.heard.append, self.complaints.append, **{"hands_free": True, "rows": tuple} | options, jobs=AtOnce()
        )
        self._detector = activity.Detector()

    def play(self, *sounds):
        """Returns what was heard for tess meanwhile."""
        before = len(self.heard)
        for frame in activity.frames(np.concatenate(sounds)):
            self.segmenter.feed(frame, self._detector.voiced(frame))
        return self.heard[before:]

    def seconds_until_heard(self, longest=3):
        """Keep silent until a phrase closes."""
        frames = range(1, int(longest / FRAME_SECONDS))
        return next((count * FRAME_SECONDS for count in frames if self.play(silence(FRAME_SECONDS))), None)

    def close(self):
        self.segmenter.close()
