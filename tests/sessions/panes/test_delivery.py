import os
import shutil
import signal
import threading
from pathlib import Path

import psutil
import pytest

from tess.sessions.panes import box, delivery, observe, typist
from tess.sessions.store import records
from tess.sessions.store.queue import unread
from tests.support.agents import BOTH, await_reply, heard, spawn, times_heard
from tests.support.world import until

AWKWARD = [
    "line one\nline two\nline three",
    "- a list\n\n- with a gap\n    and an indent\nfour\nfive\nsix",
    "!touch ran-as-shell",
    "/clear",
    "# a heading",
    "ends in a semicolon;",
    "ends in a backslash \\",
    "look at @README.md",
    """quotes ' " and $HOME `id` #{pane_id} %s é 日本語 🙂""",
    "\n".join(f"n{number}" for number in range(80)),
    "word " * 400 + "and two thousand characters",
]


def outcome(world, *words, **options):
    [receipt] = world.json(*words, **options)
    return receipt["outcome"]


def agent_processes(name):
    root = psutil.Process(records.get(name).launch.pid)
    return root.children(recursive=True) or [root]


@pytest.mark.parametrize("agent", BOTH)
def test_any_text_arrives_once_and_unchanged(world, agent):
    row = spawn(world, agent, "one", "SAY: ready")
    long = "".join(f"line {number} of a long log\n" for number in range(4500)).strip()
    for text in AWKWARD:
        world.await_state("one", "idle")
        assert outcome(world, "tell", "one", "--", text) == "delivered"
    assert outcome(world, "inject", "one", stdin=long + "\n") == "delivered"
    assert outcome(world, "inject", "one", stdin="a\ttab\r\nand \x1b[201~\x1b[31man escape") == "delivered"
    assert times_heard(world, "a\ttab\nand an escape") == 1
    assert [times_heard(world, text) for text in (*AWKWARD, long)] == [1] * (len(AWKWARD) + 1)
    assert not any("pasted_content" in heard(world, text)[0] for text in AWKWARD)
    assert not Path(row["dir"], "ran-as-shell").exists()
    assert world.row("one")["turns"] == len(AWKWARD) + 3


@pytest.mark.parametrize("colour", [{}, {"NO_COLOR": "1"}], ids=["colour", "plain"])
@pytest.mark.parametrize("agent", BOTH)
def test_a_draft_and_copy_mode_are_no_obstacle(world, agent, colour):
    pane = spawn(world, agent, "one", env=colour)["pane"]
    world.tmux("send-keys", "-t", pane, "-l", "half typed")
    world.await_text(pane, "half typed")
    world.tmux("copy-mode", "-t", pane)
    assert outcome(world, "tell", "one", "ESCALATE: touch a ;; SAY: got it") == "delivered"
    world.await_state("one", "blocked")
    world.tess("approve", "one")
    await_reply(world, "one", "got it")
    world.await_text(pane, "half typed")
    assert not heard(world, "half typed")

    world.tmux("resize-window", "-t", pane, "-x", 60, "-y", 20)
    tall = "\n".join(f"row {number}" for number in range(40))
    assert outcome(world, "tell", "one", tall) == "delivered"
    assert times_heard(world, tall) == 1
    assert not heard(world, "half typed")


def test_a_draft_comes_back_when_the_message_is_sent_only_at_a_second_try(world, monkeypatch):
    pane = spawn(world, "codex", "one", "SAY: ready")["pane"]
    await_reply(world, "one", "ready")
    world.tmux("send-keys", "-t", pane, "-l", "half typed")
    world.await_text(pane, "half typed")
    send = typist._send
    monkeypatch.setattr(typist, "_send", lambda *_: monkeypatch.setattr(typist, "_send", send))
    assert delivery.tell(records.get("one"), "SAY: got it").outcome == "delivered"
    world.await_text(pane, "half typed", 10)
    assert not heard(world, "half typed")


@pytest.mark.parametrize("agent", ["codex", "kimi"])
def test_a_second_draft_does_not_overwrite_one_that_is_still_aside(world, agent):
    row = spawn(world, agent, "one", "SAY: ready", cwd=world.repo, code=None)
    pane = row["pane"]
    if row["dialog_kind"] == "trust":
        world.tess("approve", "one", "--trust")
    await_reply(world, "one", "ready")
    record = records.get("one")
    world.tmux("send-keys", "-t", pane, "-l", "first words")
    world.await_text(pane, "first words")
    assert box.clear(observe.one(record)) == ""
    world.tmux("send-keys", "-t", pane, "-l", "second words")
    world.await_text(pane, "second words")
    assert delivery.tell(record, "SAY: got it").outcome == "delivered"
    world.await_text(pane, "second words first words", 10)
    assert not heard(world, "words")


def test_a_draft_that_comes_back_is_not_taken_for_a_queued_message(world):
    pane = spawn(world, "claude", "one", "SLEEP: 60 ;; SAY: slow")["pane"]
    world.tmux("send-keys", "-t", pane, "-l", "half typed")
    world.await_text(pane, "half typed")
    messages = ("日本語だけ", "this also ends in half typed", "\n".join(["長い行"] * 60))
    assert [outcome(world, "inject", "one", "--force", text) for text in messages] == ["queued"] * 3
    until(lambda: {message.stage for message in unread(records.get("one"))} == {"taken"})
    world.tmux("send-keys", "-t", pane, "Escape")
    assert [times_heard(world, text) for text in messages] == [1] * 3
    until(lambda: not world.row("one")["queued"])
    assert times_heard(world, "half typed") == 1


