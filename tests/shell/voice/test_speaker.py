import json
import time
from contextlib import closing

import pytest

from tess.base.errors import TessError
from tess.models.speech import audio
from tess.models.speech.echo import Echo
from tess.shell.voice import floor
from tess.shell.voice.output.speaker import MOST_PAUSES, Speaker
from tests.support.world import until


def test_it_waits_for_the_user_stops_when_hushed_and_knows_its_echo(microphone):
    with closing(Speaker()) as speaker:
        floor.user_talking.set()
        try:
            speaker.say("Nothing is blocked. Allow it?")
            assert not any(microphone.speaking() for _ in range(30))
        finally:
            floor.user_talking.clear()
        until(microphone.speaking)
        until(lambda: not speaker.busy)
        ended = time.monotonic()
        assert speaker.echoed("Allow it.", ended)
        assert not speaker.echoed("Yes.", ended)
        assert not speaker.echoed("Allow it.", ended + 5)

        played = microphone.record_speaker()
        speaker.say("seventy seven thousand " * 9)
        until(lambda: audio.read(played()).any())
        speaker.hush()
        microphone.await_silence()
        assert (abs(audio.read(played())) > 0.01).sum() < 4 * 16_000


def test_it_does_not_listen_while_it_waits_for_another_tess_to_finish(microphone):
    echo = Echo()
    with closing(Speaker(echo=echo)) as speaker:
        with floor.Floor().held():
            speaker.say("Nothing is blocked, and nobody has finished.")
            assert not any(time.sleep(0.01) or echo.covers for _ in range(30))
        until(lambda: echo.covers)


def test_piper_gets_the_sentence_and_its_sound_reaches_the_speaker(world, microphone, monkeypatch):
    """piper is not installed for the tests, so flite stands behind its command line."""
    script = '#!/bin/sh\nflite -voice rms -t "$(cat)" -o "$2.wav" && tail -c +45 "$2.wav"\n'
    world.write(".local/share/tess/piper/bin/piper", script, 0o755)
    world.write("voice.onnx.json", json.dumps({"audio": {"sample_rate": 16_000}}))
    monkeypatch.setenv("TESS_PIPER_VOICE", str(world.write("voice.onnx", "")))
    played = microphone.record_speaker()
    with closing(Speaker()) as speaker:
        speaker.say("Done.")
        until(lambda: not speaker.busy)
    assert (world.home / "voice.onnx.wav").exists()
    until(lambda: abs(audio.read(played())).max(initial=0) > 0.05)


def test_a_missing_or_unknown_synthesizer_is_named(world, monkeypatch):
    monkeypatch.setenv("PATH", str(world.home))
    with pytest.raises(TessError, match="need espeak-ng"):
        Speaker()
    monkeypatch.setenv("TESS_VOICE", "siri")
    with pytest.raises(TessError, match="say, piper, espeak-ng or off"):
        Speaker()
    monkeypatch.setenv("TESS_VOICE", "Off")
    with closing(Speaker()) as speaker:
        speaker.say("Done.")
        assert not speaker.busy


def test_after_a_breath_that_it_had_to_insist_on_it_listens_again(microphone):
    echo, breaths = (
        Echo(),
        [f"Step {number} moves the tables, {'and the views, ' * 4}to the cluster." for number in (1, 2)],
    )
    with closing(Speaker(echo=echo)) as speaker:
        speaker.may_resume = lambda: True
        reading = speaker.read(breaths)
        for _ in range(MOST_PAUSES):
            until(lambda: echo.covers)
            floor.user_talking.set()
            try:
                until(lambda: not microphone.speaking())
            finally:
                floor.user_talking.clear()
        until(microphone.speaking)
        assert (echo.covers, reading.heard) == (False, 0)
        until(lambda: echo.covers)
        assert (reading.heard, reading.over) == (1, False)
