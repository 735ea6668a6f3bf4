"""Everyday ways to set a paused agent going, to answer with a wish attached, and to point at todos."""

import pytest

from tess.intents.dialogue import corrections
from tess.intents.dialogue.meaning import lookalikes
from tess.intents.plan.clause import NONE, Clause
from tess.intents.plan.context import Context
from tess.intents.plan.plan import Draft, Gap
from tess.intents.plan.recent import Recent
from tess.intents.table.step import Step
from tess.sessions.state import State
from tests.support.paper_fleet import FLEET, Scripted, brief

TODOS = {"3a2": "cache the tax lookup", "aef": "renew the cert", "7af": "email legal"}


@pytest.fixture
def talk(monkeypatch):
    return Scripted(monkeypatch)


@pytest.mark.parametrize(
    ("text", "clause"),
    [
        ("resume redis-fix", Clause("resume", slots={"text": "redis-fix"})),
        ("resume everything", Clause("resume")),
        ("resume the ones I paused", Clause("resume")),
        ("unpause redis-fix.", Clause(NONE)),
        ("wake redis-fix back up", Clause("reopen", ("redis-fix",))),
        ("get everyone going again", Clause("reopen", ("everyone",))),
        ("let redis-fix carry on", Clause("approve", ("redis-fix",))),
    ],
)
def test_an_interrupted_agent_is_offered_a_message_to_carry_on(talk, text, clause):
    talk.change("redis-fix", ended="interrupted")
    plan = talk.hear(text, clause)
    assert (plan.outcome, brief(plan.steps)) == ("confirm", [("tell", {"session": "redis-fix", "text": "carry on"})])


@pytest.mark.parametrize(
    ("text", "clause"),
    [
        ("let auth-audit carry on", Clause("approve", ("auth-audit",))),
        ("wake billing-api up", Clause("reopen", ("billing-api",))),
        ("resume the chat about webhooks", Clause("resume", slots={"text": "webhooks"})),
    ],
)
def test_a_blocked_dead_or_past_session_is_not_told_to_carry_on(talk, text, clause):
    talk.change("redis-fix", ended="interrupted")
    talk.change("billing-api", state=State.DIED)
    assert [step.verb for step in talk.hear(text, clause).steps] == [clause.verb]


@pytest.mark.parametrize(
    ("text", "clause", "steps"),
    [
        ("yes, but don't commit anything", Clause(NONE), [("approve", None), ("tell", "but don't commit anything")]),
        (
            "yes but tell it to go easy",
            Clause("tell", ("it",), {"text": "go easy"}),
            [("approve", None), ("tell", "go easy")],
        ),
        ("alright, but make a backup first", Clause(NONE), [("deny", "but make a backup first")]),
        ("yes, but only if it stays local", Clause(NONE), []),
        ("yes but not now", Clause(NONE), []),
        ("yes but actually no", Clause(NONE), []),
        ("ok but why is it so slow", Clause(NONE), []),
    ],
)
def test_a_yes_with_a_wish_keeps_both_and_runs_nothing_unasked(talk, text, clause, steps):
    talk.dialogue.told(FLEET[0], shown=True, asked=False)
    plan = talk.hear(text, clause)
    assert ([(step.verb, step.slots.get("text")) for step in plan.steps], talk.ran) == (steps, [])


def test_an_option_with_a_wish_is_offered_whole(talk):
    row = talk.change("auth-audit", dialog_kind="question", options=("Postgres", "SQLite"))
    talk.dialogue.told(row, shown=True, asked=False)
    plan = talk.hear("number one but keep it configurable", Clause("choose", slots={"text": "number one"}))
    whole = {"session": "auth-audit", "text": "number one but keep it configurable"}
    assert (plan.outcome, brief(plan.steps)) == ("confirm", [("choose", whole)])


def test_those_left_out_are_not_told_to_carry_on(talk):
    for name in ("redis-fix", "billing-api"):
        talk.change(name, ended="interrupted")
    plan = talk.hear("unpause everyone but billing-api", Clause("reopen", ("everyone",), spared=("billing-api",)))
    assert brief(plan.steps) == [("tell", {"session": "redis-fix", "text": "carry on"})]


def after_the_list(clause):
    context = Context(lambda: FLEET, todos=lambda: TODOS, recent=Recent(todos=tuple(TODOS)))
    [meant] = lookalikes.told_apart([clause], context)
    return meant


@pytest.mark.parametrize(
    ("ids", "unused", "meant"),
    [("first two", (), "3a2, aef"), ("the last two", (), "aef, 7af"), ("first and the", ("last",), "3a2, 7af")],
)
def test_several_todos_are_found_by_their_places(ids, unused, meant):
    clause = after_the_list(
        Clause("todo_done", slots={"ids": ids}, said=" ".join(("tick off", ids, *unused)), unused=unused)
    )
    assert (clause.slots, clause.unused) == ({"ids": meant}, ())


def test_a_place_beyond_the_list_does_nothing():
    ticked = Clause("todo_done", slots={"ids": "last four"}, said="tick off the last four")
    started = Clause("spawn", slots={"text": "the fifth todo"}, said="start one on the fifth todo")
    assert all(after_the_list(each).lacking.startswith("The list had 3 todos") for each in (ticked, started))


@pytest.mark.parametrize(
    ("reply", "ids"),
    [("2", ["aef"]), ("the last two", ["aef", "7af"]), ("first and third", ["3a2", "7af"]), ("the fifth", None)],
)
def test_the_answer_to_which_todo_takes_the_same_places(reply, ids):
    asked = [Draft(Step("todo_done", {}), gap=Gap("ids"))]
    [draft] = corrections.completed(asked, reply, Context(lambda: FLEET, recent=Recent(todos=tuple(TODOS))), sure=True)
    assert (draft.step.slots.get("ids"), bool(draft.gap)) == (ids, not ids)


def test_a_place_with_no_list_is_no_answer_to_an_agent(talk):
    asked = talk.hear("tick off a todo", Clause("todo_done", slots={"ids": "a"}))
    again = talk.hear("the second one", Clause("choose", slots={"text": "the second one"}))
    assert (asked.outcome, again.question) == ("clarify", asked.question)


def test_a_command_that_begins_with_the_is_not_sent_unasked_as_the_missing_message(talk):
    assert talk.hear("tell redis-fix", Clause("tell", ("redis-fix",))).outcome == "clarify"
    assert talk.hear("the billing-ui one, show its diff", Clause("diff", ("billing-ui",))).outcome == "confirm"


def test_a_numbered_todo_is_no_issue():
    clause = Clause("spawn", slots={"issue": "2", "agent": "codex"}, said="hand todo 2 to codex")
    assert after_the_list(clause).slots == {"text": "renew the cert", "agent": "codex"}


def test_a_missing_amount_is_asked_for_in_plain_words(talk):
    assert "how many dollars" in talk.hear("give redis-fix more money", Clause("budget", ("redis-fix",))).question
