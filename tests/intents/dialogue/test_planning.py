"""From sentences to plans, with the embedded model."""

import pytest

from tess.intents import table
from tess.intents.dialogue import planning
from tess.intents.plan.clause import Clause
from tess.intents.plan.context import Context
from tess.intents.table.step import deferred
from tess.sessions.row import Row
from tess.sessions.state import State
from tests.support.paper_fleet import FLEET, Talk, brief

CLOSED = [Row("old-search", "claude", State.DIED, task="rank results by recency")]


@pytest.fixture
def talk():
    return Talk()


@pytest.mark.parametrize(
    ("text", "verb", "slots"),
    [
        ("ship redis-fix as a dry run", "ship", {"session": "redis-fix", "dry_run": True}),
        ("merge the cache one into develop", "merge", {"session": "redis-fix", "into": "develop"}),
        ("wait for billing-ui for at most five minutes", "wait", {"session": "billing-ui", "timeout": 300}),
        ("drop kept work older than two weeks", "clean", {"older_than": 14}),
        ("cap redis fix at twelve dollars", "budget", {"session": "redis-fix", "usd": 12}),
        ("text me if anyone gets stuck", "watch", {"mode": "on", "phone": True}),
        ("take command back", "orchestrate", {"text": "off"}),
        ("tick off todos three and 1a4", "todo_done", {"ids": ["3", "1a4"]}),
        ("how do I stop an agent?", "help", {"command": "kill"}),
        ("text Sam that I am late", "send", {"name": "Sam", "text": "I am late"}),
        (
            "have claude and codex both shrink the sprites",
            "spawn",
            {"agent": "claude,codex", "text": "shrink the sprites"},
        ),
        ("open a shell in the cache one's worktree", "spawn", {"agent": "terminal", "join": "redis-fix"}),
        (
            "get gemini to shrink the sprites in the arcade repo, with a five dollar cap",
            "spawn",
            {"agent": "gemini", "text": "shrink the sprites", "repo": ["arcade"], "budget": 5},
        ),
    ],
)
def test_slots_get_values_of_their_own_type(talk, text, verb, slots):
    assert brief(talk.say(text, spoken=True).steps) == [(verb, slots)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("kill all but redis-fix", ["auth-audit", "billing-api", "billing-ui"]),
        ("stop everyone, but leave billing alone", ["auth-audit", "redis-fix"]),
        ("tear down the idle ones except the codex one", ["redis-fix"]),
        ("tell the idle ones to rebase", ["billing-api", "redis-fix"]),
    ],
)
def test_a_set_is_spelt_out_and_waits_for_a_yes(talk, text, names):
    plan = talk.say(text)
    assert (plan.outcome, [step.slots["session"] for step in plan.steps]) == ("confirm", names)


def test_nobody_is_chosen_when_it_is_unclear_who_is_spared(talk):
    assert talk.say("kill everything except zeppelin").outcome == "clarify"


@pytest.mark.parametrize(
    ("text", "event", "later"),
    [
        ("when billing-ui finishes, tell it to add an index", "finishes", ("tell", {"text": "add an index"})),
        ("ship billing-ui as a draft once its checks pass", "checks-pass", ("ship", {"draft": True})),
        ("tear billing ui down after it is merged", "merged", ("done", {})),
    ],
)
def test_a_condition_becomes_a_standing_order(talk, text, event, later):
    [step] = talk.say(text).steps
    assert (step.verb, step.slots["event"], step.slots["session"]) == ("when", event, "billing-ui")
    assert brief([deferred(step)]) == [(later[0], {"session": "billing-ui", **later[1]})]


def test_an_order_is_still_an_order_after_tess_has_asked_which(talk):
    assert talk.say("when billing finishes, ship it").outcome == "clarify"
    [step] = talk.say("the UI one").steps
    assert brief([deferred(step)]) == [("ship", {"session": "billing-ui"})]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("kill redis-fix in an hour", "at a set time"),
        ("ship redis-fix if Priya agrees", "cannot watch for that"),
        ("deploy redis-fix to production", "cannot deploy"),
        ("switch redis-fix to opus", "in a running session"),
        ("rename redis-fix to cache as a dry run", 'rename has no "dry run"'),
        ("the printer is out of paper", "neither a command nor a question"),
    ],
)
def test_what_tess_cannot_do_is_said_and_nothing_near_it_is_done(talk, text, why):
    plan = talk.say(text)
    assert why in plan.remark
    assert (plan.refused, plan.steps, plan.due) == (True, (), ())


def test_a_verb_that_the_weights_know_and_the_table_lacks_is_refused(talk, monkeypatch):
    monkeypatch.setattr(table, "_table", {name: verb for name, verb in table.verbs().items() if name != "when"})
    plan = talk.say("when billing-ui finishes, tell it to add an index")
    assert (plan.steps, "no when command" in plan.remark) == ((), True)


def test_words_that_no_slot_holds_are_named_and_make_it_a_question(talk):
    plan = talk.say("sync redis-fix without the lockfile")
    assert (plan.outcome, "lockfile" in plan.unused) == ("confirm", True)


@pytest.mark.parametrize(
    "text", ["why is billing-api stuck", "did we ever fix the retries?", "when is the Acme renewal?"]
)
def test_a_question_is_not_bent_into_a_verb(talk, text):
    assert [step.verb for step in talk.say(text).due] == ["answer"]


