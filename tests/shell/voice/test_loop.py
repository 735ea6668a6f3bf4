"""Who a phrase was for. The phrases are given here; test_listen.py has the microphone."""

import time
from contextlib import closing

import pytest

from tess.shell.voice.console import Console
from tess.shell.voice.input.utterance import Utterance
from tess.shell.voice.loop import Loop
from tess.shell.voice.output.script import MORE
from tess.shell.voice.output.speaker import Speaker


class Scripted(Console):
    def __init__(self, speaker, *phrases):
        super().__init__(speaker)
        self._phrases = list(phrases)

    def next(self):
        if not self._phrases:
            raise EOFError
        return self._phrases.pop(0)._replace(began=time.monotonic())


class Speaking(Speaker):
    busy = True


@pytest.mark.parametrize(("doubtful", "todos"), [(False, 1), (True, 0)])
def test_a_wake_word_that_may_be_its_own_echo_lets_nothing_run_unasked(world, doubtful, todos):
    phrases = Utterance(woken=True, doubtful=doubtful), Utterance("add a todo to buy some milk")
    with closing(Loop(Scripted(Speaking(silent=True), *phrases))) as loop, pytest.raises(EOFError):
        loop.run()
    assert len(world.json("todo", "list")) == todos


@pytest.mark.parametrize(
    ("last", "words", "taken"), [(MORE, "Go on.", True), (MORE, "Ship it.", False), ("Ship it?", "Go on.", False)]
)
def test_only_an_offer_to_read_on_outlasts_the_time_for_a_reply(last, words, taken):
    console = Console(Speaker(silent=True))
    console.put([last])
    late = time.monotonic() + 30
    if console.expecting(late):
        console._heard(Utterance(words, began=late))
    assert console._inbox.empty() != taken
