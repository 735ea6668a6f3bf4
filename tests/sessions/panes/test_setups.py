"""Delivery and state on people's own set-ups, and when the machine misbehaves."""

import json
import os
import shutil
import sqlite3
import time
from pathlib import Path

import psutil
import pytest

from tess.sessions.panes import box, delivery, keys, observe
from tess.sessions.store import queue, records
from tests.support import agent_settings
from tests.support.agent_settings import FORBIDDEN, HOOK, OBJECTION, SETTINGS, TMUX
from tests.support.agents import BOTH, QUESTION, await_reply, heard, requests, spawn, stand_in, times_heard, use
from tests.support.world import until


def told(world, *words, **options):
    return world.json("tell", "one", *words, **options)[0]


def with_settings(world, agent, *names):
    use(world, agent)
    agent_settings.apply(world, agent, *names)


@pytest.mark.parametrize("agent", BOTH)
def test_no_key_or_display_setting_changes_a_result(world, agent):
    with_settings(world, agent, *SETTINGS[agent], *TMUX, HOOK)
    row = spawn(world, agent, "one", "SLEEP: 60 ;; SAY: never")
    overheard = world.home / "overheard"
    world.tmux("split-window", "-d", "-l", 2, "-t", row["pane"], f"stty raw; exec cat > {overheard}")
    until(lambda: requests(world))
    assert world.row("one")["state"] == "working"
    [ended] = world.json("interrupt", "one", "ESCALATE: touch yes ;; ESCALATE: touch no")
    assert (ended["outcome"], ended["message"]["outcome"]) == ("interrupted", "delivered")
    world.await_state("one", "blocked")
    world.tess("approve", "one")
    until(lambda: "touch no" in world.row("one")["detail"])
    world.tess("deny", "one", "SAY: understood")
    await_reply(world, "one", "understood")

    turns = world.row("one")["turns"]
    refused = told(world, f"this is {FORBIDDEN}", code=1)
    assert refused["outcome"] == "refused" and OBJECTION in refused["reason"]
    assert told(world, "SAY: allowed")["outcome"] == "delivered"
    assert world.row("one")["turns"] == turns + 2 and not heard(world, FORBIDDEN)
    assert {file.name for file in Path(row["dir"]).glob("[yn]*")} == {"yes"}
    assert overheard.read_text() == ""
    assert world.tmux("show-options", "-p", "-t", row["pane"]) == "remain-on-exit on"


@pytest.mark.parametrize("setting", ["other keys", "vim"])
def test_a_no_ends_a_question_of_codex_whether_or_not_the_user_has_unfolded_it(world, setting):
    with_settings(world, "codex", setting)
    pane = spawn(world, "codex", "one")["pane"]
    for verb, unfolded in (("interrupt", False), ("deny", True)):
        world.tess("inject", "one", f"{QUESTION['codex']} ;; SLEEP: 600")
        world.await_state("one", "blocked")
        if unfolded:
            world.tmux("send-keys", "-t", pane, "S-Left")
            world.await_text(pane, "1. SQLite")
        world.tess(verb, "one")
        world.await_state("one", "idle")


@pytest.mark.parametrize("agent", BOTH)
def test_a_spawn_fails_with_the_words_of_a_hook_that_refuses_its_task(world, agent):
    with_settings(world, agent, HOOK)
    assert OBJECTION in world.tess(agent, "one", f"this is {FORBIDDEN}", code=1).stderr
    assert world.json("status") == []


def test_gemini_starts_in_fullscreen_and_is_seen_at_work_in_a_small_pane(world):
    assert world.repo
    with_settings(world, "gemini", "fullscreen", "no title", "verbose")
    pane = spawn(world, "gemini", "one", "--trust")["pane"]
    world.tess("inject", "one", "SLEEP: 600")
    world.tmux("resize-window", "-t", pane, "-x", 40, "-y", 10)
    until(lambda: (look := observe.one(records.get("one"))).box == "" and "esc to cancel" not in look.text)
    assert world.row("one")["state"] == "working"
    assert world.json("interrupt", "one")[0]["outcome"] == "interrupted"
    assert world.row("one")["state"] == "idle"


