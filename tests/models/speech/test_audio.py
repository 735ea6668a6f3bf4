import numpy as np
import pytest
import soundfile

from tess.base.errors import TessError
from tess.models.speech import FRAME, RATE, activity, audio
from tests.support.microphone import synthesize


def tone(rate, channels=1, seconds=1):
    wave = 0.5 * np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate)
    return np.tile(wave[:, None], channels)


@pytest.mark.parametrize(
    ("name", "rate", "channels", "depth"),
    [
        ("a.wav", 8000, 1, "PCM_U8"),
        ("a.wav", 8000, 1, "ULAW"),
        ("a.wav", 16000, 1, "PCM_16"),
        ("a b é.WAV", 44100, 2, "PCM_16"),
        ("a.wav", 48000, 2, "PCM_24"),
        ("a.wav", 96000, 6, "PCM_32"),
        ("a.wav", 22050, 1, "FLOAT"),
        ("a.flac", 44100, 2, "PCM_24"),
        ("a.aiff", 22050, 1, "PCM_16"),
        ("a.ogg", 48000, 2, "VORBIS"),
        ("a.ogg", 48000, 1, "OPUS"),
        ("a.mp3", 44100, 2, "MPEG_LAYER_III"),
    ],
)
def test_every_usual_recording_reads_as_the_same_sound(world, name, rate, channels, depth):
    soundfile.write(world.home / name, tone(rate, channels), rate, depth)
    samples = audio.read(world.home / name)
    assert samples.dtype == np.float32
    assert len(samples) == pytest.approx(RATE, rel=0.06)
    assert np.abs(np.fft.rfft(samples[:RATE], RATE)).argmax() == 440
    assert samples.std() == pytest.approx(0.354, abs=0.03)


@pytest.mark.parametrize("content", [b"", b"hello", b"RIFF\xff\xff\xff\xffWAVEfmt "])
def test_a_file_that_is_no_recording_is_named(world, content):
    with pytest.raises(TessError, match=r"a\.wav is not a recording"):
        audio.read(world.write("a.wav", content))


def test_a_recording_past_the_limit_is_refused(world):
    soundfile.write(world.home / "long.wav", np.zeros(1000 * 601, np.int16), 1000)
    with pytest.raises(TessError, match="over 10 minutes"):
        audio.read(world.home / "long.wav")


def test_an_empty_recording_and_one_with_broken_samples_are_read(world):
    soundfile.write(world.home / "empty.wav", np.zeros(0), RATE)
    soundfile.write(world.home / "broken.wav", np.array([np.nan, np.inf, 0.1] * 1000), RATE, "FLOAT")
    assert len(audio.read(world.home / "empty.wav")) == 0
    assert np.isfinite(audio.read(world.home / "broken.wav")).all()


def test_long_speech_is_cut_at_pauses_and_none_is_lost(world):
    sentence = audio.read(synthesize(world, "tell the cache one to skip the migration"))
    samples = np.tile(np.concatenate([sentence, np.zeros(2 * RATE, np.float32)]), 25)
    pieces = list(activity.pieces(samples, activity.Detector().marks(samples)))
    assert len(pieces) > 1
    assert all(len(piece) <= 28 * RATE for piece in pieces)
    assert all(np.abs(piece[-FRAME:]).max() < 0.02 for piece in pieces)
    assert sum(np.square(piece).sum() for piece in pieces) == pytest.approx(np.square(samples).sum(), rel=0.001)
