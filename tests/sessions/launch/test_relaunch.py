import os
from pathlib import Path

import pytest

from tess.sessions.guards import budgets
from tess.sessions.launch import relaunch, stop
from tess.sessions.store import records
from tests.support.agents import BOTH, await_reply, heard, spawn, use
from tests.support.user import ScriptedUser
from tests.support.world import until


@pytest.mark.parametrize("agent", BOTH)
def test_a_conversation_comes_back_after_a_reboot_and_when_tess_has_forgotten_it(world, agent, monkeypatch):
    row = spawn(world, agent, "one", "SAY: remember the heron")
    await_reply(world, "one", "heron")
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    conversation, folder = records.get("one").reported.conversation, Path(row["dir"])
    assert relaunch.adopt(ScriptedUser(), agent, conversation, folder).pane == row["pane"]

    world.tmux("kill-server")
    world.await_state("one", "died")
    world.tess("reopen", "one")
    world.tess("tell", "one", "SAY: second life")
    await_reply(world, "one", "second life")
    assert len(heard(world, "SAY: ")) == 2

    stop.forget(records.get("one"))
    adopted = relaunch.adopt(ScriptedUser(), agent, conversation, folder, "Webhook retries")
    assert (adopted.name, adopted.feature, adopted.state) == ("webhook-retries", "one", "idle")
    world.tess("tell", adopted.name, "SAY: third life")
    await_reply(world, adopted.name, "third life")
    assert len(heard(world, "SAY: ")) == 3


@pytest.mark.parametrize("agent", BOTH)
def test_a_conversation_that_runs_outside_tess_gets_no_twin(world, agent):
    use(world, agent)
    pane = world.terminal(agent, *(["--no-daemon"] if agent == "codex" else []), "SAY: by hand")
    [transcript] = until(
        lambda: [*world.home.glob(".claude/projects/*/*.jsonl"), *world.home.glob(".codex/sessions/**/*.jsonl")]
    )
    assert relaunch.adopt(ScriptedUser(), agent, transcript.stem[-36:], world.repo).pane == pane
    assert records.open_sessions() == []


def test_a_reopen_that_was_killed_is_not_starting_for_ever(world):
    world.tess("terminal", "one", cwd=world.repo)
    world.tess("kill", "one")
    gone = world.start("true")
    gone.wait()
    records.update_launch(records.update(records.get("one"), stopped=False), starting=gone.pid)
    assert world.row("one")["state"] == "died"
    world.tess("reopen", "one")
    assert world.row("one")["state"] == "idle"


def test_a_session_that_never_had_a_prompt_can_be_reopened(world):
    spawn(world, "claude", "one")
    os.kill(records.get("one").launch.pid, 9)
    world.await_state("one", "died")
    world.tess("reopen", "one")
    assert world.row("one")["state"] == "idle"


def test_a_conversation_from_before_a_clear_comes_back_under_its_guards(world, monkeypatch):
    row = spawn(world, "claude", "one", "--readonly", "--budget", "5", "COST: 50000 ;; SAY: paid")
    await_reply(world, "one", "paid")
    first = records.get("one")
    until(lambda: budgets.spent(first) > 0.9)
    world.tess("inject", "one", "--raw", "/clear")
    until(lambda: records.get("one").reported.conversation != first.reported.conversation)
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    adopted = relaunch.adopt(ScriptedUser(), "claude", first.reported.conversation, Path(row["dir"]))
    assert (records.get(adopted.name).guards.readonly, records.get(adopted.name).guards.budget) == (
        True,
        pytest.approx(4, abs=0.1),
    )
