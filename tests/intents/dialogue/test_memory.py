"""What "it", "those two", "again" and "do that" mean after earlier turns."""

import pytest

from tess.base.offer import Offer
from tess.intents.dialogue.dialogue import MOST_ASIDES, QUESTION_SECONDS
from tess.intents.dialogue.memory import RECENT_SECONDS
from tess.intents.plan.clause import AGAIN, AGREED, SMALL_TALK, Clause
from tess.intents.plan.context import Context
from tess.intents.table.step import deferred
from tess.sessions.row import Row
from tess.sessions.state import State
from tests.support.paper_fleet import FLEET, Scripted, brief

EVERYONE = [row.name for row in FLEET]
RUN_TESTS = Offer("Run them?", "test", {"session": "redis-fix"})


@pytest.fixture
def talk(monkeypatch):
    return Scripted(monkeypatch)


def sessions(plan):
    return [step.slots["session"] for step in plan.steps]


def hint(talk, offer=RUN_TESTS):
    talk.dialogue.offer(offer, Context(lambda: talk.rows), answerable=False)


def test_it_stays_with_the_users_topic_after_unrelated_news(talk):
    talk.say("report redis-fix")
    talk.dialogue.told(FLEET[1], shown=True, asked=False)
    assert talk.hear("test it", Clause("test", ("it",))).question == "Run redis-fix's tests?"
    talk.say("no")
    talk.dialogue.told(FLEET[1], shown=True, asked=False)
    talk.hear("show its diff", Clause("diff", ("its",)))
    assert talk.ran == [("diff", {"session": "redis-fix"})]


@pytest.mark.parametrize(("topic", "news", "verb"), [("billing-ui", FLEET[1], "ship"), ("redis-fix", FLEET[0], "pane")])
def test_it_is_a_question_when_the_news_invites_the_verb(talk, topic, news, verb):
    talk.say(f"report {topic}")
    talk.dialogue.told(news, shown=True, asked=False)
    assert {*talk.hear("that please", Clause(verb, ("it",))).drafts[0].gap.candidates} == {topic, news.name}


@pytest.mark.parametrize("words", ["those two", "both", "them", "both of them", "all of those"])
def test_a_list_is_narrowed_by_what_was_asked(talk, words):
    talk.hear("who is idle?", Clause("status"))
    talk.show(*EVERYONE)
    plan = talk.hear("go on", Clause("test", (words,)))
    assert (plan.outcome, sessions(plan)) == ("confirm", ["billing-api", "redis-fix"])


def test_a_count_that_does_not_fit_the_list_is_a_question(talk):
    talk.say("status")
    talk.show(*EVERYONE)
    assert talk.hear("end those two", Clause("kill", ("those two",))).outcome == "clarify"


def test_one_of_a_list_then_the_other(talk):
    talk.hear("who is idle?", Clause("status"))
    talk.show(*EVERYONE)
    assert sessions(talk.hear("look", Clause("diff", ("the second one",)))) == ["redis-fix"]
    assert sessions(talk.hear("look", Clause("diff", ("the other one",)))) == ["billing-api"]


def test_both_are_the_last_two_that_were_spoken_of(talk):
    talk.say("diff redis-fix")
    talk.say("diff billing-ui")
    assert sessions(talk.hear("send them off", Clause("ship", ("both",)))) == ["redis-fix", "billing-ui"]


@pytest.mark.parametrize(
    ("answer", "meant"),
    [
        ("both", ["billing-api", "billing-ui"]),
        ("ui and api", ["billing-ui", "billing-api"]),
        ("the first and the second", ["billing-api", "billing-ui"]),
        ("the one that's finished", ["billing-api"]),
        ("the one that is restyling things", ["billing-ui"]),
    ],
)
def test_which_is_answered_with_several_or_a_description(talk, answer, meant):
    talk.hear("end billing", Clause("kill", ("billing",)))
    assert sessions(talk.hear(answer)) == meant


def test_both_is_never_all(talk):
    talk.hear("end", Clause("kill"))
    assert talk.hear("both").outcome == "clarify"


def test_the_same_command_for_another_session_keeps_its_flags_and_its_yes(talk):
    talk.say("ship redis-fix --draft --yes")
    plan = talk.hear("same for billing-api", Clause(AGAIN, ("billing-api",)))
    assert (plan.outcome, brief(plan.steps)) == ("confirm", [("ship", {"draft": True, "session": "billing-api"})])


def test_the_same_order_is_about_the_other_session(talk):
    talk.say("when finishes billing-ui --yes -- ship billing-ui")
    [step] = talk.hear("same for redis-fix", Clause(AGAIN, ("redis-fix",))).steps
    assert brief([deferred(step)]) == [("ship", {"session": "redis-fix"})]


def test_a_message_is_repeated_for_another_but_not_sent_twice_unasked(talk):
    talk.say("tell redis-fix -- rebase")
    assert talk.hear("again", Clause(AGAIN)).question == 'Tell redis-fix "rebase"?'
    talk.say("no")
    talk.say("diff redis-fix")
    talk.hear("tell billing-ui the same", Clause(AGAIN, ("billing-ui",), {"+telling": True}))
    assert talk.ran == [("tell", {"session": "billing-ui", "text": "rebase"})]


