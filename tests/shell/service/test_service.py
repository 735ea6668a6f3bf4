import json
import os
import random
import shutil
import socket
import stat
from contextlib import suppress

import psutil
import pytest

from tess.base import files, paths
from tess.base.errors import TessError
from tess.sessions.fleet import inbox, watch
from tess.sessions.fleet.events import Event
from tess.sessions.panes import delivery
from tess.sessions.reserved import LAUNCH_VARIABLE
from tess.sessions.row import Row
from tess.sessions.state import State
from tess.sessions.store import queue, records
from tess.sessions.system import service
from tess.sessions.worktrees import changes
from tess.shell.service import child, log, server, succession
from tests.support import agents
from tests.support.world import until


def notifier(world, folder="bin"):
    """A notify-send that records where it lies, a variable and its text."""
    script = f'#!/bin/sh\necho "{folder}|$WHOSE|$4" >>~/shown\n'
    return {"PATH": f"{world.write(f'{folder}/notify-send', script, 0o755).parent}:{world.env['PATH']}"}


def shown(world):
    file = world.home / "shown"
    return file.read_text().splitlines() if file.exists() else []


def crashed(world, name):
    [row] = world.json("terminal", name, cwd=world.repo)
    world.tmux("kill-pane", "-t", row["pane"])


def pid():
    return until(lambda: service.ask({}))["pid"]


def kill():
    os.kill(pid(), 9)
    until(lambda: not service.running())


def test_it_leaves_when_it_has_nothing_to_do(world, monkeypatch):
    monkeypatch.setattr(server, "LINGER_SECONDS", 0)
    paths.private(service.file(""))
    server.Server().serve({"env": None})
    assert "nothing to do" in log.file().read_text()
    world.tess("todo", "add", "water the plants")
    assert not service.file("wanted").exists() and not service.file("socket").exists()


def test_a_long_home_gets_a_private_folder_and_socket_and_doctor_shows_errors(world, monkeypatch):
    home = world.home / ("long" * 30)
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    world.env["HOME"] = str(home)
    world.tess("watch", "off")
    assert stat.S_IMODE(paths.state_dir().stat().st_mode) == 0o700
    paths.state_dir().chmod(0o755)
    try:
        process = world.json("watch", "on")["pid"]
        assert [os.stat(path).st_mode & 0o077 for path in (paths.state_dir(), log.file())] == [0] * 2
        assert service.file("socket").is_socket(), "it lies where no sandbox can see it"
        log.error("index", "it ended with status 1")
        [found] = [row for row in world.json("doctor", code=None) if row["name"] == "service"]
        assert found["state"] == "warning"
        assert all(part in found["detail"] for part in (str(process), str(log.file()), "index: it ended"))
    finally:
        kill()


def test_another_users_end_of_a_socket_is_refused(monkeypatch):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        assert service.peer(ours) == os.getpid()
        monkeypatch.setattr(os, "getuid", lambda: -1)
        with pytest.raises(PermissionError):
            service.peer(ours)


def test_the_log_is_bounded_and_holds_nothing_that_an_error_quotes():
    for _ in range(300):
        log.write("x" * 1000)
    for error in (TessError("gh failed: token s3cret"), TessError('no session "s3cret"'), KeyError("s3cret")):
        log.error("job", error)
    assert log.file().stat().st_size <= log.MAX_BYTES and "s3cret" not in log.file().read_text()
    assert [line.split(": ")[1] for line in log.recent_errors(60)] == ["gh failed ()", "no session  ()", "KeyError ()"]