def test_a_hooks_words_are_read_in_a_small_pane(world):
    with_settings(world, "codex", HOOK)
    world.tmux("resize-window", "-t", spawn(world, "codex", "one")["pane"], "-x", 40, "-y", 10)
    assert OBJECTION in told(world, FORBIDDEN, code=1)["reason"]


def test_a_message_that_a_quick_hook_refuses_is_not_sent_again(world):
    log = world.home / "refusals"
    hook = {"type": "command", "command": f"if grep -q {FORBIDDEN}; then echo no | tee -a {log} >&2; exit 2; fi"}
    world.write(".claude/settings.json", json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}}))
    spawn(world, "claude", "one")
    for _ in range(2):
        assert told(world, FORBIDDEN, code=1)["reason"] == "a hook refused it: no"
    assert log.read_text().split() == ["no", "no"]
    assert "did not arrive" not in world.row("one")["detail"]
    assert "no turn" in world.tess("diff", "one", "--turn", code=1).stderr


def test_a_key_that_does_not_send_is_tried_a_few_times_and_then_the_message_is_refused(world, monkeypatch):
    world.env["TESS_WARM_MINUTES"] = "0"  # or the service runs, and sends it with the right key
    pane = spawn(world, "claude", "one")["pane"]
    monkeypatch.setattr(keys, "bound_to", lambda record, action: ("C-j",))
    monkeypatch.setattr(box, "KEY_SECONDS", 0.5)
    monkeypatch.setattr(delivery, "send_later", lambda record: None)
    receipt = delivery.tell(records.get("one"), "never sent")
    assert receipt.outcome == "refused" and "key" in receipt.reason
    assert "never sent" not in world.screen(pane)

    world.tmux("set-buffer", f"{receipt.token} never sent", ";", "paste-buffer", "-p", "-t", pane)
    world.await_text(pane, "never sent")
    world.tmux("send-keys", "-t", pane, "Enter")  # as if tess's key had only been late
    world.await_text(pane, "tess reported this as not sent")
    assert told(world, "SAY: the next")["outcome"] == "delivered"
    assert times_heard(world, "the next") and not heard(world, "never sent")

    world.write(
        ".claude/keybindings.json", json.dumps({"bindings": [{"context": "Chat", "bindings": {"enter": None}}]})
    )
    assert "no key to submit" in told(world, "hello", code=1)["reason"]


@pytest.mark.parametrize("agent", BOTH)
def test_the_users_keys_stay_out_of_a_message_and_a_small_pane_is_no_obstacle(world, agent, monkeypatch):
    pane = spawn(world, agent, "one")["pane"]
    paste, typed = keys.paste, []

    def with_the_user_typing(record, *pieces):
        if pieces == ("SAY: whole ",) and not typed:
            typed.append(paste(record, "xq"))
        paste(record, *pieces)

    monkeypatch.setattr(keys, "paste", with_the_user_typing)
    assert delivery.tell(records.get("one"), "SAY: whole").outcome != "refused"
    await_reply(world, "one", "whole")
    assert typed and times_heard(world, "SAY: whole") == 1 and "xq" not in heard(world, "SAY: whole")[0]
    world.await_text(pane, "xq")

    world.tmux("split-window", "-d", "-h", "-t", pane, "cat", ";", "resize-window", "-t", pane, "-x", 81, "-y", 10)
    layout, long = world.tmux("display", "-p", "-t", pane, "#{window_layout}"), "in a small pane " * 20 + "SAY: fits"
    assert told(world, long)["outcome"] == "delivered"
    assert times_heard(world, long) == 1
    assert world.tmux("display", "-p", "-t", pane, "#{window_layout}") == layout


