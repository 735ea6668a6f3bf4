"""Each real agent through a day's turns: what it is doing, undo, an order, and a reboot."""

import os
import shutil
import time
from pathlib import Path

import pytest

from tess.sessions.fleet import progress
from tess.sessions.store import records
from tests.support.agents import BOTH, TYPED, await_reply, gate, heard, spawn
from tests.support.world import until


def at_rest(world, name="one"):
    return until(lambda: (row := world.row(name))["state"] == "idle" and not row["queued"] and row, 60)


@pytest.mark.parametrize("agent", [*BOTH, *TYPED])
def test_turns_are_seen_undone_and_followed_by_orders(world, agent):
    task = "WRITE: first.txt one ;; SAY: wrote the heron"
    folder = Path(spawn(world, agent, "one", "--auto", "--trust", task, cwd=world.repo)["dir"])
    await_reply(world, "one", "heron")
    (folder / "mine.txt").write_text("mine")
    wait, opened = gate(world)
    world.tess("tell", "one", f"RUN: echo two > second.txt ;; {wait} ;; SAY: never")
    working = until(lambda: "gate" in (row := world.row("one"))["doing"] and row, 60)
    assert working["since"] >= (folder / "mine.txt").stat().st_mtime
    assert [file["path"] for file in world.json("diff", "one", "--turn")[0]["files"]] == ["second.txt"]

    assert world.json("undo", "one", "--yes")["interrupts"]
    assert {file.name for file in folder.glob("*.txt")} == {"first.txt", "mine.txt"}
    until(lambda: heard(world, "undone your last turn"), 60)
    assert at_rest(world)["doing"] == ""

    world.tess("when", "finishes", "one", "--", "tell", "it", "SAY: Which database should I use?")
    opened.touch()
    world.tess("tell", "one", "SAY: over")
    asking = until(lambda: (row := world.row("one"))["needs"] == "answer" and row, 60)
    assert (asking["state"], asking["detail"]) == ("idle", "asks: Which database should I use?")
    until(lambda: [order["state"] for order in world.json("when")] == ["done"])

    world.tess("done", "one", "--yes")
    record = records.closed_sessions()[0]
    for history in (
        ".claude/projects",
        ".codex/sessions",
        ".gemini/tmp",
        ".kimi-code/sessions",
        ".local/share/opencode",
    ):
        shutil.rmtree(world.home / history, ignore_errors=True)
    world.tess("reopen", "one")
    world.tess("redo", "one")
    assert (folder / "second.txt").exists()
    until(lambda: heard(world, "brought back"), 60)
    assert heard(world, "wrote the heron") and record.lasting.exists()


@pytest.mark.parametrize("agent", BOTH)
def test_a_turn_typed_in_the_pane_is_undone_and_a_reboot_cuts_one_off(world, agent):
    row = spawn(world, agent, "one", "--auto", "SAY: ready")
    await_reply(world, "one", "ready")
    world.tmux("send-keys", "-t", row["pane"], "-l", f"RUN: touch typed ;; {gate(world)[0]}")
    until(lambda: world.tmux("send-keys", "-t", row["pane"], "Enter") or "gate" in world.row("one")["doing"])
    world.tmux("kill-server")
    assert world.await_state("one", "died")["needs"] == "cut-off"
    world.tess("reopen", "one")
    assert (at_rest(world)["needs"], world.row("one")["ended"]) == ("cut-off", "")
    world.tess("undo", "one", "--yes")
    assert not Path(row["dir"], "typed").exists()
    record = records.get("one")
    world.tess("done", "one", "--yes")
    world.tess("clean", "--drop", "one", "--yes")
    assert not record.lasting.exists()


def test_an_edit_after_an_unreported_interrupt_stays(world):
    row = spawn(world, "claude", "one", "--auto", f"RUN: touch theirs ;; {gate(world)[0]}")
    until(lambda: "gate" in world.row("one")["doing"])
    world.tmux("send-keys", "-t", row["pane"], "Escape")
    assert at_rest(world)["ended"] == "interrupted"
    mine = world.write(Path(row["dir"], "mine"), "mine")
    os.utime(mine, (time.time() + 60,) * 2)
    assert world.json("undo", "one", "--yes")["checkouts"][0]["left"] == ["mine"]
    assert mine.exists() and not Path(row["dir"], "theirs").exists()
    world.tess("tell", "one", gate(world)[0])
    until(lambda: "gate" in world.row("one")["doing"])
    world.tmux("send-keys", "-t", row["pane"], "Escape")
    until(lambda: not progress.was_cut_off(records.get("one")))
    world.tmux("kill-server")
    assert world.await_state("one", "died")["needs"] is None


def test_an_undo_of_nothing_leaves_a_dialog_open(world):
    spawn(world, "claude", "one", "RUN: touch asked")
    dialog = until(lambda: world.row("one")["dialog"])
    assert "nothing to undo" in world.tess("undo", "one", "--yes").stdout
    assert world.row("one")["dialog"] == dialog
