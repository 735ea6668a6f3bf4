"""Sound as the models take it: one channel of float samples at RATE."""

import os
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from ...base.errors import TessError
from . import MAX_MINUTES, RATE

Samples = NDArray[np.float32]
QUIETEST_DECIBELS = -60
_BLOCK = 8192


class Converter:
    """Mixes and resamples a stream, block by block."""

    def __init__(self, rate: int, channels: int) -> None:
        self._channels = channels
        self._resampler = soxr.ResampleStream(rate, RATE, 1, quality="MQ")

    def __call__(self, interleaved: Samples, *, last: bool = False) -> Samples:
        mixed = interleaved.reshape(-1, self._channels) @ np.full(self._channels, 1 / self._channels, np.float32)
        return np.asarray(self._resampler.resample_chunk(mixed, last=last))


class _Recording(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """soundfile would seek after each block, which drops sound from an MP3."""
        return False


def read(file: Path) -> Samples:
    """A WAV, FLAC, Ogg, MP3 or AIFF recording of any rate, depth and number of channels."""
    try:
        with file.open("rb") as source, _Recording(os.dup(source.fileno())) as sound:
            convert, blocks, frames = Converter(sound.samplerate, sound.channels), [], 0
            # The length in the header is not used: a recorder that writes to a pipe cannot know it.
            while len(block := sound.read(_BLOCK, "float32")):
                if (frames := frames + len(block)) > MAX_MINUTES * 60 * sound.samplerate:
                    raise TessError(f"{file} is over {MAX_MINUTES} minutes long; give a shorter recording")
                blocks.append(convert(np.nan_to_num(block, posinf=0, neginf=0)))
            return np.concatenate([*blocks, convert(block, last=True)])
    except soundfile.LibsndfileError:
        raise TessError(f"{file} is not a recording that tess can read; use WAV, FLAC, Ogg, MP3 or AIFF") from None


def level(samples: Samples) -> float:
    """Loudness for a meter, from 0 to 1."""
    decibels = 10 * np.log10(np.mean(np.square(samples)) + 1e-12)
    return float(np.clip(1 - decibels / QUIETEST_DECIBELS, 0, 1))
