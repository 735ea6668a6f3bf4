"""Speech to words with the real recognisers: Parakeet with Whisper, and Whisper alone."""

from contextlib import closing

import pytest

from tess.intents.dialogue.dialogue import Dialogue
from tess.intents.plan.context import Context
from tess.models.speech import audio
from tess.models.speech.decoder import Decoder
from tess.sessions.row import Row
from tess.sessions.state import State
from tests.support.microphone import synthesize
from tests.support.room import Room, silence


@pytest.mark.parametrize("parakeet", ["on", "off"])
def test_tess_hears_its_own_name_the_repositorys_names_and_a_no(world, monkeypatch, parakeet):
    monkeypatch.setenv("TESS_PARAKEET", parakeet)
    world.write(world.repo / "images.py", "def resize_large_image(): ...\n")
    asking = Row("pdf-export", "codex", State.BLOCKED, "wants to run make", dialog="d", dialog_kind="approval")
    fleet = [Row("thumbnails", "claude", State.IDLE, dir=str(world.repo)), asking]
    dialogue, decodings, decode = Dialogue(), [], Decoder.decode

    def noted(decoder, request):
        decodings.append((decoder.is_parakeet, decoding := decode(decoder, request)))
        return decoding

    def preview(text):
        return dialogue.preview(text, Context(lambda: fleet, spoken=True))

    def say(sentence):
        return room.play(audio.read(synthesize(world, sentence)), silence(2))

    monkeypatch.setattr(Decoder, "decode", noted)
    with closing(Room(preview=preview, rows=lambda: fleet)) as room:
        [heard] = say("Tess, tell thumbnails resize large image needs forty two more tests")
        assert "resize_large_image needs 42 more tests" in heard.text
        assert any(by_parakeet and decoding.resumed for by_parakeet, decoding in decodings) == (parakeet == "on")
        assert not say("Jess, stop it")
        assert not say("Test, stop it")

        dialogue.told(asking, shown=True, asked=True)
        room.segmenter.expecting = lambda began: True
        assert not say("Jess, go ahead")
        for name in ("Jess.", "Test."):
            room.play(audio.read(synthesize(world, name)), silence(0.5))
            assert all(heard.doubtful for heard in say("Add a todo to buy milk."))
        [heard] = say("No.")
        assert ([step.verb for step in preview(heard.text).steps], heard.doubtful) == (["deny"], False)
    assert not room.complaints
