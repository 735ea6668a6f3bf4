"""A yes is for one step, once."""

import os
import shlex
from typing import Annotated

import pytest

from tess.base.errors import TessError
from tess.base.offer import Offer
from tess.intents import dispatch, table
from tess.intents.plan.yes import Given, Yes
from tess.intents.policy import later, rules, wording
from tess.intents.table import Risk, command_line
from tess.intents.table.result import Result
from tess.intents.table.slots import Arg, Session
from tess.intents.table.step import Step, only_reads
from tess.sessions.store import records
from tess.shell.conversation import Conversation
from tess.shell.ui.terminal import Terminal
from tests.support import recorded_verbs
from tests.support.user import ScriptedUser

SHIP = Step("ship", {"session": "fix"})


def step(line):
    return command_line.read(shlex.split(line)).step


@pytest.fixture
def ran(monkeypatch):
    ran = []
    recorded_verbs.record(monkeypatch, ["ship", "merge", "tell", "approve", "kill"], ran.append)
    return ran


@pytest.fixture
def start(world):
    os.chdir(world.repo)
    return lambda name: dispatch.command(ScriptedUser(), step(f"terminal {name} cat"))


@pytest.mark.parametrize(
    "line", ["ship fix", "kill fix", "approve fix", "tell all -- stop", "reopen", "clean --drop x"]
)
def test_a_step_without_its_yes_is_refused(ran, line):
    with pytest.raises(TessError, match="needs a yes"):
        dispatch.run(ScriptedUser(True), step(line))
    assert ran == []


@pytest.mark.parametrize("other", ["ship fix --merge", "ship other", "merge fix"])
def test_a_yes_covers_one_step_once(ran, other):
    yes = Yes(SHIP, Given.BY_REPLY)
    with pytest.raises(TessError, match="for another step"):
        dispatch.run(ScriptedUser(), step(other), yes)
    dispatch.run(ScriptedUser(), SHIP, yes)
    with pytest.raises(TessError, match="has been used"):
        dispatch.run(ScriptedUser(), SHIP, yes)
    assert ran == [SHIP]


def test_cancelling_an_order_is_asked_about_in_those_words():
    assert wording.question(step("when --cancel 5")) == "Cancel order 5?"


def test_the_commands_that_ask_on_the_command_line_are_those_of_the_manual():
    asking = ["ship x", "merge x", "done x", "done all", "rm x", "send x y", "branches", "clean --older-than 0"]
    asking += ["undo x"]
    typed = ["kill all", "approve all", "tell all -- hi", "reopen", "clean", "budget x 5", "todo clear", "team f"]
    assert [line for line in [*asking, *typed, "ship x --dry-run"] if rules.always_asks(step(line))] == asking
    assert [only_reads(step(f"watch {mode}")) for mode in ("status", "on")] == [True, False]


def test_a_yes_does_not_reach_a_session_that_came_after_the_question(start, ran):
    class Slow(ScriptedUser):
        def confirm(self, question, flag="--yes"):
            return bool(start("newcomer"))

    start("fix")
    with pytest.raises(TessError, match="another session"):
        dispatch.picked(Slow(), step("kill all"))
    assert ran == []


def test_a_yes_deletes_only_the_branches_that_it_was_shown(world):
    os.chdir(world.repo)
    world.git("branch", "old")
    conversation = Conversation(ScriptedUser())
    assert conversation.take("branches").question == "Delete 1 merged branch (old)?"
    world.git("branch", "newer")
    conversation.take("yes")
    assert world.git("branch", "--format=%(refname:short)").split() == ["main", "newer"]


def test_with_nothing_at_stake_nothing_is_asked(world):
    for words in (["branches"], ["clean", "--older-than", "30"], ["reopen"], ["ask", "reopen all"]):
        world.tess(*words, cwd=world.repo)


@pytest.fixture
def orders(monkeypatch):
    """A verb that orders a step for later. Gives what it has stored."""
    stored = []
    monkeypatch.setattr(table, "_table", dict(table.verbs()))

    @table.verb("afterwards", "", Risk.CHANGE, "fleet", defers=lambda slots: step(slots["text"]))
    def afterwards(user, session: Session, text: Annotated[str, Arg("a command", "text")]):
        stored.append(later.keep(step(text)))
        return Result(None, [], "")

    return stored


def test_a_yes_for_later_spells_out_its_step_and_covers_only_that(start, ran, orders):
    start("fix")
    order = step("afterwards fix -- ship fix --merge")
    assert dispatch.command(ScriptedUser(False), order).code == 1
    dispatch.command(user := ScriptedUser(True), order)
    assert (user.asked, len(orders), ran) == (["Afterwards fix, ship fix and merge it?"], 1, [])

    dispatch.command(user, step("rename fix mended"))
    start("fix")
    inner, yes = later.redeem(orders[0])
    with pytest.raises(TessError, match="another step"):
        dispatch.run(user, step("ship fix --merge"), yes)
    dispatch.run(user, inner, yes)
    assert ran == [step("ship mended --merge")]


def test_a_yes_for_later_does_not_pass_to_a_namesake(start, ran, orders):
    start("fix")
    dispatch.command(ScriptedUser(), step("afterwards fix -- kill fix"))
    first = records.get("fix").id
    dispatch.command(ScriptedUser(), step("done fix"), frozenset({"--yes"}))
    start("fix")
    assert records.get("fix").id != first
    with pytest.raises(TessError, match="another session"):
        dispatch.run(ScriptedUser(), *later.redeem(orders[0]))


def test_an_approval_cannot_be_given_in_advance(orders):
    with pytest.raises(TessError, match="in advance"):
        dispatch.command(ScriptedUser(), step("afterwards fix -- approve fix"), frozenset({"--yes"}))


def test_a_result_s_offer_is_a_question_at_the_prompt_and_a_hint_on_the_command_line(monkeypatch, capsys):
    ran, offer = [], Offer("Try again?", "todo_add", {"text": "it's late"})
    recorded_verbs.record(monkeypatch, ["todo_add"], ran.append)
    recorded_verbs.record(monkeypatch, ["tally"], bool, lambda _: Result(None, [], "It failed.", 1, offer=offer))
    conversation = Conversation(user := ScriptedUser())
    turn = conversation.take("tally")
    assert (turn.spoken, conversation.pending, ran) == ("It failed. Try again?", "Try again?", [])
    assert user.shown.endswith('→ add the todo "it\'s late"\n? Try again?\n')
    conversation.take("yes")
    assert ran == [Step("todo_add", offer.slots)]

    Terminal().present(turn.results[0])
    assert shlex.split(capsys.readouterr().out.partition("Try again?")[2]) == ["tess", "todo", "add", "--", "it's late"]
