"""Replies that are not a plain yes."""

import pytest

from tess.base.offer import Offer
from tess.intents.dialogue import pipeline
from tess.intents.dialogue.dialogue import QUESTION_SECONDS
from tess.intents.plan.context import Context
from tess.intents.plan.plan import Draft
from tess.intents.policy import policy
from tess.intents.table.step import Step
from tess.sessions.state import State
from tests.support.paper_fleet import FLEET, Talk

BOTH = "kill redis-fix and billing-api"
OPTIONS = ("Yes", "Yes, and don't ask again", "No")
SEND_LOG = Offer("Send it the log?", "tell", {"session": "redis-fix", "text": "test_retry failed"})


@pytest.fixture
def talk():
    return Talk()


@pytest.fixture
def parsed_as(monkeypatch):
    """A parser that is sure of one step, whatever the words."""

    def fix(verb, **slots):
        drafts = [Draft(Step(verb, slots))]
        monkeypatch.setattr(pipeline, "as_sentence", lambda _, context, __: policy.decide(drafts, context, "embedded"))

    return fix


@pytest.mark.parametrize(
    ("command", "reply", "question"),
    [
        ("ship redis-fix --merge", "Yes, ship it but don't merge it.", "Ship redis-fix?"),
        ("ship redis-fix --merge", "yeah without merging", "Ship redis-fix?"),
        ("ship redis-fix --merge", "don't merge it", "Ship redis-fix?"),
        ("ship redis-fix --merge", "okay, just ship it", "Ship redis-fix?"),
        ("ship redis-fix --merge", "no, just ship", "Ship redis-fix?"),
        ("ship redis-fix --merge --done", "sure, but do not tear it down", "Ship redis-fix and merge it?"),
        ("ship redis-fix", "yes and merge it", "Ship redis-fix and merge it?"),
        ("ship redis-fix", "the auth one", "Ship auth-audit?"),
        (BOTH, "okay, just kill billing-api", "Kill billing-api?"),
        (BOTH, "yes, kill redis", "Kill redis-fix?"),
        (BOTH, "just the second one", "Kill billing-api?"),
        ("ship redis-fix --merge", "yes but billing-api instead", "Ship billing-api and merge it?"),
        (BOTH, "yes but not billing", "Kill redis-fix?"),
        (BOTH, "go ahead, leave redis fix alone", "Kill billing-api?"),
        ("kill all", "yes, all but billing", "Kill auth-audit, then kill redis-fix?"),
        ("kill all", "only the ui one", "Kill billing-ui?"),
        ("ship redis-fix and then kill billing-api", "yes, but skip the kill", "Ship redis-fix?"),
        ("ship redis-fix", "yes, and kill billing-ui", "Ship redis-fix, then kill billing-ui?"),
    ],
)
def test_a_reply_that_changes_the_plan_is_asked_about_anew(talk, command, reply, question):
    talk.say(command)
    assert (talk.say(reply).question, talk.ran) == (question, [])
    asked = talk.say("").steps
    assert talk.runs("yes") == [(step.verb, step.slots) for step in asked]


@pytest.mark.parametrize(
    "reply",
    [
        "yes, ship it",
        "yes, after lunch",
        "sure, if the tests pass",
        "ok ship it but skip the tests",
        "yes?",
        "yes 👎",
        "yes and",
    ],
)
def test_a_yes_with_more_to_it_never_runs_the_plan(talk, parsed_as, reply):
    talk.say("ship redis-fix --merge")
    parsed_as("ship", session="redis-fix", merge=True)
    assert (talk.say(reply).question, talk.ran) == ("Ship redis-fix and merge it?", [])


@pytest.mark.parametrize(
    "reply", ["yes, one of them", "yes kill it", "yes, kill billing", "yes, kill the", "ok, just them"]
)
def test_a_yes_that_may_mean_fewer_sessions_runs_nothing(talk, reply):
    talk.say("kill billing-ui and billing-api")
    assert talk.say(reply).question
    assert talk.ran == []


@pytest.mark.parametrize("verb", ["approve", "deny"])
def test_a_yes_that_goes_on_with_a_no_answers_no_dialog(talk, parsed_as, verb):
    talk.dialogue.told(FLEET[0], shown=True, asked=True)
    parsed_as(verb, session="auth-audit")
    assert talk.runs("yes and don't ask again") == []


