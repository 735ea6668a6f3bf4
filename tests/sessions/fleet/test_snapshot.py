import os
import signal
import sys
from pathlib import Path

import psutil
import pytest

from tess.base.errors import TessError
from tess.sessions.fleet import attach, events, snapshot
from tess.sessions.store import records
from tess.sessions.system import tmux
from tests.support.agents import BOTH, await_reply, gate, spawn, stand_in
from tests.support.user import ScriptedUser
from tests.support.world import until

ODD_TMUX_CONF = """
set -g base-index 5
set -g pane-base-index 3
set -g destroy-unattached on
set -g default-command false
set -g remain-on-exit off
set -g mode-keys vi
set -g history-limit 10
set -g prefix Enter
set -s buffer-limit 1
"""


def terminals(world, *names):
    return [world.json("terminal", name, cwd=world.repo)[0] for name in names]


def next_event(feed):
    [event] = until(feed.poll)
    return event


@pytest.mark.parametrize("agent", BOTH)
def test_every_transition_shows_and_is_news_once(world, agent):
    feed, (wait, open_gate) = events.Feed(), gate(world)
    assert feed.poll() == []
    pane = spawn(world, agent, "one", f"ESCALATE: touch a; {wait[5:]} ;; SAY: \x1b[31mover")["pane"]
    assert next_event(feed).sentence.startswith("one is blocked: it wants to run touch a")
    evidence = world.json("status", "one", "--explain")[0]["evidence"]
    assert evidence["screen"].startswith("approval") and evidence["agent"].startswith("its ")

    until(lambda: world.tmux("send-keys", "-t", pane, "Enter") or snapshot.row("one").state == "working")
    assert feed.poll() == []
    open_gate.touch()
    assert next_event(feed).kind == "finished"
    assert world.tess("report", "one").stdout.strip().endswith("over")
    assert "\x1b" not in world.tess("digest").stdout

    world.tess("tell", "one", "SLEEP: 60 ;; SAY: slow")
    world.await_state("one", "working")
    world.tmux("send-keys", "-t", pane, "Escape")
    until(lambda: feed.poll() == [] and feed.rows[0].ended == "interrupted")

    world.tmux("send-keys", "-t", pane, "C-u")
    world.tess("tell", "one", "ERROR: 400")
    until(lambda: "scripted failure" in (row := snapshot.row("one")).detail and row.state == "idle")
    assert next_event(feed).kind == "stopped"

    world.tess("tell", "one", "ERROR: 500")
    until(lambda: (row := snapshot.row("one")).detail.startswith("API error") and row.state == "working")
    os.kill(records.get("one").launch.pid, signal.SIGKILL)
    assert next_event(feed).kind == "died"
    assert feed.poll() == []


def test_report_gives_the_last_messages_whole(world):
    long = "word " * 3000 + "end"
    spawn(world, "claude", "one", "SAY: first")
    await_reply(world, "one", "first")
    world.tess("tell", "one", f"SAY: {long}")
    await_reply(world, "one", "end")
    world.tess("kill", "one")
    assert world.json("report", "one", "--n", "5")["messages"] == ["first", long]


def test_states_are_the_same_in_a_bare_environment_and_under_odd_tmux_settings(world):
    world.write(".tmux.conf", ODD_TMUX_CONF)
    spawn(world, "codex", "asks", "ESCALATE: touch é", env={"LC_ALL": "C"})
    spawn(world, "claude", "rests", "SAY: é", env={"LC_ALL": "C"})
    world.await_state("asks", "blocked")
    await_reply(world, "rests", "é")
    bare = ("env", "-i", f"HOME={world.home}", f"PATH={world.env['PATH']}")
    for extra in ((), ("LC_ALL=C",)):
        shown = world.run(*bare, *extra, "tess", "status").stdout
        assert "blocked  asks" in shown and "wants to run touch é" in shown and "idle     rests" in shown
    world.run(*bare, "LC_ALL=C", "tess", "tell", "rests", "SAY: ü")
    await_reply(world, "rests", "ü")
    assert world.tmux("show", "-g", "destroy-unattached") == "destroy-unattached on"


def test_a_failed_query_is_never_no_sessions(world, monkeypatch):
    terminals(world, "one")
    assert (
        "tmux is not installed" in world.tess("status", env={"PATH": str(Path(sys.executable).parent)}, code=1).stderr
    )
    stand_in(world, "tmux", "#!/bin/sh\necho 'protocol version mismatch' >&2; exit 1\n")
    assert "protocol version mismatch" in world.tess("status", code=1).stderr
    stand_in(world, "tmux", "#!/bin/sh\nexec sleep 60\n")
    monkeypatch.setenv("PATH", world.env["PATH"])
    monkeypatch.setattr(tmux, "TIMEOUT_SECONDS", 0.2)
    with pytest.raises(TessError, match="did not answer"):
        snapshot.take()


