"""Speech to a transcript: once quickly, and again by another model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from . import FRAME_SECONDS, RATE, activity, checkpoints, prompts, transcript
from .audio import Samples
from .decoder import Decoder, Request
from .parakeet import checkpoint as parakeet
from .transcript import Transcript

FULL_WINDOW = 1500
WINDOW_PER_SECOND = 50
WINDOW_STEP = 256  # at other sizes flash attention reads what earlier clips left behind
SMALLEST_WINDOW = 512  # under this, short clips go in circles
WINDOW_MARGIN = 128
BEAMS = 4
PIECES_KEPT = 64  # the longest recording, by both models


@dataclass(frozen=True)
class Speech:
    """A recording, whether each of its frames is voiced, and the words that it may hold."""

    samples: Samples
    marks: Sequence[bool]
    names: Sequence[str] = ()
    texts: Sequence[str] = ()


class Recognizer:
    """Parakeet and then Whisper, or else two listenings by Whisper."""

    def __init__(self) -> None:
        self._first = Decoder(parakeet.wanted() or checkpoints.usual())
        self._decode = lru_cache(PIECES_KEPT)(Decoder.decode)  # a long recording is heard many times as it grows

    @property
    def follows(self) -> bool:
        """Whether listening to the start of a phrase saves time at its end."""
        return self._first.is_parakeet

    def ready(self) -> None:
        self._first.ready()
        self._second.ready()

    def listen(self, speech: Speech, *, resume: bool = False, wider: bool = False) -> Transcript:
        """`resume` builds on the last listening to the same phrase, which is quicker and a little less exact.

        `wider` gives Whisper a larger window, in which it may find a short word that it lost.
        """
        if self._first.is_parakeet:
            return self._transcribe(self._first, speech, Request(b"", _favoured(speech), resumes=resume))
        request = Request(b"", prompts.first(speech.names, speech.texts))
        return self._transcribe(self._first, speech, request, WINDOW_STEP * wider)

    def listen_again(self, speech: Speech, *, wider: bool = False) -> Transcript:
        """By the other model. Where there is only one, it gets a wider window and a beam search."""
        prompt = (prompts.first if self._first.is_parakeet else prompts.second)(speech.names, speech.texts)
        same = self._second is self._first
        request = Request(b"", prompt, beams=BEAMS if same else 1)
        return self._transcribe(self._second, speech, request, WINDOW_STEP * (same + wider))

    def forget(self) -> None:
        """Let go of the sound of the phrases so far."""
        self._decode.cache_clear()

    def close(self) -> None:
        for decoder in filter(None, (self._first, vars(self).get("_second"))):
            decoder.close()

    @cached_property
    def _second(self) -> Decoder:
        model = checkpoints.usual() if self._first.is_parakeet else checkpoints.other()
        return Decoder(model) if model else self._first

    def _transcribe(self, decoder: Decoder, speech: Speech, like: Request, wider: int = 0) -> Transcript:
        voiced_seconds = sum(speech.marks) * FRAME_SECONDS
        pieces, parts = list(activity.pieces(speech.samples, speech.marks)), []
        for piece in pieces:
            size = min(window(len(piece) / RATE) + wider, FULL_WINDOW)
            samples = piece if decoder.is_parakeet else _conditioned(piece)  # a new peak would change all of it
            last = piece is pieces[-1]
            request = like._replace(samples=samples.tobytes(), window=size, resumes=like.resumes and last)
            decoding = decoder.decode(request) if last else self._decode(decoder, request)
            parts.append(transcript.read(decoding, "" if decoder.is_parakeet else like.prompt, voiced_seconds))
        return transcript.joined(parts)


def window(seconds: float) -> int:
    """Whisper's time grows with the window that it looks at, which is 30 seconds unless it is told otherwise."""
    steps = math.ceil((WINDOW_PER_SECOND * seconds + WINDOW_MARGIN) / WINDOW_STEP)
    return min(max(steps * WINDOW_STEP, SMALLEST_WINDOW), FULL_WINDOW)


def _favoured(speech: Speech) -> str:
    return prompts.favoured(speech.names, speech.texts)


def _conditioned(piece: Samples) -> Samples:
    """At one loudness, however far the speaker stood."""
    return np.asarray(piece * (0.7 / max(float(np.abs(piece).max()), 1e-6)), np.float32)
