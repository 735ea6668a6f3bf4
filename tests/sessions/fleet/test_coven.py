"""Sessions of the real Coven daemon, which runs real agents."""

import json
import os
import platform
import socket
import sys

import psutil
import pytest

from tess.base.errors import TessError, UsageError
from tess.intents import dispatch
from tess.intents.table import command_line
from tess.intents.table.step import Step
from tess.sessions import store
from tess.sessions.fleet import snapshot
from tess.sessions.fleet.coven import messages, screens
from tess.sessions.launch import in_coven
from tess.sessions.state import State
from tess.sessions.system import coven, replay
from tests.support import agents
from tests.support.user import ScriptedUser
from tests.support.world import TOOLS, until


@pytest.fixture
def daemon(world, monkeypatch):
    if (sys.platform, platform.machine()) == ("linux", "aarch64"):
        pytest.skip("Coven has no build for Linux on Arm")
    world.use_claude(), world.use_codex()
    world.write(".claude/settings.json", json.dumps({"permissions": {"ask": ["Bash(touch *)"]}}))
    world.env["PATH"] = f"{TOOLS}/agents/coven/bin:{world.env['PATH']}"
    process = world.start("coven", "daemon", "serve")
    until(coven.is_there)
    monkeypatch.chdir(world.repo)
    return process


def run(line):
    return dispatch.command(ScriptedUser(), command_line.read(line.split()).step)


def reaches(name, state):
    def there():
        return next((row for row in snapshot.take() if (row.name, row.state) == (name, state)), None)

    return until(there, 60, lambda: f"{snapshot.take()}\n{run(f'pane {name}').data}")


