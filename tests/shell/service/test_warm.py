import os
import pickle

import psutil
import pytest

from tess.intents.dialogue.pipeline import embedded_reading
from tess.sessions.row import Row
from tess.sessions.state import State
from tess.sessions.system import pure_calls, service
from tess.shell.service import log, warm
from tess.shell.service.jobs import PURE
from tests.support.world import until

ARGUMENTS = "tell the cache one to skip the migration", [Row("redis-fix", "claude", State.IDLE, task="fix cache")], {}
DATA = pure_calls.packed(ARGUMENTS)


def test_after_one_ask_the_service_reads_the_users_sentences_as_the_command_would(world):
    def answer(call=PURE[0], **env):
        return (service.ask({"call": call, "data": DATA, "env": world.env | env}, 30) or {}).get("data")

    world.tess("ask", "is anybody waiting on me")
    until(psutil.Process(until(lambda: service.ask({}))["pid"]).children)
    assert pure_calls.unpacked(until(answer, 60)) == embedded_reading(*ARGUMENTS)
    assert not answer(CLAUDECODE="1") and not answer("builtins:print")

    def unreachable(*_):
        raise AssertionError("it was read in this process")

    unreachable.__module__, unreachable.__name__ = PURE[0].split(":")
    with pure_calls.one_shot():
        assert pure_calls.call(unreachable, *ARGUMENTS) == embedded_reading(*ARGUMENTS)
    assert not answer(TESS_MODEL_DIR=str(world.home)), "other settings get another process"
    assert "migration" not in log.file().read_text()


def test_models_that_nobody_uses_are_let_go(world, monkeypatch):
    kept = warm.Warm()
    until(lambda: kept.call(PURE[0], DATA, world.env), 60)
    assert kept.stays() and psutil.Process().children()
    monkeypatch.setattr(warm, "IDLE_SECONDS", 0)
    assert not kept.stays()
    assert not [child for child in psutil.Process().children() if warm.__name__ in child.cmdline()]


def test_only_data_is_unpacked():
    with pytest.raises(pickle.UnpicklingError):
        pure_calls.unpacked(pure_calls.packed(os.getcwd))
