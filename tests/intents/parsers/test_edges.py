import pytest

from tess.base.words import split_pieces
from tess.intents.parsers.tagger import edges
from tess.intents.parsers.tagger.decoding import Reading
from tess.intents.parsers.tagger.tags import CARRIER, SESSION, TEXT
from tess.intents.plan.clause import SURE, Clause


def widened(text, name="", message=""):
    """The clause, had the model taken these words for the target and the message."""
    words = split_pieces(text)
    spans = {
        role: range(text.index(said), text.index(said) + len(said)) for role, said in ((SESSION, name), (TEXT, message))
    }
    roles = [next((role for role, span in spans.items() if word.start in span), CARRIER) for word in words]
    clause = Clause("tell", (name,) if name else (), {TEXT: message} if message else {}, said=text)
    return edges.widened(text, Reading(clause, words, roles, (), 1.0), ["report", "avatar-crop"]).clause


@pytest.mark.parametrize(
    ("text", "name", "message", "meant"),
    [
        ("tell report to also redraw it first", "report", "redraw it", ("report", "also redraw it first", True)),
        ("tell report please redraw it, thanks", "report", "redraw it", ("report", "redraw it", True)),
        ("tell report to wait, no wait, to push", "report", "push", ("report", "push", True)),
        ("tell report /tidy 3", "", "report /tidy 3", ("report", "/tidy 3", True)),
        ("ask avatar-crop, to use npm, no wait, pnpm", "", "", ("avatar-crop", "use npm, no wait, pnpm", True)),
        ("tell report /tidy 3", "report /tidy", "", ("report", "/tidy 3", False)),
        ("tell report agent to push", "report agent", "push", ("report agent", "push", True)),
        ("tell avatar crop uh it is late", "avatar", "crop uh it is late", ("avatar crop", "it is late", True)),
        ("tell avatar crop the image", "avatar", "crop the image", ("avatar crop", "the image", False)),
        ("let report know it works on my end", "report", "it works on my", ("report", "it works on my end", True)),
        ("tell avatar to crop it", "avatar", "crop it", ("avatar", "crop it", True)),
        ("tell avatar zone 7 is dry", "avatar zone", "7 is dry", ("avatar", "zone 7 is dry", True)),
        ("tell avatar resizer to wait", "avatar resizer", "wait", ("avatar resizer", "wait", True)),
        ("tell the avatar fixer wait", "the avatar fixer", "wait", ("the avatar fixer", "wait", True)),
    ],
)
def test_a_message_begins_after_the_name_whatever_the_model_made_of_it(text, name, message, meant):
    clause = widened(text, name, message)
    assert (*clause.mentions, clause.slots[TEXT], clause.confidence >= SURE) == meant


@pytest.mark.parametrize("text", ["tell", "tell report", "tell report to", "tell reporters to wait"])
def test_no_message_or_target_is_made_up(text):
    assert widened(text) == Clause("tell", said=text)
