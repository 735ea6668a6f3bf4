import pytest

from tess.base.words import split_pieces
from tess.intents.parsers.tagger import edges, negations
from tess.intents.parsers.tagger.decoding import Reading
from tess.intents.parsers.tagger.tags import CARRIER, SESSION, TEXT
from tess.intents.plan.clause import SURE, Clause


def reading(text, name, message):
    """Had the model taken these words for the target and the message."""
    words = split_pieces(text)
    spans = {
        role: range(text.index(said), text.index(said) + len(said)) for role, said in ((SESSION, name), (TEXT, message))
    }
    roles = [next((role for role, span in spans.items() if word.start in span), CARRIER) for word in words]
    clause = Clause("tell", (name,) if name else (), {TEXT: message} if message else {}, said=text)
    return Reading(clause, words, roles, (), 1.0)


def widened(text, name="", message=""):
    return edges.widened(text, reading(text, name, message), ["report", "avatar-crop"]).clause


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


@pytest.mark.parametrize(
    ("text", "message", "meant"),
    [
        ("no, report shouldn't overwrite that file", "overwrite that", "report shouldn't overwrite that file"),
        ("don't let report remove legacy, thanks", "legacy", "don't let report remove legacy"),
        ("stop report from editing the lockfile", "the lockfile", "stop report from editing the lockfile"),
        ("don't allow it and have report use pnpm", "use pnpm", None),
        ("why not tell report to push", "push", None),
        ("no report don't do that use pnpm", "use pnpm", None),
        ("I don't like it. Have report start again", "start again", None),
    ],
)
def test_a_message_keeps_the_negation_before_it_and_is_then_asked_about(text, message, meant):
    clause = negations.kept(text, reading(text, "report", message)).clause
    assert (clause.slots[TEXT], clause.confidence >= SURE) == (meant or message, not meant)