def test_words_that_were_not_used_are_named(talk, parsed_as):
    talk.say("ship redis-fix")
    parsed_as("ship", session="redis-fix")
    assert talk.say("yes, ship it on Friday").unused == "ship it on Friday"
    assert talk.runs("yes") == [("ship", {"session": "redis-fix"})]


def test_a_small_change_after_a_yes_waits_too(talk, parsed_as):
    talk.say("ship redis-fix")
    parsed_as("tell", session="billing-ui", text="rebase")
    plan = talk.say("yes but first tell billing-ui to rebase")
    assert (plan.question, plan.lapsed, talk.ran) == ('Tell billing-ui "rebase"?', "Ship redis-fix?", [])


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("ship redis-fix --merge", "yes, ship it and merge it"),
        ("kill redis-fix", "Yes, kill redis fix."),
        ("done redis-fix", "yep tear it down"),
        (BOTH, "yes, kill them both"),
        ("ship redis-fix and then kill billing-api", "yes, do both"),
    ],
)
def test_a_yes_may_repeat_the_whole_plan(talk, command, reply):
    asked = talk.say(command).steps
    assert talk.runs(reply) == [(step.verb, step.slots) for step in asked]


def test_a_name_with_a_reservation_is_not_acted_on(talk):
    talk.say("tell billing to add a test")
    plan = talk.say("the UI one, but not yet")
    assert (talk.ran, plan.unused) == ([], "not yet")


@pytest.mark.parametrize("wait", [0, QUESTION_SECONDS])
def test_a_question_that_is_passed_over_is_named(talk, wait):
    talk.say("ship redis-fix")
    talk.now += wait
    assert talk.say("test billing-api").lapsed == "Ship redis-fix?"
    assert talk.say("status").lapsed == ""


@pytest.mark.parametrize(
    "words",
    ["approve auth-audit with option 3", "approve the auth one with the third option", "allow it, choice three"],
)
def test_an_option_that_the_parser_missed_is_taken(talk, parsed_as, words):
    talk.dialogue.told(talk.change("auth-audit", options=OPTIONS), shown=True, asked=False)
    parsed_as("approve", session="auth-audit")
    assert talk.runs(words) == [("approve", {"session": "auth-audit", "option": 3, "dialog": "d1"})]


def test_the_question_says_what_an_option_is(talk):
    talk.change("auth-audit", options=OPTIONS)
    assert 'Option 3 is "No". Approve auth-audit (option 3)?' in talk.say("approve auth-audit --option 3").question


@pytest.mark.parametrize(
    "more",
    [
        "with no",
        "always",
        "if it is harmless",
        "but not the fix",
        "tomorrow",
        "with the last option",
        "for the next hour",
    ],
)
def test_an_approval_with_words_left_over_never_runs_unasked(talk, parsed_as, more):
    talk.dialogue.told(FLEET[0], shown=True, asked=False)
    parsed_as("approve", session="auth-audit")
    assert (bool(talk.say(f"approve auth-audit {more}").unused), talk.ran) == (True, [])
    talk.dialogue.cancel()
    assert talk.runs("please let the auth one run npm audit fix")


def test_an_approval_with_a_question_mark_is_asked_about_unless_it_is_a_request(talk, parsed_as):
    talk.dialogue.told(FLEET[0], shown=True, asked=False)
    parsed_as("approve", session="auth-audit")
    assert (bool(talk.say("approve it?").question), talk.ran) == (True, [])
    talk.dialogue.cancel()
    assert talk.runs("Could you approve it?")


@pytest.mark.parametrize("reply", ["maybe", "Hmm, I guess.", "I'm not sure", "no idea", "I don't know", "nice, got it"])
def test_a_hedge_runs_nothing_and_leaves_the_question_open(talk, reply):
    talk.say("kill redis-fix")
    assert (talk.say(reply).question, talk.ran) == ("Kill redis-fix?", [])
    assert talk.runs("yes") == [("kill", {"session": "redis-fix"})]


