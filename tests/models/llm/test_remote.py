"""A model that runs elsewhere. A stand-in server lists it, as a real one would need the network and an account."""

import pytest

from tess.base.errors import TessError
from tess.models.llm import ollama, remote, summarizer
from tests.models.llm.test_ollama import HELLO, faulty  # noqa: F401
from tests.support.user import ScriptedUser


@pytest.mark.parametrize(
    ("server", "name", "listed", "place"),
    [
        ("http://127.0.0.1:11434", "qwen3:4b", {}, ""),
        ("http://[::1]:11434", "cloudy:4b", {}, ""),
        ("http://localhost:11434", "gpt-oss:120b-cloud", {}, "ollama.com"),
        ("http://localhost:11434", "glm:Cloud", {}, "ollama.com"),
        ("http://localhost:11434", "copy", {"remote_host": "https://models.example:443"}, "models.example:443"),
        ("http://192.0.2.7:11434", "qwen3:4b", {}, "192.0.2.7:11434"),
        ("http://127.example:11434", "a-cloud", {}, "127.example:11434 and ollama.com"),
    ],
)
def test_where_a_models_prompts_go(server, name, listed, place):
    assert remote.destination(server, name, listed) == place


def test_nothing_is_sent_before_a_yes_for_that_model_and_place(world, faulty):  # noqa: F811
    def nothing_is_sent():
        assert "so nothing is sent to it" in ollama.problem() and not summarizer.available()
        for background in (False, True):
            with pytest.raises(ollama.Failed, match="so nothing is sent to it"):
                ollama.complete(HELLO, background=background)
        return not faulty.requests

    world.write(".config/tess/models", "small=mine\n")
    faulty.models = [{"name": "mine:latest", "details": {}, "remote_host": "https://ollama.com:443"}]
    assert "so nothing is sent to it" in world.tess("local", "small", "my secret", code=1).stderr
    assert "--trust" in world.tess("setup", "--yes", "--no-voice", "--llm", "mine", code=1).stdout
    with pytest.raises(TessError, match="nothing was sent"):
        ollama.require_consent(ScriptedUser(False), "mine")
    assert nothing_is_sent()

    ollama.require_consent(ScriptedUser(True), "mine")
    faulty.replies.put([{"content": "pear"}])
    assert (ollama.problem(), ollama.complete(HELLO, background=True)) == ("", "pear")
    faulty.requests.clear()
    faulty.models[0]["remote_host"] = "https://other.example"
    assert nothing_is_sent()
