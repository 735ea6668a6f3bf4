"""Ending a session's processes where, as on macOS, their environment cannot be read."""

import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tess.base.errors import TessError
from tess.sessions.launch import stop
from tess.sessions.panes import observe
from tess.sessions.rights import callers
from tess.sessions.store import records
from tess.sessions.system import process_details, processes
from tests.support.world import until

LEAVE = """\
import subprocess, sys
subprocess.Popen(["sleep", sys.argv[1]], start_new_session=True, stdin=subprocess.DEVNULL)
"""


@pytest.fixture(params=["empty", "SystemError"])
def hidden(request, monkeypatch):
    def look(process, real, nothing):
        if process.name().lower().startswith("python"):
            return real(process)
        if request.param == "SystemError":
            raise SystemError("returned a result with an exception set")
        return nothing

    environ, cmdline = psutil.Process.environ, psutil.Process.cmdline
    with monkeypatch.context() as patch:
        patch.setattr(psutil.Process, "name", lambda process: process._proc.name())
        patch.setattr(psutil.Process, "environ", lambda process: look(process, environ, {}))
        patch.setattr(psutil.Process, "cmdline", lambda process: look(process, cmdline, []))
        patch.setattr(processes, "HIDES_MARKS", True)
        yield


def sleepers(world):
    return {file.stem: psutil.Process(int(file.read_text())) for file in world.home.glob("*.pid") if file.read_text()}


def lives(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def test_a_session_ends_with_its_strays_and_the_users_own_processes_stay(world, hidden):
    world.tess("new", "job", cwd=world.repo)
    folder = world.tess("path", "job").stdout.strip()
    world.tess("terminal", "job", cwd=folder)
    records.update(records.get("job"), feature="job", dir=folder)
    sleep = world.write("sleep", '#!/bin/sh\ntrap "" HUP; echo $$ >~/$1.pid; exec sleep 600\n', 0o755)
    leave = [sys.executable, world.write("leave.py", LEAVE.replace('"sleep"', repr(str(sleep))))]
    lines = f"cd {folder}; {leave[0]} {leave[1]} detached; (cd /; {sleep} orphan &); {sleep} child &"
    world.tess("inject", "job", "--raw", "--", lines)
    world.start(sleep, "users", cwd=folder)
    subprocess.run([*leave, "elsewhere"], cwd=world.repo, check=True)
    until(lambda: len(sleepers(world)) == 5)
    started = sleepers(world)

    assert processes.naming("claude", "some-conversation") is None
    stop.stop([records.get("job")])
    left = {name for name, process in started.items() if lives(process)}
    started["elsewhere"].kill()
    assert left == {"users", "elsewhere"}


def test_a_session_is_still_known_by_its_first_process(world, hidden):
    world.tess("terminal", "job", cwd=world.repo)
    record = records.update(records.get("job"), owner="a-client")
    until(lambda: not processes.launch_of(record.launch.pid))
    assert callers.agent_behind(record.launch.pid, {}) == "the session job"
    assert not processes.is_launch(record.launch.pid, record.launch.mark, record.launch.launched - 600)

    socket = world.home / record.launch.socket
    socket.rename(away := socket.with_name("away"))
    with pytest.raises(TessError, match="running, but tmux cannot reach"):
        observe.panes_of([record])
    away.rename(socket)


@pytest.mark.parametrize(
    "arguments", [b"node\0cli.js\0A=argument\0", b"claude" + bytes(17), b"node\0\0A=argument\0", b"x" * 20 + bytes(3)]
)
def test_the_environment_is_found_behind_any_title(arguments):
    head = (3).to_bytes(4, sys.byteorder) + b"/usr/local/bin/node" + bytes(5) + arguments
    assert process_details.parse_start_block(head + b"B=1=2\0C=\0\0\0ptr_munge=\0") == {"B": "1=2", "C": ""}
    assert process_details.parse_start_block(head) == process_details.parse_start_block(b"") == {}


def test_a_process_that_has_set_its_title_keeps_its_mark(world):
    script = "process.title = 'agent'; console.log('set'); setInterval(() => {}, 1000)"
    node = world.start("node", "-e", script, env={"TESS_LAUNCH": "mark"}, stdout=subprocess.PIPE)
    node.stdout.readline()
    assert processes.launch_of(node.pid) == "mark"
