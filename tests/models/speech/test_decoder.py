import sys

import psutil
import pytest

from tess.base.errors import TessError
from tess.models.speech import audio, checkpoints
from tess.models.speech.decoder import Decoder, Request
from tests.support.microphone import synthesize


def worker():
    [process] = [child for child in psutil.Process().children() if "speech.whisper" in " ".join(child.cmdline())]
    return process


def test_a_crash_costs_one_phrase_at_most(world):
    request = Request(audio.read(synthesize(world, "who is blocked")).tobytes(), window=512)
    with Decoder(checkpoints.usual()) as decoder:
        decoder.ready()
        with pytest.raises(TessError, match="crashed or hung; say that again"):
            decoder.decode(request._replace(window=9000))
        decoder.ready()
        worker().kill()
        assert "blocked" in decoder.decode(request).text


@pytest.mark.parametrize("size", [0, 100, 2_000_000, 60_000_000])
def test_a_cut_model_file_is_never_trusted(world, monkeypatch, size):
    with checkpoints.usual().open("rb") as whole:
        monkeypatch.setenv("TESS_WHISPER_MODEL", str(world.write("cut.bin", whole.read(size))))
    with pytest.raises(TessError, match=r"cut\.bin is not a whole Whisper model"):
        checkpoints.prepare()


BROKEN_METAL = """
import os, runpy, sys, _pywhispercpp as native
load = native.whisper_init_from_file_with_params
native.whisper_init_from_file_with_params = lambda file, how: os.abort() if how.use_gpu else load(file, how)
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


def test_the_cpu_is_used_when_the_gpu_does_not_load(world, monkeypatch):
    command = [sys.executable, "-c", BROKEN_METAL]
    monkeypatch.setattr("tess.models.speech.decoder.module_command", lambda module: [*command, module])
    request = Request(audio.read(synthesize(world, "who is blocked")).tobytes(), window=512)
    with Decoder(checkpoints.usual()) as decoder:
        assert "blocked" in decoder.decode(request).text


def test_a_stuck_decoder_is_replaced(monkeypatch):
    monkeypatch.setattr("tess.models.speech.decoder.DECODE_SECONDS", 0.5)
    monkeypatch.setattr("tess.models.speech.decoder.ATTEMPTS", 1)
    with Decoder(checkpoints.usual()) as decoder:
        decoder.ready()
        [stuck] = [child for child in psutil.Process().children() if str(decoder.model) in child.cmdline()]
        stuck.suspend()
        with pytest.raises(TessError, match="hung"):
            decoder.decode(Request(bytes(1_000_000)))  # more than a pipe holds
        assert not stuck.is_running()
        decoder.ready()
