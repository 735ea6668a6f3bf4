"""Requests that a parser may take for a neighbouring one."""

import pytest

from tess.intents.plan.clause import Clause
from tess.sessions.pull import Pull
from tests.support.paper_fleet import FLEET, Scripted, brief


@pytest.fixture
def talk(monkeypatch):
    return Scripted(monkeypatch)


def test_a_review_starts_a_reviewer_unless_it_is_plainly_a_message(talk):
    told = Clause("tell", ("codex",), {"text": "review redis-fix"})
    [step] = talk.hear("have codex review redis-fix", told).steps
    assert (step.verb, step.slots) == ("spawn", {"role": "review", "join": "redis-fix", "agent": "codex"})
    talk.say("no")
    assert [step.verb for step in talk.hear("tell codex to review redis-fix", told).steps] == ["tell"]


def test_retitling_a_pull_request_renames_no_session(talk):
    plan = talk.hear("rename redis-fix's PR to Cut p99", Clause("rename", ("redis-fix",), {"name": "Cut p99"}))
    assert brief(plan.steps) == [("ship", {"title": "Cut p99", "session": "redis-fix"})]


def test_an_approval_is_not_waited_for_as_if_it_were_the_checks(talk):
    waiting = Clause("when", ("redis-fix",), {"+checks-pass": True}, said="if redis-fix gets approved")
    plan = talk.hear("if redis-fix gets approved, ship it", waiting, Clause("ship", ("it",), said="ship it"))
    assert (plan.steps, plan.remark.startswith("tess cannot")) == ((), True)


def test_two_things_are_forwarded_and_the_failures_are_whichever_there_are(talk):
    talk.change("redis-fix", pr=Pull(12, checks="failed"))
    both = Clause("forward", ("redis-fix",), {"+tests": True, "+reviews": True})
    plan = talk.hear("give redis-fix the failures and the review comments", both)
    assert [step.slots["what"] for step in plan.steps] == ["checks", "reviews"]


def test_a_day_belongs_to_its_todo(talk):
    todo = Clause("todo_add", slots={"text": "renew the cert"}, unused=("for tomorrow",))
    talk.hear("add a todo for tomorrow: renew the cert", todo)
    assert talk.ran == [("todo_add", {"text": "renew the cert for tomorrow"})]


@pytest.mark.parametrize("text", ['"test redis-fix"', "Sam typed `test redis-fix` earlier"])
def test_a_quoted_command_is_not_run(talk, text):
    assert talk.hear(text, Clause("test", ("redis-fix",))).refused


def test_a_quoted_name_or_message_is_no_quoted_command(talk):
    talk.hear('ask "the cache one" to "ask less"', Clause("tell", ("the cache one",), {"text": "ask less"}))
    assert talk.ran == [("tell", {"session": "redis-fix", "text": "ask less"})]


def test_another_name_is_asked_about_and_a_slip_is_not(talk):
    assert talk.hear("what changed", Clause("diff", ("billing-aip",))).outcome == "run"
    plan = talk.hear("what changed", Clause("diff", ("billing-app",)))
    assert plan.question == 'No session fits "billing-app". Did you mean billing-api?'
    assert talk.runs("yes") == [("diff", {"session": "billing-api"})]


def test_the_words_for_always_are_used(talk):
    talk.dialogue.told(FLEET[0], shown=True, asked=False)
    assert not talk.hear("allow it and don't ask again", Clause("approve", ("it",), {"+always": True})).unused


def test_a_guess_is_explained_only_where_its_name_says_little(talk):
    assert talk.hear("freshen", Clause("sync", ("redis-fix",), confidence=0.6)).question.startswith(
        "Sync redis-fix? That merges the base"
    )
