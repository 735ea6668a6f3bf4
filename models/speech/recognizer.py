"""Speech to a transcript: once quickly, and again with more care."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import FRAME_SECONDS, RATE, activity, checkpoints, prompts, transcript
from .audio import Samples
from .decoder import Decoder, Request
from .transcript import Transcript

FULL_WINDOW = 1500
WINDOW_PER_SECOND = 50
WINDOW_STEP = 256  # at other sizes flash attention reads what earlier clips left behind
SMALLEST_WINDOW = 512  # under this, short clips go in circles
WINDOW_MARGIN = 128
BEAMS = 4


@dataclass(frozen=True)
class Speech:
    """A recording, whether each of its frames is voiced, and the words that it may hold."""

    samples: Samples
    marks: Sequence[bool]
    names: Sequence[str] = ()
    texts: Sequence[str] = ()


class Recognizer:
    def __init__(self) -> None:
        self._usual = Decoder(checkpoints.usual())

    def ready(self) -> None:
        self._usual.ready()

    def listen(self, speech: Speech) -> Transcript:
        return _transcribe(self._usual, speech, prompts.conversational(speech.names, speech.texts))

    def listen_again(self, speech: Speech) -> Transcript:
        """With another prompt, a wider window and a beam search, or with a larger model if there is one."""
        prompt = prompts.plain(speech.names, speech.texts)
        if self._larger:
            return _transcribe(self._larger, speech, prompt)
        return _transcribe(self._usual, speech, prompt, WINDOW_STEP, BEAMS)

    def close(self) -> None:
        for decoder in filter(None, (self._usual, vars(self).get("_larger"))):
            decoder.close()

    @cached_property
    def _larger(self) -> Decoder | None:
        model = checkpoints.larger()
        return Decoder(model) if model else None


def window(seconds: float) -> int:
    """Whisper's time grows with the window that it looks at, which is 30 seconds unless it is told otherwise."""
    steps = math.ceil((WINDOW_PER_SECOND * seconds + WINDOW_MARGIN) / WINDOW_STEP)
    return min(max(steps * WINDOW_STEP, SMALLEST_WINDOW), FULL_WINDOW)


def _transcribe(decoder: Decoder, speech: Speech, prompt: str, wider: int = 0, beams: int = 1) -> Transcript:
    voiced_seconds = sum(speech.marks) * FRAME_SECONDS
    parts = []
    for piece in activity.pieces(speech.samples, speech.marks):
        size = min(window(len(piece) / RATE) + wider, FULL_WINDOW)
        decoding = decoder.decode(Request(_conditioned(piece).tobytes(), prompt, size, beams))
        parts.append(transcript.read(decoding, prompt, voiced_seconds))
    return transcript.joined(parts)


def _conditioned(piece: Samples) -> Samples:
    """At one loudness, however far the speaker stood."""
    return np.asarray(piece * (0.7 / max(float(np.abs(piece).max()), 1e-6)), np.float32)
