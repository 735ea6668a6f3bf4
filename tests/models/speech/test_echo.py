from types import SimpleNamespace

import numpy as np
import pytest

from tess.models.speech import FRAME, FRAME_SECONDS, RATE, activity, audio, echo
from tess.shell.voice.input.capture import FRAMES_OVER_TESS
from tests.support.microphone import synthesize


@pytest.mark.parametrize("delay", [0.05, 0.25])
def test_tess_is_taken_out_of_the_microphone_and_the_user_is_left_in(world, monkeypatch, delay):
    world.run("espeak-ng", "-w", reply := world.home / "reply.wav", "Tess, ship it all. " * 4)
    played, user = audio.read(reply), audio.read(synthesize(world, "Be quiet for a moment"))
    room = np.pad(played * 0.7, (RATE + int(delay * RATE), 2 * RATE))
    room += np.random.default_rng(1).normal(0, 0.001, len(room))
    room[4 * RATE : 4 * RATE + len(user)] += user
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(echo, "time", SimpleNamespace(monotonic=lambda: clock.now))

    canceller, cleaned = echo.Echo(), []
    for at, frame in enumerate(activity.frames(room)):
        clock.now = (at + 1) * FRAME_SECONDS
        if at == RATE // FRAME - 1:
            canceller.begin(played)
        clock.now += 0.02 * (at % 3)  # blocks come late, and not evenly
        cleaned.append(canceller.cleaned(frame))

    sound = np.concatenate(cleaned)
    assert np.array_equal(sound[: RATE // 2], room[: RATE // 2])
    voiced = bytes(activity.Detector().marks(sound))
    assert 4 < voiced.index(bytes([True] * FRAMES_OVER_TESS)) * FRAME_SECONDS < 4.8
