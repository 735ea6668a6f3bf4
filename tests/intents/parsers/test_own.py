import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base.errors import TessError
from tess.intents.parsers.own import fitting
from tess.intents.parsers.own.phrasings import Phrasing
from tess.intents.plan.context import Context
from tests.support.paper_fleet import FLEET, Talk

OWN = """
# mine
[Phrasings]
nudge {session} = tell {session} "carry on, and don't wait for me"
land {Session} = tess ship {session} --merge
have a look at {thing} = spawn --readonly -- review {thing}

[nicknames]
The Money Thing = billing-api
"""


@pytest.mark.parametrize("saved", [OWN, "\ufeff" + OWN.replace("\n", " \r\n  ")], ids=["clean", "as saved"])
def test_users_add_phrasings_and_nicknames(world, saved):
    world.write(".config/tess/phrases", saved)
    talk = Talk()
    message = "carry on, and don't wait for me"
    assert talk.runs("Nudge the cache one.") == [("tell", {"session": "redis-fix", "text": message})]
    assert talk.say("land the money thing").question == "Ship billing-api and merge it?"
    assert talk.runs("have a look at PR 12") == [("spawn", {"readonly": True, "text": "review PR 12"})]
    assert talk.runs("what did the money thing change?") == [("diff", {"session": "billing-api"})]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("wrap it", "write WORDS = COMMAND"),
        ("wrap {session} = shp {session}", "did you mean ship?"),
        ("wrap {session} = ship {name}", "{name} is on one side of the = only"),
        ("{text} = spawn {text}", "at least one plain word"),
        ("[nickname]", "did you mean nicknames?"),
    ],
)
def test_a_faulty_line_is_named_and_exact_commands_still_work(world, line, complaint):
    world.write(".config/tess/phrases", f"# mine\n{line}\n")
    with pytest.raises(TessError, match=f"phrases line 2: .*{re.escape(complaint)}"):
        Talk().say("who is blocked?")
    assert Talk().runs("status") == [("status", {})]


@given(st.text(min_size=1, max_size=40))
def test_a_text_slot_is_always_the_users_own_words(words):
    recall = Phrasing("recall {text}", ("recall", "{text}"), "resume", ("resume", "--", "{text}"))
    found = fitting.literal(f"recall {words}", [recall], Context(lambda: FLEET))
    assert found is None or found.slots["text"] in words