@pytest.mark.parametrize(
    ("agent", "key", "sign"), [("claude", "C-o", "detailed transcript"), ("codex", "Left", "esc back")]
)
def test_a_view_that_the_user_left_open_is_closed_and_the_session_gets_the_message(world, agent, key, sign):
    pane = spawn(world, agent, "one", "SAY: first")["pane"]
    await_reply(world, "one", "first")
    world.tmux("send-keys", "-t", pane, *dict.fromkeys(["Left", key]))
    world.await_text(pane, sign)
    assert world.row("one")["state"] == "idle"
    assert told(world, "SAY: second")["outcome"] == "delivered"
    await_reply(world, "one", "second")
    assert "SAY: first" in json.dumps(requests(world)[-1])


def test_a_command_with_a_hint_of_its_arguments_runs(world):
    pane = spawn(world, "claude", "one", "SAY: first", env={"NO_COLOR": "1"})["pane"]
    await_reply(world, "one", "first")
    assert world.json("inject", "one", "--raw", "--", "/compact")[0]["outcome"] == "delivered"
    until(lambda: "ompact" in world.screen(pane) and "<optional" not in world.screen(pane))
    until(lambda: "summary" in json.dumps(requests(world)[-1]["messages"][-1]) or "Not enough" in world.screen(pane))


def test_kill_leaves_a_daemon_that_serves_other_sessions(world):
    serve = world.write("daemon", "while sleep 0.1; do :; done\n")
    start = f"cd {serve.parent}; sh daemon run & echo $! > daemon.pid; sleep 600 & echo $! > own.pid; cd -"
    stand_in(
        world, "claude", f'#!/bin/sh\n[ "$1" = --version ] || {{ {start}; }}\nexec {shutil.which("claude")} "$@"\n'
    )
    spawn(world, "claude", "one")
    daemon, own = (psutil.Process(int((world.home / f"{name}.pid").read_text())) for name in ("daemon", "own"))
    world.tess("kill", "one", "--yes")
    assert daemon.is_running() and not (own.is_running() and own.status() != psutil.STATUS_ZOMBIE)


def test_a_report_is_true_when_the_disk_fills_or_the_clock_jumps(world, monkeypatch):
    spawn(world, "claude", "one")

    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as disk:
        disk.setattr(queue, "move", full)
        assert delivery.tell(records.get("one"), "SAY: in the end").outcome == "queued"
    await_reply(world, "one", "in the end")
    assert times_heard(world, "SAY: in the end") == 1

    hours, now = iter(range(10**6)), time.time
    monkeypatch.setattr(time, "time", lambda: now() + 3600 * next(hours))
    assert delivery.tell(records.get("one"), "SAY: on time").outcome == "delivered"


def test_a_tmux_that_cannot_be_asked_is_no_death(world):
    world.tess("terminal", "one", cwd=world.repo)
    launch = records.get("one").launch
    older = stand_in(world, "tmux", "#!/bin/sh\necho 'server exited unexpectedly' >&2; exit 1\n")
    for command in (["status"], ["reopen", "one"]):
        assert "the version that started it" in world.tess(*command, code=1).stderr
    older.unlink()
    os.rename(launch.socket, f"{launch.socket}.away")
    for command in (["status"], ["reopen", "one"]):
        assert "one is running" in world.tess(*command, code=1).stderr
    os.rename(f"{launch.socket}.away", launch.socket)
    assert (world.row("one")["state"], records.get("one").launch) == ("idle", launch)
    world.tmux("kill-server")
    world.await_state("one", "died")


def test_rename_leaves_the_users_own_tmux_session_alone(world):
    [row] = world.json("terminal", "one", cwd=world.repo)
    world.tess("rename", "one", "two")
    assert world.tmux("display", "-p", "-t", row["pane"], "#S").startswith("two-")
    world.tmux("new-session", "-d", "-s", "mine", ";", "join-pane", "-s", row["pane"], "-t", "mine:")
    world.tess("rename", "two", "three")
    assert world.tmux("list-sessions", "-F", "#S") == "mine"
