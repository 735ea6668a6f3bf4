import pytest

from tess.intents import table
from tess.intents.dialogue import pipeline
from tess.intents.parsers.ollama import llm
from tess.intents.plan.clause import Clause
from tess.intents.plan.context import Context
from tess.intents.table import Reach
from tess.models.llm import ollama
from tests.support.paper_fleet import FLEET, Talk, brief


@pytest.fixture
def replying(monkeypatch):
    """A scripted model, for replies that a real one gives only now and then."""

    def script(*steps):
        monkeypatch.setattr(ollama, "problem", lambda: "")
        monkeypatch.setattr(ollama, "structured", lambda *_, **__: {"steps": list(steps)})
        return Talk("ollama")

    return script


def test_values_are_the_users_words_and_names_are_resolved_outside(replying):
    talk = replying({"verb": "tell", "session": "the cache one", "text": "skip the migrations"})
    plan = talk.say("Tell the cache one to Skip the migration.")
    assert (plan.by, plan.outcome) == ("ollama", "confirm")
    assert brief(plan.steps) == [("tell", {"session": "redis-fix", "text": "Skip the migration"})]


@pytest.mark.parametrize("step", [{"session": "redis", "text": "fix to add a test"}, {"text": "add a test"}])
def test_a_name_that_the_model_cut_or_left_out_is_found(replying, step):
    plan = replying({"verb": "tell", **step}).say("tell redis fix to add a test")
    assert brief(plan.steps) == [("tell", {"session": "redis-fix", "text": "add a test"})]


def test_what_the_model_made_up_is_dropped(replying):
    talk = replying({"verb": "spawn", "agent": "gemini", "text": "wipe the database", "auto": "yes"})
    plan = talk.say("start someone on the login page")
    assert (plan.outcome, plan.drafts[0].step.slots) == ("clarify", {})
    assert replying({"verb": "kill", "session": "all"}).say("please halt").outcome == "clarify"


@pytest.mark.parametrize("step", [{"verb": "setup"}, {"verb": ["ship"]}, {}])
def test_a_verb_that_words_cannot_reach_does_nothing(replying, step):
    assert replying(step).say("do the thing").steps == ()


def test_a_reply_outside_the_schema_leaves_it_to_the_embedded_model(replying):
    plan = replying("ship").say("who is blocked?")
    assert (plan.by, brief(plan.steps)) == ("embedded", [("status", {})])
    assert "ignored the form" in plan.notice


def test_auto_asks_ollama_only_when_the_embedded_model_is_lost(replying, monkeypatch):
    replying({"verb": "spend"})
    assert Talk("auto").say("who is blocked?").by == "embedded"
    monkeypatch.setattr(pipeline, "ASK_OLLAMA_BELOW", 2)
    assert Talk("auto").say("who is blocked?").by == "ollama"


@pytest.mark.parametrize(("confidence", "by"), [(0.7, "ollama"), (0.95, "embedded")])
def test_auto_asks_before_a_refusal_unless_it_is_sure(replying, monkeypatch, confidence, by):
    text = "combien avons-nous dépensé"
    monkeypatch.setattr(pipeline, "read", lambda *_: [Clause("none", confidence=confidence, said=text)])
    replying({"verb": "spend"})
    assert Talk("auto").say(text).by == by


def test_auto_asks_when_words_are_left_over_and_takes_only_a_reading_that_uses_them(replying, monkeypatch):
    text = "ship redis-fix with a rebase merge"
    read = Clause("ship", ("redis-fix",), said=text, unused=("with a rebase merge",), rivals=("ship",))
    monkeypatch.setattr(pipeline, "read", lambda *_: [read])
    assert replying({"verb": "ship", "session": "redis-fix"}) and Talk("auto").say(text).unused
    replying({"verb": "ship", "session": "redis-fix", "flags": ["merge"]})
    plan = Talk("auto").say(text)
    assert (plan.by, plan.question) == ("ollama", "Ship redis-fix and merge it?")


def test_it_sees_the_fleet_the_open_question_and_what_was_last_shown():
    situation = llm.situation(Context(lambda: FLEET, last="redis-fix"))
    assert "auth-audit (claude, blocked; wants to run npm audit fix)" in situation
    assert "redis-fix (claude, idle; just shown): cut p99" in situation


def test_the_schema_has_every_verb_and_flag_of_the_table_and_no_hidden_slot():
    choices = llm.schema()["properties"]["steps"]["items"]["anyOf"]
    steps = {choice["properties"]["verb"]["const"]: choice["properties"] for choice in choices}
    assert steps.keys() == table.verbs(Reach.WORDS).keys() - {"answer"} | {"none"}
    assert "dialog" not in steps["approve"]
    assert {"merge", "dry_run"} <= {*steps["ship"]["flags"]["items"]["enum"]}
