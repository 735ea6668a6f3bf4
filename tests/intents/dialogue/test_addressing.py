"""Words that begin with a session's name, or that lean on a question or a list that was just shown."""

import pytest

from tess.intents.plan.clause import AGAIN, ASK, CANNOT, Clause
from tess.intents.plan.context import Context
from tess.intents.table.result import Result
from tess.sessions.row import Row
from tess.sessions.state import Need, State
from tests.support.paper_fleet import Scripted, Talk, brief

ASKS = {"dialog": "q1", "dialog_kind": "question", "needs": Need.ANSWER}
SCHEMA = Row("schema-move", "claude", State.BLOCKED, "asks: Drop it?", options=("Yes, drop it", "No"), **ASKS)
DIGEST = Row("hash-pick", "claude", State.BLOCKED, "asks: Which?", options=("SHA-256", "SHA-512"), **ASKS)
PUSH = Clause("tell", ("redis-fix",), {"text": "push"})


@pytest.fixture
def talk(monkeypatch):
    talk = Scripted(monkeypatch)
    talk.rows += [SCHEMA, DIGEST, Row("old-crash", "claude", State.DIED), Row("shell", "terminal", State.IDLE)]
    return talk


@pytest.mark.parametrize(("words", "option"), [("yep", "Yes, drop it"), ("no", "No"), ("nah", "No")])
def test_a_yes_or_no_picks_that_option_of_the_question_just_shown(talk, words, option):
    talk.dialogue.told(SCHEMA, shown=True, asked=True)
    talk.hear(words)
    assert talk.ran == [("choose", {"session": "schema-move", "text": option, "dialog": "q1"})]


def test_a_yes_to_a_question_that_was_never_shown_waits(talk):
    assert "Drop it?" in talk.hear("schema-move, yes", Clause("approve", ("schema-move",))).question


def test_a_no_after_other_words_picks_nothing_unasked(talk):
    talk.dialogue.told(SCHEMA, shown=True, asked=True)
    talk.hear("note to buy milk", Clause("todo_add", slots={"text": "buy milk"}))
    assert talk.hear("no").outcome == "confirm"


def test_a_no_after_a_message_is_not_for_another_sessions_question(talk):
    talk.hear("have redis-fix push", PUSH)
    assert brief(talk.hear("no").steps) == [("unsend", {"session": "redis-fix"})]


@pytest.mark.parametrize(
    ("words", "heard", "option"),
    [("hash pick, sha 512", ASK + "guards", "SHA-512"), ("schema-move, no", "deny", "No")],
)
def test_a_name_and_an_option_answer_that_session(talk, words, heard, option):
    talk.hear(words, Clause(heard))
    assert [(verb, slots["text"]) for verb, slots in talk.ran] == [("choose", option)]


@pytest.mark.parametrize(
    ("words", "heard"),
    [
        ("redis-fix: test it with -v", Clause("test", ("redis-fix",), confidence=0.8)),
        ("redis-fix: yes, go ahead", Clause("approve", ("redis-fix",))),
        ("redis-fix: deploy to staging", Clause(CANNOT + "later")),
        ("redis-fix, the files come on monday", Clause(ASK + "files", ("redis-fix",), confidence=0.6)),
    ],
)
def test_what_follows_a_name_and_is_no_sure_command_is_offered_as_a_message(talk, words, heard):
    plan = talk.hear(words, heard)
    assert (plan.outcome, brief(plan.steps)) == ("confirm", [("tell", {"session": "redis-fix", "text": words[11:]})])


@pytest.mark.parametrize("words", ["shell: rm -r build", "old-crash: go on", "redis-fix, is it done?", "nobody: hi"])
def test_no_message_is_offered_to_what_has_no_agent_or_for_a_question(talk, words):
    assert not talk.hear(words).steps


def test_a_sure_command_after_a_name_stays_one(talk):
    talk.hear("redis-fix: run the tests", Clause("test", ("redis-fix",)))
    assert talk.ran == [("test", {"session": "redis-fix"})]


