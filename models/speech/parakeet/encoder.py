"""Sound to the steps that the search reads. What it has done for the start of a recording is not done again."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ... import runtime
from ..ggml import mel_filters
from .layout import FFT_SIZE, HOP, JOINT_WIDTH, KEPT_WIDTH, LAYERS, MAX_STEPS, MELS, MELS_PER_STEP, STEP, WINDOW_SIZE

Floats = NDArray[np.float32]
LOOK_AHEAD = 9  # a step is final once it was encoded with this many after it
PRE_EMPHASIS = np.float32(0.97)


class Encoder:
    def __init__(self, model: Path, threads: int) -> None:
        self._session = runtime.load(model, threads=threads)
        self._filters = mel_filters(MELS, FFT_SIZE).T
        self._window = np.pad(np.hanning(WINDOW_SIZE), (FFT_SIZE - WINDOW_SIZE) // 2).astype(np.float32)
        self._kept = np.zeros((LAYERS, MAX_STEPS, KEPT_WIDTH), np.float32)
        self._steps = np.zeros((MAX_STEPS, JOINT_WIDTH), np.float32)
        self._samples: Floats = np.zeros(0, np.float32)

    def reusable(self, samples: Floats) -> int:
        """How many of its steps are final already."""
        shared = min(len(samples), len(self._samples))
        differing = np.flatnonzero(samples[:shared] != self._samples[:shared])
        same = int(differing[0]) if len(differing) else shared
        return min(same // STEP, final_steps(self._samples), final_steps(samples))

    def encode(self, samples: Floats, reused: int = 0) -> Floats:
        """Every step of the recording. The array holds until the next call."""
        skip = min(reused, 1)
        inputs = {"mel": self._mel(samples)[(reused - skip) * MELS_PER_STEP :], "skip": np.array([skip])}
        inputs |= {f"kept{number}": layer[:reused] for number, layer in enumerate(self._kept)}
        steps, *kept = self._session.run(None, inputs)
        end = reused + len(steps)
        self._samples, self._steps[reused:end] = samples, steps
        for layer, new in zip(self._kept, kept, strict=True):
            layer[reused:end] = new
        return self._steps[:end]

    def _mel(self, samples: Floats) -> Floats:
        level = samples / max(float(np.abs(samples).max()), 1e-6)
        emphasized = np.pad(np.append(level[:1], level[1:] - PRE_EMPHASIS * level[:-1]), FFT_SIZE // 2)
        frames = np.lib.stride_tricks.sliding_window_view(emphasized, FFT_SIZE)[::HOP][: len(samples) // HOP]
        mel = np.log(np.abs(np.fft.rfft(frames * self._window)) ** 2 @ self._filters + 2**-24)
        return np.asarray((mel - mel.mean(axis=0)) / (mel.std(axis=0, ddof=1) + 1e-5), np.float32)


def final_steps(samples: Floats) -> int:
    return max(len(samples) // STEP - LOOK_AHEAD, 0)