@pytest.mark.parametrize(
    "reply", ["ok...", "ok…", "Yes. . .", "yeah,", "sure -", "ok, um", "yes well", "yes, kill it.."]
)
def test_a_yes_that_trails_off_runs_nothing(talk, reply):
    talk.say("kill redis-fix")
    assert (talk.say(reply).question, talk.ran) == ("Kill redis-fix?", [])


@pytest.mark.parametrize(
    "words", ["if the tests pass", "but only if billing-api is merged", "as long as the diff is empty"]
)
def test_a_condition_on_a_yes_is_not_taken_for_a_command(talk, words):
    talk.say("kill redis-fix")
    plan = talk.say(f"yes {words}")
    assert (plan.question, plan.unused, talk.ran) == ("Kill redis-fix?", words, [])


@pytest.mark.parametrize(("command", "verb"), [("kill it", "when"), ("ship it", "kill")])
def test_a_condition_becomes_an_order_only_for_what_was_asked(talk, parsed_as, command, verb):
    talk.say("kill redis-fix")
    parsed_as("when", event="finishes", session="redis-fix", command=command)
    plan = talk.say("yes, once it finishes")
    assert ([step.verb for step in plan.steps], bool(plan.question), talk.ran) == ([verb], True, [])


@pytest.fixture
def two_blocked(talk):
    talk.change("auth-audit", options=OPTIONS, dialog_kind="approval")
    asks = {"detail": "asks which digest", "options": ("SHA-256", "SHA-512"), "dialog_kind": "question"}
    talk.change("redis-fix", state=State.BLOCKED, dialog="q1", **asks)
    return talk


@pytest.mark.parametrize("words", ["pick option 1", "the first one", "1", "go with number one"])
def test_a_bare_choice_is_for_the_options_that_were_just_shown(two_blocked, words):
    talk = two_blocked
    talk.dialogue.saw([("redis-fix", "q1")])
    talk.dialogue.told(talk.rows[0], shown=True, asked=False)
    assert talk.runs(words) == [("choose", {"session": "redis-fix", "text": "1", "dialog": "q1"})]


@pytest.mark.parametrize("shown", [[], [("auth-audit", "d1"), ("redis-fix", "q1")]])
def test_a_bare_choice_that_fits_two_dialogs_is_a_question(two_blocked, shown):
    two_blocked.dialogue.saw(shown)
    two_blocked.dialogue.last = "auth-audit"
    assert "auth-audit or redis-fix" in two_blocked.say("pick option 1").question


@pytest.mark.parametrize(("line", "outcome"), [("reopen", "confirm"), ("reopen all", "confirm"), ("reopen x", "run")])
def test_risk_may_depend_on_slots(talk, line, outcome):
    assert talk.say(line).outcome == outcome


@pytest.mark.parametrize("yes", ["y", "yes, send it", "sure, send it the log", "yeah, send them over"])
def test_an_offer_is_the_open_question(talk, yes):
    assert talk.dialogue.offer(SEND_LOG, Context(lambda: talk.rows)).question == talk.dialogue.pending
    assert talk.runs(yes) == [("tell", SEND_LOG.slots)]
    assert talk.runs("yes") == []


def test_a_grave_offer_is_spoken_as_its_step(talk):
    offer = Offer("Carry on?", "ship", {"session": "redis-fix", "merge": True})
    assert talk.dialogue.offer(offer, Context(lambda: talk.rows)).aloud == "Ship redis-fix and merge it?"


def test_an_offer_neither_displaces_a_question_nor_outlives_its_session_s_turn(talk):
    fleet = Context(lambda: talk.rows)
    talk.say("kill billing-ui")
    assert (talk.dialogue.offer(SEND_LOG, fleet), talk.dialogue.pending) == (None, "Kill billing-ui?")
    talk.say("no")
    talk.dialogue.offer(SEND_LOG, fleet)
    talk.change("redis-fix", turns=2)
    assert talk.runs("yes") == []


def test_the_same_change_to_several_sessions_waits(talk):
    def outcome(*texts):
        steps = [Step("tell", {"session": row.name, "text": text}) for row, text in zip(FLEET[1:], texts, strict=False)]
        return policy.decide(list(map(Draft, steps)), Context(lambda: talk.rows), "embedded").outcome

    assert (outcome("rebase", "rebase"), outcome("rebase", "add a test")) == ("confirm", "run")