@pytest.mark.parametrize(("name", "verb"), [("old crash", "reopen"), ("redis-fix", "resume"), ("the crash", "resume")])
def test_to_resume_a_session_that_died_reopens_it(talk, name, verb):
    talk.hear(f"resume {name}", Clause("resume", slots={"text": name}))
    assert [verb for verb, _ in talk.ran] == [verb]


def test_a_command_after_a_no_is_offered(talk):
    talk.dialogue.told(talk.rows[3], shown=True, asked=False)
    plan = talk.hear("no good, revert")
    assert (plan.outcome, brief(plan.steps)) == ("confirm", [("undo", {"session": "redis-fix"})])


def test_a_question_after_a_no_is_answered(talk):
    assert [step.verb for step in talk.hear("no, what did it cost", Clause(ASK + "cost")).due] == ["answer"]


def test_words_after_a_no_that_are_not_understood_are_named(talk):
    plan = talk.hear("no, the purple kind")
    assert (plan.unused, plan.refused) == ("the purple kind", True)


@pytest.mark.parametrize(
    ("words", "ids"), [("first one", ["a3f"]), ("2 and the last", ["001", "1e5"]), ("001", ["001"]), ("fifth", None)]
)
def test_a_place_means_a_todo_of_the_list_just_shown(talk, words, ids):
    [step] = talk.hear("my list", Clause("todo_list")).due
    listed = Result([{"id": each} for each in ("a3f", "001", "1e5")], [], "")
    talk.dialogue.showed(step, listed, "my list", Context(lambda: talk.rows))
    talk.hear(f"tick off {words}", Clause("todo_done", slots={"ids": words}))
    assert talk.ran == ([("todo_done", {"ids": ids})] if ids else [])


def test_a_place_is_not_searched_for_among_the_words_of_todos(talk):
    assert talk.hear("tick off the first one", Clause("todo_done", slots={"ids": "first one"})).refused


def test_with_no_list_shown_a_number_is_left_to_the_verb(talk):
    talk.hear("tick off 3 and number four", Clause("todo_done", slots={"ids": "3 and number four"}))
    assert talk.ran == [("todo_done", {"ids": ["3", "4"]})]


def test_a_question_after_a_message_does_not_send_it_on(talk):
    talk.hear("have redis-fix push", PUSH)
    assert talk.hear("and billing-api?", Clause(AGAIN, ("billing-api",), {"+asking": True})).outcome == "confirm"


@pytest.mark.parametrize("between", [Clause("ship", ("billing-api",)), Clause(CANNOT + "later")])
def test_again_does_not_reach_past_a_command_that_did_not_run(talk, between):
    talk.hear("have redis-fix push", PUSH)
    talk.hear("another thing", between)
    talk.dialogue.cancel()
    assert talk.hear("same for billing-ui", Clause(AGAIN, ("billing-ui",))).refused


def test_a_repeat_that_is_put_off_does_not_run(talk):
    talk.hear("have redis-fix push", PUSH)
    assert talk.hear("same for billing-api but not yet", Clause(AGAIN, ("billing-api",))).outcome == "confirm"


def test_a_repeat_does_not_pass_to_a_session_of_a_like_name(talk):
    talk.say("sync billing-api")
    talk.rows = [Row("billing-app", "codex", State.IDLE)]
    assert talk.hear("again", Clause(AGAIN), spoken=True).refused


def test_a_dry_run_for_real_is_asked_about(talk):
    talk.say("ship redis-fix --dry-run")
    assert talk.hear("do it for real", Clause(AGAIN)).question == "Ship redis-fix?"


def test_a_file_in_a_question_is_not_swapped_for_the_next_session():
    talk = Talk()
    talk.say("who touched billing.py")
    assert talk.runs("and redis-fix?") == [("answer", {"text": "who touched billing.py", "last": "redis-fix"})]


def test_a_reply_that_begins_with_the_answers_the_question_whatever_else_it_sounds_like(talk):
    assert talk.hear("tick off a todo", Clause("todo_done")).question.startswith("Tick off a todo: ")
    talk.hear("the one about the index", Clause("resume", slots={"text": "the index"}))
    talk.hear("yes")
    [(verb, slots)] = talk.ran
    assert (verb, "index" in " ".join(slots["ids"])) == ("todo_done", True)