def test_it_gives_way_to_a_later_tess_and_serves_an_earlier_one(world, monkeypatch):
    first, now = world.json("watch", "on", env=notifier(world) | {"WHOSE": "first"})["pid"], service.installed()
    monkeypatch.setattr(service, "installed", lambda: now - 1)
    assert service.ask({"job": "", "key": "", "env": {}})["pid"] == first
    monkeypatch.setattr(service, "installed", lambda: now + 1)
    assert service.ask({"job": "", "key": "", "env": {"CLAUDECODE": "1"}})["pid"] == first, "but not to an agent's"
    assert service.wake()
    monkeypatch.setattr(service, "installed", lambda: now)
    until(lambda: pid() != first)
    until(lambda: not psutil.pid_exists(first) or psutil.Process(first).status() == psutil.STATUS_ZOMBIE)
    crashed(world, "one")
    assert until(lambda: shown(world)) == ["bin|first|one died"], "with the environment it was given"


def test_once_reinstalled_it_hands_its_jobs_to_a_new_one_with_their_environments(world, monkeypatch):
    world.write(paths.state_dir() / "watcher/on", '{"phone": false}')
    monkeypatch.setattr(service, "installed", lambda: 1)
    old = server.Server()
    monkeypatch.setattr(service, "installed", lambda: 2)
    with files.locked(service.file("lock")):
        held = old.serve({"job": "watch", "key": "", "env": world.env | notifier(world) | {"WHOSE": "user"}})
    succession.hand_over(held)
    until(lambda: service.ask({}) and not service.file("lacking").exists())
    crashed(world, "one")
    assert until(lambda: shown(world)) == ["bin|user|one died"]


def test_a_command_that_cannot_start_it_does_the_job_itself(world):
    world.write(service.file(""), "a file where its folder belongs")
    world.write(world.repo / "README.md", "changed\n")
    changes.refresh_later([world.repo])
    assert changes.stored()[str(world.repo)].files == 1


def test_without_a_service_a_queued_message_is_delivered_by_the_command(world):
    world.write(service.file(""), "a file where its folder belongs")
    agents.spawn(world, "claude", "one", "SAY: ready")
    agents.await_reply(world, "one", "ready")
    queue.add(records.get("one"), "SAY: later")
    delivery.send_later()
    assert not queue.unread_counts() and agents.times_heard(world, "SAY: later") == 1


def test_only_folders_that_a_command_listed_are_measured(world, monkeypatch):
    monkeypatch.setattr(os, "nice", lambda _: 0)
    changes.refresh_all(str(world.repo))
    assert not changes.stored()


def test_an_agents_hook_brings_back_a_killed_service_which_finds_the_users_tmux(world):
    notifier(world, ".local/bin")
    own = world.home / "own/tmux"
    own.parent.mkdir()
    shutil.copy(shutil.which("tmux"), own)
    world.env["PATH"] = f"{own.parent}:{world.env['PATH']}"
    service.wake()
    pid()  # so that no command starts a second one, which could take over
    wait, gate = agents.gate(world)
    agents.spawn(world, "claude", "one", "--auto", f"{wait} ;; SAY: ready")
    assert child.plain_path().startswith(f"{own.parent}:")
    world.tess("watch", "on")
    kill()
    gate.touch()
    assert until(lambda: shown(world))[0].startswith(".local/bin||one finished")


def test_a_service_that_hangs_is_replaced(world, monkeypatch):
    hung = psutil.Process(world.json("watch", "on")["pid"])
    hung.suspend()
    monkeypatch.setattr(succession, "TAKE_OVER_SECONDS", 2)
    served = []
    monkeypatch.setattr(succession.Server, "serve", lambda _, first: served.append(first["job"]) or [])
    succession.begin({"job": "messages", "key": "", "parent": os.getpid()})
    assert served == ["messages"] and "is replaced" in log.file().read_text()


def test_a_notification_outlasts_its_senders_death_and_is_sent_once(world):
    script = '#!/bin/sh\n[ -e ~/cut ] || { touch ~/cut; kill -9 $PPID; exit; }\nkill $PPID; echo "$4" >>~/shown\n'
    world.env["PATH"] = f"{world.write('bin/notify-send', script, 0o755).parent}:{world.env['PATH']}"
    crashed(world, "one")
    world.tess("watch", "on")
    until(lambda: shown(world) and not inbox.waiting(watch.JOB))
    assert shown(world) == ["one died"]


