"""Words that lean on what came before. Clauses are given by hand, so the weights play no part."""

import pytest

from tess.intents.plan.clause import Clause
from tess.intents.render import rows
from tess.intents.table.step import deferred
from tess.sessions.pull import Pull
from tess.sessions.row import Row
from tess.sessions.state import State
from tests.support.paper_fleet import FLEET, Scripted, brief

ORDERS = {
    3: "when redis-fix's checks pass, ship redis-fix and merge it",
    4: "when billing-ui finishes, kill billing-ui",
}


@pytest.fixture
def talk(monkeypatch):
    return Scripted(monkeypatch)


def sessions(plan):
    return [step.slots["session"] for step in plan.steps]


@pytest.mark.parametrize("text", ["thanks a million", "good morning tess", "back in 5, lunch", "bye for now"])
def test_small_talk_gets_a_reply(talk, text):
    plan = talk.hear(text)
    assert (bool(plan.remark), plan.refused, plan.sure, plan.due) == (True, False, True, ())


def test_a_request_behind_small_talk_is_not_passed_over(talk):
    assert talk.hear("thanks, now water the plants").refused


@pytest.mark.parametrize(
    ("words", "numbers"),
    [
        ("one", [1]),
        ("4", [4]),
        ("all", [3, 4]),
        ("merging", [3]),
        ("the merge one", [3]),
        ("billing ui", [4]),
        ("that auto merge", [3]),
    ],
)
def test_orders_are_cancelled_by_number_or_by_their_words(talk, words, numbers):
    plan = talk.hear("call it off", Clause("when", slots={"cancel": words}), orders=lambda: ORDERS)
    assert (plan.outcome, [step.slots["cancel"] for step in plan.steps]) == ("confirm", numbers)


def test_an_order_is_called_off_in_loose_words_but_never_another_sessions(talk):
    plan = talk.hear("don't bother killing billing-ui when it's done", Clause("when"), orders=lambda: ORDERS)
    assert brief(plan.steps) == [("when", {"cancel": 4})]
    assert not talk.hear("don't bother killing auth-audit", Clause("when"), orders=lambda: ORDERS).steps


@pytest.mark.parametrize(("waiting", "why"), [(ORDERS, "Say which"), ({}, "No standing order is waiting")])
def test_no_order_is_guessed(talk, waiting, why):
    text = "drop that standing order"
    plan = talk.hear(text, Clause("when", said=text), orders=lambda: waiting)
    assert (plan.steps, why in plan.remark) == ((), True)


@pytest.mark.parametrize(
    ("before", "waiting"), [("when finishes billing-ui --yes -- kill it", ORDERS), ("when", {4: ORDERS[4]})]
)
def test_scrap_that_means_the_order_that_was_just_given_or_listed(talk, before, waiting):
    assert talk.runs(before)
    plan = talk.hear("oh, scrap that, I'll do it myself", Clause("done", ("that",)), orders=lambda: waiting)
    assert plan.question == f"Cancel order 4 ({ORDERS[4]})?"
    assert talk.runs("yes") == [("when", {"cancel": 4})]


@pytest.mark.parametrize(
    ("before", "words", "step"),
    [
        ("budget redis-fix 2", "sorry, I meant five", ("budget", {"session": "redis-fix", "usd": 5})),
        ("budget redis-fix 2", "no, make that $7.50", ("budget", {"session": "redis-fix", "usd": 7.5})),
        ("rename redis-fix cash", "sorry, I meant store", ("rename", {"session": "cash", "name": "store"})),
    ],
)
def test_a_number_or_a_name_is_corrected_after_a_yes(talk, before, words, step):
    assert talk.runs(f"{before} --yes")
    plan = talk.hear(words)
    assert (plan.outcome, brief(plan.steps)) == ("confirm", [step])


@pytest.mark.parametrize("words", ["the others", "the rest", "the other three", "everyone else"])
def test_the_others_are_a_set(talk, words):
    talk.say("diff redis-fix")
    talk.dialogue.told(FLEET[1], shown=True, asked=False)
    plan = talk.hear("and now those", Clause("test", (words,)))
    assert (plan.outcome, sessions(plan)) == ("confirm", ["auth-audit", "billing-api", "billing-ui"])


def test_the_others_are_never_all_nor_those_just_named(talk):
    assert talk.hear("end those", Clause("kill", ("the rest",))).outcome == "clarify"
    plan = talk.hear("and so on", Clause("test", ("redis-fix", "billing-ui")), Clause("kill", ("the rest",)))
    assert sessions(plan)[2:] == ["auth-audit", "billing-api"]
    talk.say("diff redis-fix")
    assert talk.hear("end those", Clause("kill", ("the other two",))).outcome == "clarify"


@pytest.mark.parametrize("words", ["the merged ones", "whatever's been merged", "PR 12", "#12", "pull request twelve"])
def test_a_session_is_named_by_its_pull_request(talk, words):
    talk.change("redis-fix", pr=Pull(12, state="merged"))
    talk.change("billing-api", pr=Pull(13))
    assert sessions(talk.hear("clear those away", Clause("done", (words,)))) == ["redis-fix"]
    assert sessions(talk.hear("any comments on 13?", Clause("pr", ("13",)))) == ["billing-api"]


def test_to_bring_back_what_was_torn_down_is_to_reopen_it(talk):
    closed = [Row("search", "claude", State.DIED)]
    plan = talk.hear("oh no, bring search back", Clause("deny", ("search",), confidence=0.4), closed=lambda: closed)
    assert (plan.outcome, brief(plan.steps)) == ("confirm", [("reopen", {"name": "search"})])


def test_a_pasted_error_is_only_offered_and_only_to_a_session_just_addressed(talk):
    line = "KeyError: 'ttl' at cache.py:14"
    assert talk.hear(line).refused
    talk.say("diff redis-fix")
    assert talk.hear("the printer is out of paper").refused
    plan = talk.hear(line)
    assert (plan.outcome, brief(plan.steps)) == ("confirm", [("tell", {"session": "redis-fix", "text": line})])


@pytest.mark.parametrize(
    "clause",
    [Clause("watch", slots={"+on": True}, unused=("billing-ui",)), Clause("when", ("billing-ui",), {"+blocked": True})],
)
def test_asking_to_be_told_of_one_session_gives_an_order(talk, clause):
    [step] = talk.hear("should billing-ui get stuck, ping me", clause).steps
    assert (step.slots["event"], brief([deferred(step)])) == ("blocked", [("status", {"session": "billing-ui"})])


def test_a_message_does_not_end_in_the_and_before_a_condition(talk):
    told = Clause("tell", ("redis-fix",), {"text": "add an index, and"})
    plan = talk.hear("three clauses", told, Clause("when", ("it",), {"+finishes": True}), Clause("ship", ("it",)))
    assert plan.steps[0].slots["text"] == "add an index"


def test_a_session_that_was_killed_has_not_died():
    row = Row("cache", "claude", State.DIED, "stopped", stopped=True)
    assert (rows.cells(row)[0].text, rows.summary([row])) == ("● stopped", "cache is stopped.")
