import os
import signal
import time
from pathlib import Path

import pytest

from tess.sessions.guards import budgets
from tess.sessions.store import records
from tests.support.agents import BOTH, await_reply, heard, spawn
from tests.support.world import until

DOLLAR = "COST: 50000"  # output tokens, at $20 a million
PRICES = "gpt-6.3-astra=1/0.1/20"


def await_spent(name, dollars):
    until(lambda: budgets.spent(records.get(name)) == pytest.approx(dollars, abs=0.1), what=budgets.ledger)


@pytest.mark.parametrize("agent", BOTH)
def test_a_budget_stops_the_agent_within_one_reply_until_it_is_raised(world, agent):
    world.write(".config/tess/config", f"TESS_PRICES={PRICES}\n")
    task = "".join(f"{DOLLAR} ;; RUN: touch step{number} ;; " for number in range(1, 9))
    folder = Path(spawn(world, agent, "one", "--auto", "--budget", "1.5", task)["dir"])
    until(lambda: "over budget" in world.row("one")["detail"])
    assert budgets.spent(records.get("one")) < 3.2
    assert (folder / "step1").exists() and not (folder / "step3").exists()

    assert "over budget" in world.tess("tell", "one", "more", code=1).stdout
    pane = world.row("one")["pane"]
    world.tmux("set-buffer", "typed by hand", ";", "paste-buffer", "-p", "-t", pane)
    world.await_text(pane, "typed by hand")
    world.tmux("send-keys", "-t", pane, "Enter")
    until(lambda: records.get("one").reported.event == "prompt")
    world.await_state("one", "idle")
    assert not heard(world, "typed by hand")

    world.tess("kill", "one")
    world.tess("reopen", "one")
    assert "over budget" in world.tess("tell", "one", "more", code=1).stdout
    world.tess("budget", "one", "10")
    world.tess("tell", "one", "SAY: going again")
    await_reply(world, "one", "going again")
    assert "of $10.00" in world.tess("spend").stdout


@pytest.mark.parametrize("agent", BOTH)
def test_spend_counts_across_clear_a_clean_stop_and_a_crash(world, agent):
    world.write(".config/tess/config", f"TESS_PRICES={PRICES}\n")
    spawn(world, agent, "one", f"{DOLLAR} ;; SAY: paid")

    def crash():
        os.kill(records.get("one").launch.pid, signal.SIGKILL)
        world.await_state("one", "died")
        world.tess("reopen", "one")

    def restart():
        world.tess("kill", "one")
        world.tess("reopen", "one")

    await_spent("one", 1)
    for dollars, change in enumerate((lambda: world.tess("inject", "one", "--raw", "/clear"), restart, crash), 2):
        world.await_state("one", "idle")
        change()
        world.tess("inject", "one", f"{DOLLAR} ;; SAY: paid")
        await_spent("one", dollars)
    world.tess("done", "one", "--yes")
    shown = world.json("spend")
    assert [(entry["name"], round(entry["usd"])) for entry in shown["sessions"]] == [("one", 4)]
    assert shown["days"][0]["day"] == time.strftime("%Y-%m-%d")


def test_tokens_without_a_price_are_not_called_dollars(world):
    spawn(world, "codex", "one", "--model", "made-up", "COST: 900 ;; SAY: paid")
    await_reply(world, "one", "paid")
    shown = world.tess("spend").stdout
    assert "1,000 tokens" in shown and "$" not in shown