def test_status_asks_tmux_once_and_git_never(world):
    terminals(world, "one", "two", "three")
    world.tess("status")
    for program in ("tmux", "git"):
        stand_in(world, program, f'#!/bin/sh\necho {program} >> ~/calls; exec /usr/bin/{program} "$@"\n')
    world.run(sys.executable, "-c", "from tess.sessions.fleet import snapshot; assert len(snapshot.take()) == 3")
    assert (world.home / "calls").read_text() == "tmux\n"


def test_a_row_shows_its_changes_and_who_else_touches_them(world):
    for row in terminals(world, "one", "two"):
        Path(row["dir"], "README.md").write_text("changed\n")
    until(lambda: world.row("one")["overlaps"] == ["two"])
    assert "1 file +1 −1 · same files as two" in world.tess("status", "one").stdout


def test_names_that_are_alike_never_stand_for_each_other(world):
    rows = terminals(world, "fix", "fix-two", "v1.2", "v1_2")
    assert len({row["pane"] for row in rows}) == 4
    world.tess("inject", "v1.2", "--raw", "echo dotted-$((1+1))")
    world.await_text(rows[2]["pane"], "dotted-2")
    assert "dotted" in snapshot.read_pane("v1.2") and "dotted" not in snapshot.read_pane("v1_2")
    assert len(snapshot.read_pane("v1.2", limit=10).encode()) <= 10
    before = world.screen(rows[1]["pane"])
    world.tmux("kill-pane", "-t", rows[0]["pane"])
    assert world.row("fix")["state"] == "died"
    world.tess("done", "fix", "--yes")
    world.tess("kill", "v1_2")
    assert {row["name"]: row["state"] for row in world.json("status")} == {
        "fix-two": "idle",
        "v1.2": "idle",
        "v1_2": "died",
    }
    assert world.screen(rows[1]["pane"]) == before


def test_a_pane_id_that_a_new_server_uses_again_is_not_the_sessions(world):
    [row] = terminals(world, "one")
    server = psutil.Process(int(world.tmux("display", "-p", "#{pid}")))
    world.tmux("kill-server")
    until(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)
    assert world.row("one")["state"] == "died"
    assert world.terminal("cat") == row["pane"]
    assert (world.row("one")["state"], world.row("one")["pane"]) == ("died", "")
    world.tess("inject", "one", "--raw", "hello", code=1)
    world.tess("kill", "one")
    assert world.screen(row["pane"]).strip() == ""


def test_a_paste_into_a_pane_that_has_just_died_harms_no_other(world):
    one, _ = terminals(world, "one", "two")
    world.type(one["pane"], "exit 3")
    world.await_state("one", "died")
    tmux.paste(records.get("one").launch.socket, one["pane"], ["too late"])
    assert world.row("two")["state"] == "idle"
    assert world.tmux("list-buffers") == ""


def test_stopping_ends_all_that_a_session_started_and_nothing_else(world):
    stubborn = (
        "trap '' HUP TERM; setsid sh -c 'sleep 300 & echo $! > orphan' ; env -i sleep 300 & echo $! > child; wait"
    )
    rows = [world.json("terminal", name, stubborn, cwd=world.repo)[0] for name in ("one", "two")]
    files = [[Path(row["dir"], name) for name in ("orphan", "child")] for row in rows]
    until(lambda: all(file.exists() and file.read_text() for pair in files for file in pair))
    doomed, spared = ([psutil.Process(int(file.read_text())) for file in pair] for pair in files)
    feed = events.Feed()
    feed.poll()
    world.tess("kill", "one")
    assert not [process for process in doomed if process.is_running() and process.status() != psutil.STATUS_ZOMBIE]
    assert all(process.status() == psutil.STATUS_SLEEPING for process in spared)
    assert Path(rows[0]["dir"]).is_dir() and world.row("one")["detail"] == "stopped"
    assert feed.poll() == []
    assert world.json("terminal", "one")[0]["dir"] == rows[0]["dir"]


def test_a_renamed_session_answers_to_its_new_name_and_its_feature(world):
    one, _ = terminals(world, "one", "two")
    assert "already" in world.tess("rename", "one", "two", code=1).stderr
    world.tess("rename", "one", "first")
    assert snapshot.row("first").pane == snapshot.row("one").pane == one["pane"]


def test_attach_hands_over_the_terminal_or_switches_the_client(world):
    one, two = terminals(world, "one", "two")
    assert one["pane"] in world.tess("attach", "one", code=1).stderr
    user = ScriptedUser()
    attach.attach(user, snapshot.row("one"))
    world.terminal("env", "-u", "TMUX", *user.handed[0])
    until(lambda: world.tmux("list-clients", "-F", "#{pane_id}") == one["pane"])
    world.type(one["pane"], "tess attach two")
    until(lambda: world.tmux("list-clients", "-F", "#{pane_id}") == two["pane"])
