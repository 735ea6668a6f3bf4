"""Asking to be told, complaining, topping up and asking about commands, in everyday words."""

import pytest

from tess.intents.dialogue import pipeline
from tess.intents.plan.clause import NONE, TASK, Clause
from tests.support.paper_fleet import FLEET, Scripted, Talk, brief


@pytest.fixture
def talk(monkeypatch):
    return Scripted(monkeypatch)


@pytest.mark.parametrize(
    "ending",
    [" and ping me when it's finished", ", let me know when done, please.", " and ping me once it's been done"],
)
def test_asking_to_be_told_is_an_order_and_no_part_of_the_message(ending):
    plan = Talk().say(f"tell redis-fix to fix the lint errors{ending}")
    told, order = plan.steps
    assert (plan.outcome, told.slots["text"]) == ("confirm", "fix the lint errors")
    assert order.slots == {"event": "finishes", "session": "redis-fix", "command": "status redis-fix"}


@pytest.mark.parametrize(
    ("clause", "verbs"),
    [
        (Clause(TASK, slots={"text": "fix the footer"}), ["spawn", "watch"]),
        (Clause("tell", ("everyone",), {"text": "pull main"}), ["tell", "watch"]),
        (Clause("test", ("redis-fix",)), ["test"]),
    ],
)
def test_what_can_have_no_order_is_still_reported(talk, clause, verbs):
    assert [step.verb for step in talk.hear("get going and tell me when it's done", clause).steps] == verbs


@pytest.mark.parametrize(
    "text",
    [
        "tell redis-fix: add an index and ping me when it's done",
        "tell redis-fix to rebase and ping me unless it's done",
        "tell redis-fix to poll and tell me when the build is done",
    ],
)
def test_other_endings_stay_with_the_message(talk, monkeypatch, text):
    read = []
    monkeypatch.setattr(pipeline, "read", lambda words, _: read.append(words) or [Clause(NONE)])
    talk.say(text)
    assert read == [text]


@pytest.mark.parametrize(
    ("text", "session"),
    [
        ("it forgot the snapshot", "redis-fix"),
        ("hmm, it didn't update the changelog", "redis-fix"),
        ("that's the wrong file", "redis-fix"),
        ("billing-api missed the admin route", "billing-api"),
    ],
)
def test_a_complaint_is_only_offered_as_a_message(talk, text, session):
    talk.say("diff redis-fix")
    plan = talk.hear(text)
    assert (plan.outcome, brief(plan.steps)) == ("confirm", [("tell", {"session": session, "text": text})])


@pytest.mark.parametrize(
    "text", ["I forgot my keys", "Sam missed the train", "it broke", "it is raining", "you got the wrong session"]
)
def test_other_remarks_are_offered_to_nobody(talk, text):
    talk.say("diff redis-fix")
    assert talk.hear(text).refused


def test_a_complaint_is_for_the_session_that_it_names(talk):
    talk.say("diff redis-fix")
    assert [step.slots["session"] for step in talk.hear("the query in billing-api is wrong").steps] == ["billing-api"]


@pytest.mark.parametrize("last", [Clause("tell", ("billing-api",), {"text": "pull"}), Clause("test", ("billing-api",))])
def test_they_are_the_sessions_of_every_step(talk, last):
    first = Clause("tell", ("redis-fix",), {"text": "rebase"})
    plan = talk.hear("get going and ping me when they're done", first, last)
    assert [step.verb for step in plan.steps] == ["tell", last.verb, "watch"]


@pytest.mark.parametrize(
    ("text", "heard", "event"),
    [
        ("let me know when that's done, please", NONE, "finishes"),
        ("give me a shout when it's done", "watch", "finishes"),
        ("let me know when it needs me", "watch", "blocked"),
    ],
)
def test_asking_to_be_told_of_the_last_session_is_an_order_for_it(talk, text, heard, event):
    talk.say("diff billing-ui")
    plan = talk.hear(text, Clause(heard))
    order = {"event": event, "session": "billing-ui", "command": "status billing-ui"}
    assert (plan.outcome, brief(plan.steps)) == ("confirm", [("when", order)])


def test_they_are_not_the_last_session_alone(talk):
    talk.say("diff billing-ui")
    plan = talk.hear("let me know when they're done", Clause("watch", slots={"+on": True}))
    assert [step.verb for step in plan.steps] == ["watch"]


def test_a_complaint_that_names_nobody_needs_a_session_just_addressed(talk):
    assert talk.hear("it forgot the snapshot").refused
    talk.say("diff redis-fix")
    talk.now += 600
    assert talk.hear("that's the wrong file").refused


@pytest.mark.parametrize(
    "text", ["give redis-fix another $5", "raise the budget of redis-fix by $5", "$5 more for redis-fix"]
)
def test_an_increase_never_becomes_the_whole_budget(talk, text):
    clause = Clause("budget", ("redis-fix",), {"budget": "$5"})
    assert talk.hear(text, clause).outcome == "clarify"
    talk.dialogue.cancel()
    assert talk.hear("no more than $5 for redis-fix", clause).steps[0].slots["usd"] == 5


@pytest.mark.parametrize(
    "slots",
    [
        {"text": "review what redis-fix did"},
        {"text": "sanity check the redis-fix changes"},
        {"role": "review", "text": "what redis-fix wrote"},
    ],
)
def test_a_review_of_a_sessions_work_joins_its_worktree(talk, slots):
    plan = talk.hear("get it looked at", Clause("spawn", slots=slots))
    assert brief(plan.steps) == [("spawn", {"role": "review", "join": "redis-fix"})]


def test_a_review_of_some_code_stays_a_task(talk):
    talk.hear("get it looked at", Clause("spawn", slots={"text": "audit the login code"}))
    assert talk.ran == [("spawn", {"text": "audit the login code"})]


@pytest.mark.parametrize(("words", "commands"), [("shipping", ["ship"]), ("kill and done", ["kill", "done"])])
def test_a_question_about_commands_gets_the_help_of_each(talk, words, commands):
    talk.hear("how does that go", Clause("help", slots={"text": words}))
    assert talk.ran == [("help", {"command": command}) for command in commands]


@pytest.mark.parametrize("whom", ["it", "auth-audit"])
def test_the_but_before_a_message_is_no_unused_word(talk, whom):
    talk.dialogue.told(FLEET[0], shown=True, asked=False)
    plan = talk.hear(f"yes but tell {whom} to go easy", Clause("tell", (whom,), {"text": "go easy"}))
    assert (plan.outcome, [step.verb for step in plan.steps], plan.unused) == ("confirm", ["approve", "tell"], "")


@pytest.mark.parametrize(("reply", "verbs"), [("hell no", []), ("oh god no", []), ("hell yeah", ["kill"])])
def test_a_heartfelt_reply_answers_the_question(talk, reply, verbs):
    talk.hear("end redis-fix", Clause("kill", ("redis-fix",)))
    assert ([verb for verb, _ in talk.runs(reply)], talk.dialogue.pending) == (verbs, "")


@pytest.mark.parametrize(
    ("words", "heard"),
    [
        ("let me know when it's finished", Clause("watch", unused=("when it's finished",))),
        ("let me know when it finishes", Clause("watch", slots={"+on": True})),
        ("ping me once redis-fix is done", Clause("watch")),
    ],
)
def test_an_alert_finds_its_session_where_the_parser_marked_none(talk, words, heard):
    talk.dialogue.last = "redis-fix"
    [order] = talk.hear(words, heard).steps
    assert (order.verb, order.slots["event"], order.slots["session"]) == ("when", "finishes", "redis-fix")