@pytest.mark.parametrize(
    ("text", "answer"),
    [("2", "2"), ("SHA-512", "SHA-512"), ("let's go with sha 256", "SHA-256"), ("tell it the second one", "2")],
)
def test_an_option_answers_the_question_that_was_just_shown(talk, text, answer):
    row = talk.change("auth-audit", dialog_kind="question", options=("SHA-256", "SHA-512"))
    talk.dialogue.told(row, shown=True, asked=False)
    assert talk.runs(text) == [("choose", {"session": "auth-audit", "text": answer, "dialog": "d1"})]


def test_other_words_to_a_question_are_only_offered_and_commands_stay_commands(talk):
    row = talk.change("auth-audit", dialog_kind="question", options=("SHA-256", "SHA-512"))
    talk.dialogue.told(row, shown=True, asked=False)
    plan = talk.say("use whatever the standard library has")
    assert (plan.outcome, plan.steps[0].verb) == ("confirm", "choose")
    assert talk.runs("show me the diff of redis-fix") == [("diff", {"session": "redis-fix"})]


@pytest.mark.parametrize(("text", "verbs"), [("deploy to staging", ["choose"]), ("deploy redis-fix to staging", [])])
def test_what_tess_cannot_do_is_offered_as_the_answer_unless_it_names_a_session(talk, text, verbs):
    row = talk.change("auth-audit", dialog_kind="question", options=("SHA-256", "SHA-512"))
    talk.dialogue.told(row, shown=True, asked=False)
    plan = talk.say(text)
    assert ([step.verb for step in plan.steps], plan.outcome) == (verbs, "confirm" if verbs else "answer")


def test_a_no_with_a_reason_goes_to_whoever_was_just_heard_from(talk):
    talk.dialogue.told(FLEET[0], shown=True, asked=False)
    denial = ("deny", {"session": "auth-audit", "text": "use pnpm instead", "dialog": "d1"})
    assert talk.runs("no, use pnpm instead") == [denial]
    talk = Talk()
    talk.dialogue.told(FLEET[3], shown=True, asked=False)
    assert talk.say("no, use pnpm instead").question.startswith("Tell redis-fix")


def test_those_means_the_failures_of_the_session_on_the_screen(talk):
    talk.dialogue.told(FLEET[3], shown=True, asked=False)
    assert brief(talk.say("send those back to it").steps) == [("forward", {"session": "redis-fix"})]
    review = ("forward", {"session": "billing-api", "what": "reviews"})
    assert brief(talk.say("have codex address the review").steps) == [review]


def test_names_reach_sessions_that_were_torn_down(talk):
    assert brief(talk.say("bring back the search one", closed=lambda: CLOSED).steps) == [
        ("reopen", {"name": "old-search"})
    ]
    assert "old-search was torn down" in talk.say("tell old search to add a test", closed=lambda: CLOSED).remark


def test_scratch_that_withdraws_the_message(talk):
    talk.say("tell billing-ui to add a test")
    assert talk.runs("scratch that") == [("unsend", {"session": "billing-ui"})]


def test_a_reaction_to_news_is_offered_for_its_session(talk):
    talk.dialogue.told(FLEET[3], shown=True, asked=False)
    assert talk.say("okay, looks good, open the PR").question == "Ship redis-fix?"


def test_a_count_is_no_part_of_a_name(talk):
    assert [step.slots["session"] for step in talk.say("kill the two idle ones").steps] == ["billing-api", "redis-fix"]


def test_a_path_is_one_value_and_a_text_does_not_begin_with_um(talk):
    plan = talk.say("start a session from the task in docs/tasks/cdn.md")
    assert brief(plan.steps) == [("spawn", {"file": "docs/tasks/cdn.md"})]
    assert talk.say("remind me to um renew the certificate").steps[0].slots == {"text": "renew the certificate"}


def test_a_flag_and_a_command_for_the_same_thing_are_one_step(talk):
    clauses = [Clause("merge", ("redis-fix",), {"done": True}), Clause("done", ("it",))]
    plan = planning.plan("", clauses, Context(lambda: FLEET), "embedded")
    assert brief(plan.steps) == [("merge", {"session": "redis-fix", "done": True})]


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("set redis-fix's budget to five dollars", "Set redis-fix's budget to $5?"),
        ("ship billing-ui when its checks pass", "When billing-ui's checks pass, ship billing-ui?"),
    ],
)
def test_a_question_is_a_sentence(talk, text, question):
    assert talk.say(text).question == question


@pytest.mark.parametrize(
    ("name", "outcome"), [("old-search", "run"), ("redis-fix", "confirm"), ("zeppelin", "confirm")]
)
def test_only_what_is_gone_is_reopened_without_a_yes(name, outcome):
    context = Context(lambda: FLEET, closed=lambda: CLOSED)
    assert planning.plan("", [Clause("reopen", (name,))], context, "embedded").outcome == outcome


@pytest.mark.parametrize(("trailing", "outcome"), [(False, "run"), (True, "confirm")])
def test_a_condition_that_is_cut_from_the_end_of_a_message_waits_for_a_yes(trailing, outcome):
    condition = Clause("when", ("billing-ui",), {"event": "finishes"}, trailing=trailing)
    clauses = [condition, Clause("tell", ("billing-ui",), {"text": "add an index"})]
    plan = planning.plan("", clauses[::-1] if trailing else clauses, Context(lambda: FLEET), "embedded")
    assert (plan.outcome, plan.steps[0].verb) == (outcome, "when")
