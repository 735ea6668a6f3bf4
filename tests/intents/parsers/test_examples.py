import re
from typing import Annotated

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base.errors import TessError
from tess.intents import table
from tess.intents.parsers.examples import fitting, phrasings
from tess.intents.parsers.tagger.tags import VERBS
from tess.intents.plan.context import Context
from tess.intents.table import Risk
from tess.intents.table.slots import Arg, Session
from tests.support.paper_fleet import FLEET, Talk, brief

OWN = """
# mine
[Phrasings]
nudge {session} = tell {session} "carry on, and don't wait for me"
land {Session} = tess ship {session} --merge
have a look at {thing} = spawn --readonly -- review {thing}

[nicknames]
The Money Thing = billing-api
"""


@pytest.fixture
def new_verbs(monkeypatch):
    """Verbs that no model has heard of."""
    monkeypatch.setattr(table, "_table", table.verbs())

    @table.verb("water", "", Risk.CHANGE, "fleet", ("water the plants of {session}", "give {session} {litres} litres"))
    def water(user, session: Session, *, litres: Annotated[int, Arg("")] = 1): ...

    @table.verb("hum", "", Risk.READ, "fleet", ("hum a tune about {text}", "hum something quiet = hum --softly"))
    def hum(user, text: Annotated[str, Arg("", "text")] = "", *, softly: Annotated[bool, Arg("")] = False): ...


def test_a_new_verb_is_reached_through_its_examples(new_verbs):
    talk = Talk()
    assert talk.runs("Could you water the plants of the cache one, please?") == [("water", {"session": "redis-fix"})]
    assert talk.runs("hum a tune about `git rebase` (again)") == [("hum", {"text": "`git rebase` (again)"})]
    assert talk.runs("hum something quiet") == [("hum", {"softly": True})]
    assert brief(talk.say("give it twenty two litres").steps) == [("water", {"session": "redis-fix", "litres": 22})]


def test_other_words_for_it_are_understood_and_a_change_then_waits(new_verbs):
    talk = Talk()
    assert talk.say("water redis-fix's plants").question == "Water redis-fix?"
    assert talk.runs("don't water the plants of redis-fix") == []


@pytest.mark.parametrize(
    "text",
    ["why is billing-api stuck", "did we ever fix the retries?", "help me find my phone", "when is the Acme renewal?"],
)
def test_a_question_is_not_bent_into_a_verb(text):
    assert Talk().say(text).outcome == "answer"


def test_a_live_name_decides_between_a_message_and_a_text():
    assert Talk().say("text Sam that I am late").steps[0].verb == "send"
    assert "send" not in [step.verb for step in Talk().say("text redis-fix that the build is fixed").steps]


def test_every_example_of_a_verb_reaches_it():
    missed = []
    for phrasing in phrasings.of_table():
        if phrasing.verb not in (*VERBS, "answer"):
            text = re.sub(phrasings.HOLE, lambda hole, phrasing=phrasing: stand_in(phrasing, hole[1]), phrasing.text)
            plan = Talk().dialogue.preview(text, Context(lambda: FLEET))
            if [draft.step.verb for draft in plan.drafts] != [phrasing.verb]:
                missed.append(f"{phrasing.verb}: {text} -> {brief(plan.steps)}")
    assert not missed, "\n".join(missed)


def stand_in(phrasing, hole):
    slot = table.verbs()[phrasing.verb].slots.get(hole)
    if phrasing.takes_session(hole):
        return "auth-audit"
    if slot and (slot.choices or slot.type in (int, float)):
        return slot.choices[0] if slot.choices else "2"
    return "the release plan" if slot and slot.arg.kind == "text" else "maple"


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
    resume = [phrasing for phrasing in phrasings.of_table() if phrasing.text == "resume {text}"]
    found = fitting.literal(f"resume {words}", resume, Context(lambda: FLEET))
    assert resume
    assert found is None or found[0].slots["text"] in words