def test_a_session_is_spawned_told_read_attached_and_killed(world, daemon):
    [row] = world.json("claude", "fix", "SAY: cove answer", "--coven")
    assert (row["dir"], row["tag"]) == (str(world.home / "worktrees/fix/app"), "coven")
    until(lambda: "● cove answer" in run("pane fix").data)
    shown = [" ".join(process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"])]
    assert any(in_coven.OPENING in line for line in shown) and not any("SAY: cove answer" in line for line in shown)
    reaches("fix", "idle")

    assert run("tell fix -- RUN: touch made").data[0].outcome == "delivered"
    assert "touch made" in reaches("fix", "blocked").detail
    assert "touch made" in world.tess("status").stdout
    assert [run(f"tell fix -- SAY: {word}").data[0].outcome for word in ("later", "never")] == ["queued"] * 2
    assert run("unsend fix").data["text"] == "SAY: never"
    for refused in ("approve fix", "budget fix 1"):
        with pytest.raises(TessError, match="is a Coven session"):
            run(refused)
    with pytest.raises(TessError, match="tess kill fix before done"):
        run("done fix")
    assert not os.path.exists(f"{row['dir']}/made")

    terminal = world.terminal("tess", "attach", "fix")
    world.await_text(terminal, "Do you want to proceed", 60)
    world.type(terminal, "1")
    until(lambda: os.path.exists(f"{row['dir']}/made"))
    until(lambda: agents.heard(world, "SAY: later"), 90, lambda: f"{snapshot.take()}\n{run('pane fix').data}")
    assert (agents.times_heard(world, "SAY: later"), agents.heard(world, "SAY: never")) == (1, [])

    assert run("kill fix").data == ["fix"]
    world.await_text(terminal, "[exit 0]")
    assert reaches("fix", "died").stopped
    assert run("tell fix -- hello").code == 1
    assert "made" in world.tess("diff", "fix").stdout
    with pytest.raises(TessError, match="is a Coven session"):
        run("reopen fix")
    world.tess("done", "fix", "--yes")
    run("reopen fix")
    assert os.path.exists(f"{row['dir']}/made")


def test_the_projects_own_sessions_show_in_status_and_the_cockpit(world, daemon):
    elsewhere = str(world.make_repo("other"))
    coven.launch("claude", elsewhere, elsewhere, "SAY: hidden", "", "")
    name = "coven-" + coven.launch("codex", str(world.repo), str(world.repo), "SAY: from outside", "", "").id[:8]
    reaches(name, "idle")
    assert [(row["name"], row["agent"], row["task"]) for row in world.json("status")] == [
        (name, "codex", "SAY: from outside")
    ]
    assert "leaves out" in world.tess("kill", "all").stdout
    cockpit = world.terminal("tess", "cockpit")
    world.await_text(cockpit, "• from outside", 60)
    world.tmux("send-keys", "-t", cockpit, "m")
    world.await_text(cockpit, "stop its agent")
    assert run(f"tell {name} -- /quit").data[0].outcome == "delivered"
    assert agents.times_heard(world, "Message: /quit") == 1

    daemon.kill(), daemon.wait()
    assert coven.is_there() and world.tess("status", "--json").stdout.strip() == "[]"


def test_guards_are_refused_and_a_launch_that_fails_leaves_nothing(world, daemon):
    for flag in ("--readonly", "--auto", "--budget 1", "--role review", "--effort high", "--browser"):
        with pytest.raises(UsageError, match="cannot hold a Coven session"):
            run(f"claude fix task --coven {flag}")
    with pytest.raises(UsageError, match="cannot hold"):
        dispatch.run(ScriptedUser(), Step("spawn", {"text": "task", "coven": True, "owner": "client"}))
    with pytest.raises(TessError, match="unsupported harness"):
        run("gemini fix task --coven")
    assert (coven.sessions(), run("ls").data) == ([], [])


@pytest.mark.parametrize("paste", ["kept", "swallowed"])
def test_a_queued_message_outlasts_a_dialog_that_opens_before_its_enter(world, daemon, monkeypatch, paste):
    session = coven.launch("codex", str(world.repo), str(world.repo), "SAY: ready", "", "")
    until(lambda: agents.heard(world, "SAY: ready"), 60)
    monkeypatch.setattr(messages, "RECEIPT_SECONDS", 5)
    look, real_paste = screens.look, messages._paste

    def dialog(_):
        monkeypatch.setattr(screens, "look", look)
        return screens.Look(State.BLOCKED)

    def paste_before_a_dialog(*given):
        if paste == "kept":
            real_paste(*given)
        monkeypatch.setattr(messages, "_paste", real_paste)
        monkeypatch.setattr(screens, "look", dialog)

    monkeypatch.setattr(messages, "_paste", paste_before_a_dialog)
    values = (session.socket, session.id)
    store.db().execute("INSERT INTO coven_messages VALUES (NULL, ?, ?, 'SAY: later', NULL)", values)
    messages.send_queued(session.id)
    until(lambda: agents.heard(world, "SAY: later"))
    assert (agents.heard(world, "SAY: later"), messages.counts()) == (["SAY: later"], {})


def test_a_message_for_a_session_that_coven_has_forgotten_stops_waiting(world, daemon):
    store.db().execute(
        "INSERT INTO coven_messages VALUES (NULL, ?, 'forgotten', 'hello', NULL)", (coven.socket_file(),)
    )
    messages.send_queued("forgotten")
    assert messages.counts() == {}


def test_a_message_goes_on_waiting_while_the_daemon_is_too_busy_to_answer(world):
    file = str(world.home / "coven.sock")
    store.db().execute("INSERT INTO coven_messages VALUES (NULL, ?, 'one', 'hello', NULL)", (file,))
    with socket.socket(socket.AF_UNIX) as busy, socket.socket(socket.AF_UNIX) as ahead:
        busy.bind(file)
        busy.listen(0)
        ahead.connect(file)
        with pytest.raises(TessError, match="too busy"):
            messages.send_queued("one")
    assert messages.counts() == {"one": 1}


def test_without_a_daemon_nothing_more_is_loaded_and_a_silent_one_hides_nothing(world):
    world.tess("terminal", "scratch", cwd=world.repo)
    loaded = world.tess("status", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "fleet.snapshot" in loaded and "fleet.coven" not in loaded and "http" not in loaded
    assert "not running" in world.tess("claude", "fix", "task", "--coven", code=1).stderr
    with socket.socket(socket.AF_UNIX) as silent:
        silent.bind(str(world.home / "coven.sock"))
        silent.listen()
        done = world.tess("status", "--json", env={"COVEN_HOME": str(world.home)})
    assert [row["name"] for row in json.loads(done.stdout)] == ["scratch"] and "no answer" in done.stderr


@pytest.mark.parametrize("start", ["", "\x1b[?1049h"])
def test_output_drawn_in_two_parts_makes_the_same_screen(start):
    lines = "".join(f"\x1b[3{number % 8}mline {number} é\x1b[m\r\n" for number in range(30))
    output = f"{start}{lines}\x1b[3;9r\x1b[9;1H\nnew\x1b]0;title\x07\x1b[2;4Hover"
    whole = replay.draw(output).lines
    assert "over" in whole[1 - replay.HEIGHT]
    for cut in (output.index("\nnew"), output.index("itle"), output.index(";4H")):
        assert replay.draw(replay.draw(output[:cut]).redraw + output[cut:]).lines == whole
