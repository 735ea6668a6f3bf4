import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from tess.base import program
from tess.base.errors import TessError
from tess.base.files import locked
from tess.sessions.store import queue, records
from tess.sessions.system import tmux
from tess.sessions.system.git import command
from tests.support.agents import spawn
from tests.support.world import until


@contextmanager
def stopped_tmux(world, monkeypatch):
    server = psutil.Process(int(world.tmux("display", "-p", "#{pid}")))
    with monkeypatch.context() as patch:
        patch.setattr(tmux, "TIMEOUT_SECONDS", 1)
        server.suspend()
        try:
            yield
        finally:
            server.resume()


def gone(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_stopped_tmux_gets_one_sentence_and_types_nothing_when_it_wakes(world, monkeypatch):
    pane, before = world.terminal("cat"), psutil.Process().children()
    with stopped_tmux(world, monkeypatch):
        for call in (
            lambda: tmux.press("", pane, "late"),
            lambda: tmux.paste("", pane, ["late"]),
            lambda: tmux.survey(""),
        ):
            with pytest.raises(TessError, match="tmux did not answer within 1 s"):
                call()
        assert set(psutil.Process().children()) <= set(before)
    tmux.press("", pane, "awake")
    assert "late" not in world.await_text(pane, "awake")


def test_a_hook_gets_the_keyboard_when_tmux_is_stuck(world, monkeypatch):
    world.await_state(spawn(world, "claude", "hello")["name"], "idle")
    [record] = records.open_sessions()
    payload = json.dumps({"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": "ls"}})
    hook = (sys.executable, "-I", "-m", "tess.sessions.hook", record.id, record.launch.mark)
    with stopped_tmux(world, monkeypatch), ThreadPoolExecutor() as pool:
        with pytest.raises(TessError, match="did not answer"), queue.keyboard(record):
            waiting = pool.submit(world.run, *hook, stdin=payload)
            tmux.press(record.launch.socket, record.launch.pane, "Enter")
        waiting.result()
    assert records.fresh(record).reported.event == "asking"


def test_a_stuck_git_is_ended_with_its_hook_and_frees_its_locks(world, monkeypatch):
    world.write(world.repo / ".git/hooks/pre-commit", "#!/bin/sh\ntrap '' TERM; echo $$ >~/pid; exec sleep 99\n", 0o755)
    world.write(world.repo / "README.md", "changed\n")
    monkeypatch.setattr(command, "WORK_SECONDS", 3)
    with locked(world.home / "lock") as lock, pytest.raises(TessError, match=r"git commit .* did not end within 3 s"):
        command.git(world.repo, "commit", "-am", "Change", holding=[lock])
    until(lambda: gone(world.home / "pid"))
    assert not list((world.repo / ".git").glob("*.lock"))
    with locked(world.home / "lock", wait=False) as free:
        assert free


def test_a_git_lookup_has_a_limit_of_its_own(world, monkeypatch):
    world.run("mkfifo", world.home / "stuck")
    monkeypatch.setattr(command, "LOOKUP_SECONDS", 0.2)
    with pytest.raises(TessError, match=r"git config .* did not end"):
        command.git(world.home, "config", "--file", "stuck", "--list")


def test_a_stuck_tool_leaves_no_child(world):
    with pytest.raises(TessError, match="sh did not answer within 1 s"):
        program.call("sh", "-c", "sleep 99 & echo $! >~/pid; wait", seconds=1)
    until(lambda: gone(world.home / "pid"))


def test_a_commit_does_not_wait_for_what_its_hook_left_running(world, monkeypatch):
    world.write(world.repo / ".git/hooks/post-commit", "#!/bin/sh\nsleep 99 & echo $! >~/pid; echo tagging\n", 0o755)
    monkeypatch.setattr(command, "WORK_SECONDS", 30)
    message = "word\n" * 100_000
    done = command.attempt(world.repo, "commit", "--quiet", "--allow-empty", "--file=-", stdin=message)
    assert (done.code, done.err) == (0, "tagging\n") and not gone(world.home / "pid")
    assert command.git(world.repo, "log", "-1", "--format=%B") == message
