import shutil

from tests.support.agents import await_reply, stand_in
from tests.support.world import until


def opened(world):
    pane = world.terminal("tess", size=(80, 24))
    world.await_text(pane, "Ctrl-D leaves")
    return pane


def keys(world, pane, *names):
    world.tmux("send-keys", "-t", pane, *names)


def test_the_menu_fits_one_screen_and_lines_are_completed_and_remembered(world):
    world.tess("terminal", "scratch-pad", cwd=world.repo)
    pane = opened(world)
    assert world.screen(pane).startswith("tess: run many")
    world.await_text(pane, "1 idle")
    keys(world, pane, "stat", "Tab")
    world.await_text(pane, "▸ status")
    keys(world, pane, " scr", "Tab")
    world.await_text(pane, "▸ status scratch-pad")
    keys(world, pane, "Enter")
    world.await_text(pane, "terminal")
    until(lambda: "Ctrl-D leaves" in world.screen(pane))
    keys(world, pane, "C-d")
    world.await_text(pane, "[exit 0]")

    again = opened(world)
    keys(world, again, "Up")
    world.await_text(again, "▸ status scratch-pad")


def test_news_is_printed_above_the_line_being_typed(world):
    world.use_claude()
    pane = opened(world)
    keys(world, pane, "half a thought")
    world.tess("claude", "audit", "SLEEP: 1 ;; RUN: touch \x1b[2Jmarker")
    screen = world.await_text(pane, "audit is blocked")
    assert "tess: run many" in screen
    screen = world.await_text(pane, "1 blocked (audit)")
    assert screen.index("audit is blocked") < screen.index("▸ half a thought")


def test_ctrl_c_cancels_the_step_and_keeps_the_prompt(world):
    world.tess("terminal", "slow", cwd=world.repo)
    world.commit(world.row("slow")["dir"], "work.txt", "work")
    world.use_github()
    world.env["TESS_TEST_CMD"] = "echo testing $((6 * 7)); sleep 100"
    pane = opened(world)
    world.type(pane, "ship slow --yes")
    world.await_text(pane, "testing 42")
    keys(world, pane, "C-c")
    world.await_text(pane, "cancelled")
    world.type(pane, "version")
    world.await_text(pane, "tess 0.")
    assert world.git("branch", "--list", "slow", cwd=world.origin) == ""


def test_the_prompt_is_back_while_a_slow_agent_starts(world):
    world.use_claude()
    real = shutil.which("claude", path=world.env["PATH"])
    wait = f'case "$*" in *--settings*) until [ -e {world.home}/go ]; do sleep 0.1; done;; esac'
    stand_in(world, "claude", f'#!/bin/sh\n{wait}\nexec {real} "$@"\n')
    pane = opened(world)
    world.type(pane, 'claude slow "SAY: at last"')
    world.await_text(pane, "slow is starting")
    world.type(pane, "tell it -- SAY: and this")
    world.await_text(pane, "queued")
    world.write("go", "")
    world.await_text(pane, "✓ spawn slow")
    await_reply(world, "slow", "and this")
