import json

import pytest

from tess.shell.conversation import Conversation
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
    assert (turn.code, user.asked, user.agreed, conversation.last) == (0, [], False, "uploads")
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
