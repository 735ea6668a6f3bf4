"""What "it" follows, and requests that must not be lost or changed on the way."""

import pytest

from tess.base.errors import TessError
from tess.base.offer import Offer
from tess.intents.dialogue.meaning import second_half
from tess.intents.names import resolve
from tess.intents.plan.clause import Clause
from tess.intents.plan.context import Context
from tess.sessions.pull import Pull
from tess.sessions.row import Row
from tess.sessions.state import State
from tests.support.paper_fleet import Scripted, brief

SHIP_IT = Clause("ship", ("it",))
TODOS = {"3a2": "cache the tax lookup", "aef": "check negative quantities later", "7af": "add tax to invoices"}


@pytest.fixture
def talk(monkeypatch):
    talk = Scripted(monkeypatch)
    talk.dialogue.last = "billing-api"
    return talk


@pytest.mark.parametrize("verb", ["none", "ask_history"])
@pytest.mark.parametrize("text", ["did maria approve the redis one yet?", "redis-fix, my favourite?"])
def test_it_follows_words_that_are_no_command(talk, text, verb):
    talk.hear(text, Clause(verb))
    talk.show("From billing-api: something else")
    assert talk.hear("ship it", SHIP_IT).question == "Ship redis-fix?"


def test_it_leaves_a_live_session_for_one_that_was_torn_down(talk):
    gone = {"closed": lambda: [Row("rounding-bug", "claude", State.DIED)]}
    talk.hear("didn't the rounding agent handle negatives?", **gone)
    assert talk.due[0].slots["last"] == "rounding-bug"
    assert not talk.hear("ship it", SHIP_IT, **gone).steps


def test_it_follows_a_command_that_was_refused(talk):
    with pytest.raises(TessError, match="not blocked"):
        talk.hear("let redis do it", Clause("approve", ("redis",)))
    assert talk.hear("ship it", SHIP_IT).question == "Ship redis-fix?"


@pytest.mark.parametrize("text", ["deny it", "no, turn it down"])
def test_an_answer_to_an_it_that_is_not_blocked_is_offered_to_the_one_that_is(talk, text):
    assert talk.hear(text, Clause("deny", ("it",))).question.endswith("npm audit fix. Deny auth-audit?")


def test_a_command_that_starts_like_a_no_is_not_lost_to_an_offer(talk):
    talk.dialogue.offer(Offer("Tear it down?", "done", {"session": "redis-fix"}), Context(lambda: talk.rows))
    plan = talk.hear("cancel that automatic merge", Clause("when", (), {"cancel": "automatic merge"}), orders=dict)
    assert (plan.remark, plan.lapsed) == ("No standing order is waiting.", "Tear it down?")


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (Clause("done", ("its",)), [("kill", ()), ("done", ())]),
        (Clause("cannot_git"), [("kill", ("do more",))]),
        (Clause("none"), [("kill", ())]),
        (Clause("kill"), [("kill", ())]),
    ],
)
def test_a_second_half_is_a_step_or_is_reported(second, expected):
    first = Clause("kill", ("redis",), said="kill redis and do more")
    found = second_half.recovered([first], lambda words: [second if words == "do more" else first])
    assert [(clause.verb, clause.unused) for clause in found] == expected


def test_a_merge_is_only_offered_for_a_rebase(talk):
    assert "does not rebase" in talk.hear("rebase it", Clause("sync", ("it",))).question
    assert talk.hear("catch it up", Clause("sync", ("it",))).outcome == "run"


def test_if_the_tests_pass_is_the_next_step_and_no_order(talk):
    passes = Clause("when", ("it",), {"+checks-pass": True}, said="if it passes")
    plan = talk.hear("test redis and if it passes open a PR", Clause("test", ("redis",)), passes, SHIP_IT)
    assert plan.question == "Run redis-fix's tests, then ship redis-fix?"


def test_no_order_waits_for_checks_that_nothing_will_start(talk):
    clauses = Clause("when", ("redis",), {"+checks-pass": True}), SHIP_IT
    with pytest.raises(TessError, match="no pull request"):
        talk.hear("when redis is green ship it", *clauses)
    talk.change("redis-fix", pr=Pull(2))
    assert talk.hear("when redis is green ship it", *clauses).steps[0].verb == "when"


def test_comments_that_cannot_be_forwarded_are_refused_before_any_question(talk):
    talk.change("redis-fix", pr=Pull(2, outside_comments=2))
    with pytest.raises(TessError, match="--everyone"):
        talk.hear("pass the comments on to redis", Clause("forward", ("redis",), {"+reviews": True}, 0.6))


@pytest.mark.parametrize(
    ("said", "text", "task"),
    [
        ("start one on the tax lookup todo", "the tax lookup", "cache the tax lookup"),
        ("get someone on the negative quantity todo", "the negative quantity todo", TODOS["aef"]),
        ("start one on todo 3a2", "todo 3a2", "cache the tax lookup"),
        ("get someone to fix the tax todo page", "fix the tax todo page", "fix the tax todo page"),
        ("start one on the tax todo", "tax", None),
    ],
)
def test_a_session_starts_from_the_whole_todo(talk, said, text, task):
    plan = talk.hear(said, Clause("spawn", (), {"text": text}), todos=lambda: TODOS)
    assert brief(plan.steps) == ([("spawn", {"text": task})] if task else [])


def test_questions_are_in_plain_words(talk):
    assert talk.hear("test everywhere", Clause("test", ("everywhere",))).question.endswith("Run every session's tests?")
    talk.dialogue.cancel()
    talk.change("redis-fix", pr=Pull(2))
    plan = talk.hear("ask maria to review redis", Clause("ship", ("redis",), {"reviewer": "maria"}))
    assert plan.question == "Ask maria to review redis-fix's pull request, and push any new work?"


def test_to_kill_and_discard_is_offered_as_a_teardown(talk):
    plan = talk.hear("kill redis and wipe its folder", Clause("kill", ("redis",), unused=("wipe its folder",)))
    assert plan.question == "Tear down redis-fix?"


def test_a_session_is_found_by_its_role(talk):
    def meant(words):
        return resolve.resolve(words, talk.rows)

    talk.rows.append(Row("bob", "claude", State.IDLE, feature="redis-fix", role="review"))
    assert meant("the reviewer").names == meant("the review agent").names == ("bob",)
    talk.rows.append(Row("ann", "codex", State.IDLE, feature="billing-api", role="review"))
    assert meant("the reviewer").candidates == ("bob", "ann")
    assert meant("the billing reviewer").names == meant("the codex reviewer").names == ("ann",)