@pytest.mark.parametrize(
    ("before", "verb"), [("diff redis-fix", "diff"), ("kill redis-fix --yes", "status"), ("", "status")]
)
def test_what_about_another_only_ever_reads(talk, before, verb):
    talk.say(before)
    talk.hear("what about billing-ui?", Clause(AGAIN, ("billing-ui",), {"+asking": True}))
    assert talk.ran == [(verb, {"session": "billing-ui"})]


def test_a_question_is_put_again_of_another_session(talk):
    talk.hear("did redis-fix pass its tests?")
    [step] = talk.hear("and billing-ui?", Clause(AGAIN, ("billing-ui",), {"+asking": True})).due
    assert (step.verb, step.slots["text"]) == ("answer", "did billing-ui pass its tests?")


def test_what_a_plan_would_do_is_its_dry_run(talk):
    talk.say("kill redis-fix")
    talk.hear("what would that do?", Clause(AGAIN, slots={"+dry_run": True}))
    assert talk.ran == [("kill", {"session": "redis-fix", "dry_run": True})]
    assert talk.show().question == "Kill redis-fix?"


def test_an_old_command_is_not_repeated(talk):
    talk.say("test redis-fix")
    talk.now += RECENT_SECONDS
    assert talk.hear("again", Clause(AGAIN)).refused


def test_another_session_joins_the_plan_that_is_asked_about(talk):
    talk.say("kill redis-fix")
    plan = talk.hear("and billing-ui too", Clause(AGAIN, ("billing-ui",)))
    assert plan.question == "Kill redis-fix, then kill billing-ui?"


@pytest.mark.parametrize("words", ["do that", "fine by me", "knock yourself out"])
def test_a_hint_is_taken_up_as_a_question(talk, words):
    assert not talk.hear(words, Clause(AGREED)).steps
    hint(talk)
    assert (talk.hear(words, Clause(AGREED)).question, talk.ran) == ("Run redis-fix's tests?", [])


def test_an_offer_that_lapsed_can_be_taken_up_and_one_that_was_declined_cannot(talk):
    talk.dialogue.offer(RUN_TESTS, Context(lambda: talk.rows))
    talk.now += QUESTION_SECONDS
    assert talk.say("do that").question == "Run redis-fix's tests?"
    talk.say("no")
    assert not talk.hear("do that", Clause(AGREED)).steps


def test_a_question_that_was_put_off_is_asked_again(talk):
    talk.say("kill redis-fix")
    talk.say("hold on")
    assert (talk.say("ok, go ahead").question, talk.ran) == ("Kill redis-fix?", [])


def test_loose_agreement_is_no_yes(talk):
    hint(talk)
    talk.say("kill redis-fix")
    assert (talk.hear("knock yourself out", Clause(AGREED)).question, talk.ran) == ("Kill redis-fix?", [])


def test_what_a_refusal_suggests_can_be_taken_up(talk):
    closed = [Row("search", "claude", State.DIED)]
    assert talk.hear("diff for search", Clause("diff", ("search",)), closed=lambda: closed).refused
    assert brief(talk.say("do that").steps) == [("reopen", {"name": "search"})]
    talk.say("no")
    talk.hear("book a dentist", Clause("cannot_errand"))
    plan = talk.hear("then add it to my todos", Clause("todo_add", slots={"text": "it"}))
    assert plan.question == 'Add the todo "book a dentist"?'


@pytest.mark.parametrize("words", ["ok cool", "got it, thanks", "ok", "that was painless"])
def test_a_nod_gets_a_short_reply_and_takes_nothing_up(talk, words):
    hint(talk)
    plan = talk.hear(words, Clause(SMALL_TALK))
    assert (plan.remark in ("Okay.", "Glad to help."), plan.refused, plan.steps) == (True, False, ())


def test_a_question_is_put_again_after_an_aside(talk):
    talk.say("ship redis-fix")
    for _ in range(MOST_ASIDES):
        assert (talk.say("diff billing-api").lapsed, talk.dialogue.pending) == ("", "")
        assert talk.show().question == "Ship redis-fix?"
    assert talk.runs("yes") == [("ship", {"session": "redis-fix"})]


def test_a_yes_does_not_count_for_a_question_that_was_not_put_again(talk):
    talk.say("ship redis-fix")
    talk.say("diff billing-api")
    assert talk.runs("yes") == []


@pytest.mark.parametrize(
    ("reply", "ran"),
    [("no, diff redis-fix", "diff"), ("no wait, test redis-fix", "test"), ("nah sync redis-fix", "sync")],
)
def test_a_no_with_a_new_command_drops_the_question_and_runs_that(talk, reply, ran):
    talk.say("kill redis-fix")
    assert (talk.hear(reply).lapsed, talk.ran) == ("Kill redis-fix?", [(ran, {"session": "redis-fix"})])
    assert talk.show() is None
