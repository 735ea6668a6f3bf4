from types import SimpleNamespace

import numpy as np
import pytest

from tess.models.speech import FRAME, FRAME_SECONDS, RATE, activity, audio, echo
from tess.shell.voice.input.user_voice import UserVoice
from tests.support.microphone import synthesize


@pytest.mark.parametrize(("delay", "slip"), [(0.05, 0), (0.25, 0), (0.08, -0.015), (0.05, 0.15)])
def test_tess_is_taken_out_of_the_microphone_and_the_user_is_left_in(world, monkeypatch, delay, slip):
    """`slip`: the seconds that a busy sound card adds or loses in the middle of the sentence."""
    world.run("espeak-ng", "-w", reply := world.home / "reply.wav", "Tess, ship it all. " * 5)
    played, user = audio.read(reply), audio.read(synthesize(world, "Be quiet for a moment"))
    cut, slipped = RATE * 8 // 5, int(slip * RATE)
    back = np.concatenate([played[:cut], np.zeros(max(slipped, 0), np.float32), played[cut - min(slipped, 0) :]])
    room = np.pad(back * 0.7, (RATE + int(delay * RATE), 2 * RATE))
    room += np.random.default_rng(1).normal(0, 0.001, len(room))
    room[5 * RATE : 5 * RATE + len(user)] += user
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(echo, "time", SimpleNamespace(monotonic=lambda: clock.now))

    canceller, cleaned, voiced = echo.Echo(), np.zeros(0, np.float32), []
    voice = UserVoice(canceller)
    for at, frame in enumerate(activity.frames(room)):
        clock.now = (at + 1) * FRAME_SECONDS
        if at == RATE // FRAME - 1:
            canceller.begin(played)
        clock.now += 0.02 * (at % 3)  # blocks come late, and not evenly
        cleaned = np.concatenate([cleaned, canceller.cleaned(frame)])
        while len(fresh := cleaned[len(voiced) * FRAME :]) >= FRAME:
            voiced.append(voice.is_in(fresh[:FRAME], begun=False))

    assert np.array_equal(cleaned[: RATE // 2], room[: RATE // 2])
    assert 5 < voiced.index(True) * FRAME_SECONDS < 5.9
