import numpy as np
import pytest

from tess.base import settings
from tess.base.errors import TessError
from tess.base.words import split_runs
from tess.models import downloads
from tess.models.speech import RATE, audio, checkpoints
from tess.models.speech.decoder import Decoder, Request
from tess.models.speech.parakeet import checkpoint
from tests.support.microphone import synthesize

SAID = "please rebase the branch and run the tests again"


def test_it_favours_given_words_and_builds_on_the_start_of_a_recording(world):
    samples, name = (audio.read(synthesize(world, text)) for text in (SAID, "check on kubrix now"))
    with Decoder(downloads.require(checkpoint.REPO, checkpoint.CONVERTED)) as decoder:

        def hear(sound, favoured="rebase"):
            return decoder.decode(Request(sound.tobytes(), favoured, resumes=True))

        assert not hear(samples[: 3 * RATE // 2]).resumed
        whole = hear(samples)
        assert (split_runs(whole.text), whole.resumed) == (SAID.split(), True)
        assert len(whole.probabilities) == len(SAID.split())
        assert sum(one.share for one in (whole, *whole.others)) == pytest.approx(1, abs=1e-3)
        assert "kubrix" not in (another := hear(name)).text.lower()
        assert not another.resumed
        assert "kubrix" in hear(name, "kubrix").text.lower()
        assert hear(np.zeros(RATE // 8, np.float32)).text == ""


@pytest.fixture
def whisper_alone(world, monkeypatch):
    whisper = checkpoints.usual().parent
    (models := world.home / "models").mkdir()
    (models / whisper.name).symlink_to(whisper)
    world.env["TESS_MODEL_DIR"] = str(models)
    monkeypatch.setenv("TESS_MODEL_DIR", str(models))
    monkeypatch.delenv("TESS_PARAKEET")
    world.env.pop("TESS_PARAKEET", None)


def test_a_damaged_model_names_the_remedy_and_is_not_kept(world, whisper_alone):
    model = world.write(downloads.location(checkpoint.REPO, checkpoint.CONVERTED), "left by a full disk")
    with Decoder(model) as decoder, pytest.raises(TessError, match="run tess setup --parakeet"):
        decoder.ready()
    with pytest.raises(TessError, match=r"cannot fetch|GB free"):
        checkpoint.prepare()
    assert not checkpoint.wanted()
    assert checkpoint.worth_offering()


def test_the_first_listen_offers_it_with_its_size_and_remembers_a_no(world, whisper_alone):
    pane = world.terminal("tess", "listen")
    world.await_text(pane, "2.5 GB")
    world.tmux("send-keys", "-t", pane, "n", "Enter")
    world.await_text(pane, "[exit")  # there is no microphone
    assert "tess setup --parakeet" in world.screen(pane)
    assert settings.get("PARAKEET") == "off"
    assert not checkpoint.worth_offering()


def test_setup_turns_it_on_again(world, monkeypatch):
    monkeypatch.delenv("TESS_PARAKEET")
    checkpoint.decline()
    assert not checkpoint.wanted()
    checkpoint.prepare()
    assert checkpoint.wanted()
