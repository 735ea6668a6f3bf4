"""When a phrase has ended."""

import pytest

from tess.base.offer import Offer
from tess.intents.dialogue.dialogue import Dialogue
from tess.intents.plan.context import Context
from tess.shell.voice.input import pauses
from tess.shell.voice.input.utterance import Utterance


@pytest.mark.parametrize(
    ("verb", "slots", "reply", "seconds"),
    [
        ("ship", {"merge": True}, "Yes.", 1.6),
        ("ship", {}, "Yes, ship it.", 1.6),
        ("interrupt", {}, "Yes.", 0.8),
        ("ship", {}, "No.", 0.8),
    ],
)
def test_a_yes_waits_for_words_that_may_take_part_of_it_back(verb, slots, reply, seconds):
    dialogue, context = Dialogue(), Context(list)
    assert dialogue.offer(Offer("Do it?", verb, {"session": "fix", **slots}), context)
    assert pauses.closing(Utterance(reply), lambda text: dialogue.preview(text, context)) == seconds
