import pytest

from tess.shell.voice.input.talk_key import TalkKey


def test_a_second_tap_ends_the_recording_at_once():
    key = TalkKey(0)
    assert key.released > 1000
    key.press(2.5)
    assert key.released == 2.5


@pytest.mark.parametrize(("delay", "interval"), [(0.25, 0.03), (0.5, 0.083), (0.66, 0.04), (0.5, 0.18)])
def test_a_held_key_makes_one_recording_that_ends_soon_after_the_last_repeat(delay, interval):
    key = TalkKey(0)
    for repeat in range(40):
        now = delay + repeat * interval
        assert now < key.released
        key.press(now)
    assert key.released < now + 0.31
