import json

import pytest

from tess.intents.dialogue.dialogue import Dialogue
from tess.intents.plan.plan import Draft, Outcome, Plan
from tess.intents.policy import policy
from tess.intents.table.step import Step
from tess.shell.conversation import Conversation, live_context, live_rows
from tess.shell.voice.output import speakable
from tests.support.user import ScriptedUser


@pytest.fixture
def shells(world):
    """Two plain terminal sessions, which start in a moment."""
    assert world.repo
    for name in ("billing", "uploads"):
        world.tess("terminal", name)


def test_a_conversation_previews_asks_repairs_and_runs(world, shells):
    user = ScriptedUser()
    conversation = Conversation(user)
    conversation.warm()
    assert conversation.preview("kill the billing one").outcome == "confirm"
    assert (conversation.pending, conversation.last, user.shown) == ("", None, "")

    assert conversation.take("kill the billing one").question == conversation.pending == "Kill billing?"
    assert conversation.preview("yes").agreed
    assert conversation.take("no, I meant uploads").spoken == "Kill uploads?"
    turn = conversation.take("yes")
    assert (turn.code, user.asked, conversation.last) == (0, [], "uploads")
    assert [row["name"] for row in world.json("status") if row["state"] == "died"] == ["uploads"]

    assert conversation.take("ship billing --merg").code == 2
    assert "✗ ship has no flag --merg" in user.shown
    conversation.take("status --json")
    assert '"name": "billing"' in user.shown


def test_a_plan_stops_at_its_first_failure(world, shells):
    user = ScriptedUser()
    conversation = Conversation(user)
    assert conversation.take("ship billing and then kill uploads").question == "Ship billing, then kill uploads?"
    assert conversation.take("yes").code != 0  # there is nothing to ship
    assert "1 step not run: kill uploads" in user.shown
    assert world.row("uploads")["state"] != "died"


def test_it_may_be_the_session_that_the_same_sentence_starts(world):
    world.use_claude()
    done = world.tess("ask", "--yes", "--json", "get claude to write the changelog, then show me its diff")
    spawned, diff = json.loads(done.stdout)
    assert spawned[0]["task"] == "write the changelog"
    assert spawned[0]["name"] in json.dumps(diff)


def test_ask_never_waits_without_a_terminal(world, shells):
    assert "billing" in world.tess("ask", "who is working?").stdout
    assert "pass --yes" in world.tess("ask", "kill the billing one", stdin="yes\n", code=1).stderr
    assert "billing or uploads" in world.tess("ask", "--yes", "stop", code=1).stderr
    assert world.row("billing")["state"] != "died"
    world.tess("kill", "the", "billing", "one", "--yes")
    assert world.row("billing")["state"] == "died"


def test_ask_on_a_terminal_takes_answers(world, shells):
    pane = world.terminal("tess", "ask", "kill it")
    for question, answer in [("Kill which", "billing"), ("Kill billing? [y/N]", "no, uploads"), ("Kill uploads?", "y")]:
        world.await_text(pane, question)
        world.type(pane, answer)
    world.await_text(pane, "[exit 0]")
    assert [row["name"] for row in world.json("status") if row["state"] == "died"] == ["uploads"]


@pytest.mark.parametrize("first", [[], ["ask"]])
@pytest.mark.parametrize("rest", ["npm init -y", "apt install --yes", "npm init -y in the root", "mise --trust first"])
def test_a_flag_that_belongs_to_the_sentence_is_text(world, shells, first, rest):
    refused = world.tess(*first, *f"kill the billing one and remind me to run {rest}".split(), code=1)
    assert f'run {rest}"' in refused.stderr
    assert world.row("billing")["state"] != "died"


@pytest.mark.parametrize(
    "words", ["-y kill the billing one", "kill --yes the billing one", "ask kill the billing one -y"]
)
def test_a_flag_around_a_sentence_answers(world, shells, words):
    world.tess(*words.split())
    assert world.row("billing")["state"] == "died"


def test_unquoted_text_of_a_command_keeps_its_flag(world):
    world.tess("todo", "add", "run", "npm", "init", "-y")
    world.tess("todo", "add", "buy milk", "-y")
    Conversation(ScriptedUser()).take("todo add run apt upgrade -y")
    listing = world.tess("todo", "list").stdout
    assert "run npm init -y" in listing and "run apt upgrade -y" in listing and "milk -y" not in listing


@pytest.mark.parametrize(
    "words",
    [["frobnicate", "billing", "--yes"], ["frobnicate", "billing"], ["ask", "-y", "zorble it"], ["ask", "zorble it"]],
)
def test_what_is_not_understood_fails_a_script(world, shells, words):
    assert world.tess(*words, code=None).returncode


def test_the_user_is_told_what_a_line_drops(world, shells):
    conversation = Conversation(user := ScriptedUser())
    conversation.take("kill billing")
    assert conversation.take("todo add -- buy milk").spoken.startswith("I dropped my question.")
    assert "dropped, with nothing done: Kill billing?" in user.shown


def test_a_question_stands_through_an_aside(world, shells):
    conversation = Conversation(ScriptedUser())
    conversation.take("kill billing")
    assert conversation.take("status").spoken.endswith("idle. Kill billing?")
    assert conversation.pending == "Kill billing?"


def test_every_step_of_a_long_plan_is_spoken(world, shells):
    message = "go through the whole backlog and " * 12 + "report back"
    steps = Step("tell", {"session": "uploads", "text": message}), Step("kill", {"session": "billing"})
    plan = policy.decide(list(map(Draft, steps)), live_context(), "embedded")
    said = speakable.whole(plan.aloud)
    assert message in plan.question and "more that is on the screen" in said and said.endswith("kill billing?")


@pytest.mark.parametrize(("remark", "shown"), [("", False), ("not understood", True)])
def test_a_question_that_is_answered_gets_no_complaint_about_ollama(world, monkeypatch, remark, shown):
    plan = Plan(Outcome.ANSWER, "embedded", remark=remark, notice="ollama does not answer")
    monkeypatch.setattr(Dialogue, "take", lambda *_: plan)
    user = ScriptedUser()
    Conversation(user).understand("what is it asking?", live_context([]))
    assert ("ollama" in user.shown) is shown


def test_the_fleet_is_looked_at_only_for_a_result_that_names_a_session(world, shells, monkeypatch):
    looks, rows = [], live_rows()
    monkeypatch.setattr("tess.shell.conversation.live_rows", lambda: looks.append(1) or rows)
    conversation = Conversation(ScriptedUser())
    assert (conversation.take("todo list").code, looks) == (0, [])
    world.tess("todo", "add", "look at uploads")
    conversation.take("todo list")
    assert (looks, conversation.last) == ([1], "uploads")
