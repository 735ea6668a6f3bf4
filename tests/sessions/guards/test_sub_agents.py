"""A budget holds for the sub-agents of each real agent, at the prices that come with tess."""

import json
from pathlib import Path

import pytest

from tess.sessions.guards import budgets
from tess.sessions.store import records
from tests.support import agent_homes
from tests.support.agents import requests, spawn, use
from tests.support.world import until

DELEGATIONS = {
    "claude": ("Agent", "prompt", {"description": "part"}),
    "codex": ("spawn_agent", "message", {"task_name": "part", "fork_turns": "none"}),
    "kimi": ("Agent", "prompt", {"description": "part", "run_in_background": True}),
    "gemini": ("invoke_agent", "prompt", {"agent_name": "generalist"}),
    "opencode": ("task", "prompt", {"description": "part", "subagent_type": "general"}),
}
# Ten cents of output. More would fill a context window, and the agent would summarize its script away.
TOKENS = {"claude": 5000, "codex": 2500, "kimi": 33_334, "gemini": 40_000, "opencode": 20_000}


def delegate(world, agent, step):
    use(world, agent)
    assert world.repo
    if agent == "kimi":
        config = agent_homes.use_kimi(world)
        config.write_text(config.read_text().replace("mock-usual", "kimi-k2.5"))
    tool, key, arguments = DELEGATIONS[agent]
    script = "\n".join(f"COST: {TOKENS[agent]}\n{step.format(number)}" for number in range(1, 13))
    task = f"TOOL: {tool} {json.dumps(arguments | {key: script})}"
    return Path(spawn(world, agent, "one", "--auto", "--trust", "--budget", "0.15", task)["dir"])


@pytest.mark.parametrize("agent", DELEGATIONS)
def test_a_budget_stops_a_sub_agent_within_one_reply(world, agent):
    folder = delegate(world, agent, "RUN: touch step{}")
    until(lambda: "over budget" in world.row("one")["detail"], 60, lambda: (world.row("one"), budgets.ledger()))
    world.await_state("one", "idle")
    asked = len(requests(world))
    assert "over budget" in world.tess("tell", "one", "more", code=1).stdout
    assert budgets.spent(records.get("one")) == pytest.approx(0.2, abs=0.03)
    assert len(list(folder.glob("step*"))) == (2 if agent == "opencode" else 1)  # which knows a cost after the tool
    assert len(requests(world)) == asked
    if agent == "codex":  # whose sub-agent was only held
        world.tess("budget", "one", "0.35")
        until(lambda: budgets.spent(records.get("one")) > 0.39)
        assert (folder / "step3").exists() and not (folder / "step4").exists()


def test_the_service_stops_a_sub_agent_whose_calls_fire_no_hook(world):
    delegate(world, "codex", "SLEEP: 1\nTOOL: no_such_tool_{}")
    assert "over budget" in world.await_state("one", "died", 60)["detail"]
    assert budgets.spent(records.get("one")) < 0.8