def test_news_for_the_phone_waits_for_an_environment_that_names_it(monkeypatch):
    row = Row("a", "aider", State.DIED, id="1")
    inbox.post(watch.JOB, ["phone"], [row], [Event("died", row)])
    for mark, left in ((service.plain_environment()[LAUNCH_VARIABLE], ["phone"]), ("", [])):
        monkeypatch.setenv(LAUNCH_VARIABLE, mark)
        with pytest.raises(TessError, match="NOTIFY_CONTACT"):
            watch.send("phone")
        assert inbox.waiting(watch.JOB) == left


def test_a_service_that_an_agent_starts_has_nothing_of_the_agents(world):
    notifier(world, ".local/bin")
    [row] = world.json("terminal", "shell", cwd=world.repo)
    crashed(world, "one")
    launch = psutil.Process(int(world.tmux("display", "-pt", row["pane"], "#{pane_pid}"))).environ()[LAUNCH_VARIABLE]
    theirs = notifier(world, "theirs") | {"CLAUDECODE": "1", "WHOSE": "agent", LAUNCH_VARIABLE: launch}
    process = psutil.Process(world.json("watch", "on", env=theirs)["pid"])
    assert (process.cwd(), process.environ().get("WHOSE")) == ("/", None)
    assert until(lambda: shown(world)) == [".local/bin||one died"]

    world.tess("watch", "on", env=theirs)  # this time over the socket
    world.tess("kill", "shell", "--yes", env={"CLAUDECODE": "1"})
    assert pid() == process.pid
    until(service.file("lacking").exists)
    world.tess("todo", env=notifier(world, "mine") | {"WHOSE": "user-s3cret"})
    until(lambda: not service.file("lacking").exists())
    world.tess("watch", "on", env=theirs)
    crashed(world, "two")
    assert until(lambda: shown(world)[1:]) == ["mine|user-s3cret|two died"]
    assert not [file for file in paths.state_dir().rglob("*") if file.is_file() and b"s3cret" in file.read_bytes()]


def test_a_watcher_of_the_first_release_is_not_doubled(world):
    world.env |= notifier(world)
    crashed(world, "old")
    told = {world.row("old")["id"]: "died 0"}
    with files.locked(paths.state_dir() / "watcher/lock"):
        for name, values in (("orders", {"phone": False}), ("health", {"pid": 7}), ("told", told)):
            world.write(paths.state_dir() / "watcher" / name, json.dumps(values))
        assert world.json("watch", "on")["pid"] == 7
    crashed(world, "late")
    assert until(lambda: shown(world)) == ["bin||late died"]
    world.tess("watch", "off")
    assert len(shown(world)) == 1


def test_killed_again_and_again_it_loses_and_repeats_nothing(world):
    world.env |= notifier(world)
    chance, (wait, gate) = random.Random(13), agents.gate(world)
    agents.spawn(world, "claude", "busy", f"RUN: touch made ;; {wait}")
    world.await_state("busy", "blocked")
    world.tess("watch", "on")
    for number in range(4):
        assert world.json("tell", "busy", "--", f"SAY: note-{number}")[0]["outcome"] == "queued"
    gate.touch()
    for number in range(8):
        crashed(world, f"t{number}")
        if world.row("busy")["state"] == "blocked":
            world.tess("approve", "busy", code=None)
        with suppress(psutil.TimeoutExpired):
            psutil.Process(pid()).wait(chance.uniform(0, 1))
        kill()

    def settled():
        if world.row("busy")["state"] == "blocked":
            world.tess("approve", "busy", code=None)
        return not queue.unread_counts() and all(f"t{number}" in str(shown(world)) for number in range(8))

    until(settled, 90, lambda: (shown(world), log.file().read_text()))
    world.await_state("busy", "idle")
    world.tess("watch", "off")
    assert [str(shown(world)).count(f"t{number}") for number in range(8)] == [1] * 8
    assert [agents.times_heard(world, f"SAY: note-{number}") for number in range(4)] == [1] * 4
