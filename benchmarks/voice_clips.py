"""Synthetic speech for the voice benchmarks and for collecting mishearings.

Clips are kept in a folder outside the project, named by voice and text, because piper never says a thing the same way
twice. piper is GPL, so it runs as a program of its own. `--piper` names a folder that holds its environment
(`bin/piper`) and, anywhere below, the voices' `.onnx` files; only clips that are not yet kept need it.
"""

import argparse
import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from benchmarks import voice_decodings
from tess.models.speech import RATE, audio

FIVE_VOICES = ("en_US-john-medium", "slt", "en_US-ljspeech-medium", "rms", "en_GB-cori-high")
FLITE_VOICES = ("slt", "rms", "awb", "kal16")
NOISE_DECIBELS = 15
MARGIN = np.zeros(RATE * 3 // 10, np.float32)


def arguments(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clips", type=Path, default=Path.home() / ".cache/tess-clips", help="where clips are kept")
    parser.add_argument("--piper", type=Path, help="piper's environment and voices")
    parser.add_argument("--decodings", type=Path, help="keep what the recognisers hear there, and use it again")
    parser.add_argument("--no-parakeet", action="store_true", help="hear with Whisper alone")
    return parser


def options(parser):
    given = parser.parse_args()
    if given.no_parakeet:
        os.environ["TESS_PARAKEET"] = "off"
    if given.decodings:
        voice_decodings.keep_in(given.decodings)
    return given


def speak(lines, clips, piper=None):
    """The file of each (voice, text), made unless it is kept already."""
    clips.mkdir(parents=True, exist_ok=True)
    files = {line: clips / f"{line[0]}-{hashlib.sha256(line[1].encode()).hexdigest()[:16]}.wav" for line in lines}
    for voice in sorted({voice for voice, _ in lines}):
        wanted = {file: text for (by, text), file in files.items() if by == voice and not file.exists()}
        if voice in FLITE_VOICES:
            for file, text in wanted.items():
                subprocess.run(["flite", "-voice", voice, "-t", text, "-o", file], check=True)
        elif wanted:
            _piper(voice, wanted, clips, piper)
    return [files[line] for line in lines]


def _piper(voice, wanted, clips, piper):
    model = piper and next(piper.rglob(f"{voice}.onnx"), None)
    if not model:
        raise SystemExit(f"{clips} lacks clips by {voice}; pass --piper with a folder that holds that voice")
    text = "".join(" ".join(line.split()) + "\n" for line in wanted.values())
    with tempfile.TemporaryDirectory(dir=clips) as made:
        command = [piper / "bin/piper", "-m", model, "-d", made]
        subprocess.run(command, input=text, text=True, check=True, stderr=subprocess.DEVNULL)
        in_order = sorted(Path(made).iterdir(), key=lambda clip: int(clip.stem))
        for clip, file in zip(in_order, wanted, strict=True):
            clip.replace(file)


def noises(folder):
    return [audio.read(file) for file in sorted(folder.glob("*.flac"))]


def mix(file, noise=None, seed=0, decibels=NOISE_DECIBELS):
    """A clip between short silences, over a seeded stretch of `noise` that is `decibels` quieter than the speech."""
    speech = audio.read(file)
    samples = np.concatenate([MARGIN, speech, MARGIN])
    if noise is None:
        return samples
    stretch = np.resize(np.roll(noise, -np.random.default_rng(seed).integers(len(noise))), len(samples))
    return (samples + stretch * speech.std() / stretch.std() / 10 ** (decibels / 20)).astype(np.float32)


def write(file, samples):
    soundfile.write(file, samples / max(1, np.abs(samples).max()), RATE)
    return file