def test_a_draft_that_cannot_be_put_aside_makes_the_message_wait(world):
    pane = spawn(world, "codex", "one")["pane"]
    world.tmux("set-buffer", "draft one\ndraft two", ";", "paste-buffer", "-p", "-t", pane)
    world.await_text(pane, "draft two")
    assert "draft" in world.json("tell", "one", "after the draft")[0]["reason"]
    world.tmux("send-keys", "-t", pane, "Enter")
    assert times_heard(world, "after the draft") == 1
    assert heard(world, "draft one") == ["draft one\ndraft two"]


@pytest.mark.parametrize("agent", BOTH)
def test_messages_to_a_busy_or_blocked_agent_are_queued_and_arrive_in_order(world, agent):
    pane = spawn(world, agent, "one", "SLEEP: 60 ;; SAY: through")["pane"]
    assert [outcome(world, "tell", "one", f"SAY: busy {number}") for number in (1, 2)] == ["queued"] * 2
    assert world.row("one")["queued"] == 2
    assert outcome(world, "inject", "one", "too late", "--timeout", "0.2", code=1) == "refused"
    world.tmux("send-keys", "-t", pane, "Escape")
    assert (times_heard(world, "busy 2"), times_heard(world, "busy 1")) == (1, 1)
    until(lambda: world.row("one")["queued"] == 0)

    row = spawn(world, agent, "two", "ESCALATE: touch approved")
    dialog = world.await_state("two", "blocked")["dialog"]
    assert [outcome(world, "tell", "two", text) for text in ("y", "1", "yes, go on")] == ["queued"] * 3
    assert outcome(world, "inject", "two", "y", "--force", "--timeout", "0.5", code=1) == "refused"
    assert world.row("two")["dialog"] == dialog
    world.tess("deny", "two")
    assert times_heard(world, "yes, go on") == 1
    until(lambda: world.row("two")["queued"] == 0)
    assert "".join(heard(world, "[tess:")).count("[tess:") == 4  # with the task
    assert not Path(row["dir"], "approved").exists()
    assert not heard(world, "too late")


def test_what_was_queued_when_an_agent_died_arrives_when_it_is_reopened(world):
    spawn(world, "claude", "one", "SLEEP: 60 ;; SAY: through")
    assert outcome(world, "tell", "one", "SAY: survived") == "queued"
    os.kill(records.get("one").launch.pid, signal.SIGKILL)
    world.await_state("one", "died")
    assert "tess reopen one" in world.tess("tell", "one", "hello", code=1).stdout
    world.tess("reopen", "one")
    await_reply(world, "one", "survived")
    assert times_heard(world, "SAY: survived") == 1


@pytest.mark.parametrize("agent", BOTH)
def test_an_agent_that_drops_input_gets_the_message_whole_or_it_is_refused(world, agent, monkeypatch):
    pane = spawn(world, agent, "one", "SAY: ready")["pane"]
    await_reply(world, "one", "ready")
    drop, resume = (("select-pane", flag, "-t", pane) for flag in ("-d", "-e"))
    world.tmux(*drop)
    threading.Timer(3, world.tmux, resume).start()
    assert outcome(world, "tell", "one", "SAY: after the gap") == "delivered"
    await_reply(world, "one", "after the gap")
    assert times_heard(world, "SAY: after the gap") == 1

    world.tmux(*drop)
    monkeypatch.setattr(typist, "PROBES", 1)
    assert delivery.tell(records.get("one"), "never").outcome == "refused"
    assert "did not arrive" in world.row("one")["detail"]


def test_a_frozen_agent_gets_the_message_once(world):
    # tmux wakes a pane's own process at once, so the agent runs one below it.
    world.write("bin/codex", f'#!/bin/sh\n{shutil.which("codex")} "$@"\nexit\n', 0o755)
    world.env["PATH"] = f"{world.home}/bin:{world.env['PATH']}"
    spawn(world, "codex", "one")
    native = next(process for process in agent_processes("one") if "/vendor/" in process.exe())
    native.suspend()
    until(lambda: native.status() == psutil.STATUS_STOPPED)
    (thaw := threading.Timer(3, native.resume)).start()
    assert outcome(world, "tell", "one", "SAY: thawed") == "delivered"
    assert not thaw.is_alive()
    await_reply(world, "one", "thawed")
    assert times_heard(world, "SAY: thawed") == 1


def test_tell_all_reaches_every_agent_and_never_a_terminal(world):
    for agent in BOTH:
        spawn(world, agent, f"by-{agent}")
    [shell] = world.json("terminal", "plain")
    assert {(r["session"], r["outcome"]) for r in world.json("tell", "all", "touch ran")} == {
        (f"by-{agent}", "delivered") for agent in BOTH
    }
    assert outcome(world, "tell", "plain", "touch ran", code=1) == "refused"
    world.tess("inject", "plain", "--raw", "touch raw")
    until(Path(shell["dir"], "raw").exists)
    assert not Path(shell["dir"], "ran").exists()

    tellers = [world.start("tess", "tell", "by-claude", f"at once {number}.") for number in range(5)]
    assert [teller.wait() for teller in tellers] == [0] * 5
    assert [times_heard(world, f"at once {number}.") for number in range(5)] == [1] * 5


def test_a_missing_or_huge_message_is_refused_in_a_sentence(world):
    world.tess("terminal", "one", cwd=world.repo)
    assert "there is no message" in world.tess("tell", "one", code=2).stderr
    assert "over 500,000 characters" in world.tess("tell", "one", stdin="x" * 500_001, code=1).stderr
    assert "did you mean one?" in world.tess("tell", "onee", "hello", code=1).stderr
