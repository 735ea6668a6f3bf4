"""A command or a hook gives the same result in the service's warm process as in its own."""

import json
import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

from tess.base.program import hook_command
from tess.intents.dialogue.pipeline import embedded_reading
from tess.sessions import hook_events
from tess.sessions.row import Row
from tess.sessions.state import State
from tess.sessions.store import records
from tess.sessions.system import pure_calls, service, warm
from tess.sessions.turns import log as turns
from tess.shell.service import log
from tess.shell.service.warm import PACKAGES, PURE
from tests.support.world import until

COLD = {"TESS_WARM_MINUTES": "0"}
IMPORTS = {"PYTHONPROFILEIMPORTTIME": "1"}
ARGUMENTS = "tell the cache one to skip the migration", [Row("redis-fix", "claude", State.IDLE, task="fix cache")], {}


def is_cold(done):
    return "tess.base.errors" in done.stderr


def served(world, *words, env=None, **options):
    """Run it until the warm process takes it: a busy machine may make it wait too long for that."""

    def attempt():
        done = world.tess(*words, env=IMPORTS | (env or {}), code=None, **options)
        return None if is_cold(done) else done

    done = until(attempt, 90)
    done.stderr = "".join(line for line in done.stderr.splitlines(True) if not line.startswith("import time:"))
    return done


def warm_process(kind=warm.COMMANDS):
    lock = str(service.file(f"{kind}.lock"))
    children = psutil.Process(service.ask({})["pid"]).children()
    return next(child for child in children if lock in [file.path for file in child.open_files()])


def test_output_errors_and_exit_status_are_those_of_a_cold_command(world):
    world.repo  # noqa: B018
    world.tess("new", "one")
    world.tess("todo", "add", "caf\u00e9 \x1b[31m")
    for words in (["status", "--json"], ["todo"], ["wt"], ["path", "one"], ["report", "nobody"], ["status", "--bad"]):
        one, other = served(world, *words), world.tess(*words, env=COLD, code=None)
        assert (one.stdout, one.stderr, one.returncode) == (other.stdout, other.stderr, other.returncode), words


def test_each_caller_gets_its_own_folder_environment_and_the_settings_of_the_moment(world):
    for name in ("one", "two"):
        assert f"/src/{name}" in served(world, "repos", "--json", cwd=world.make_repo(name)).stdout
    for name in ("a", "b"):
        world.write(f"{name}/todos.md", f"- [ ] task {name}\n")
        world.write(".config/tess/config", f"TESS_STATE=$HOME/{name}\n")
        assert f"task {name}" in served(world, "todo").stdout
    assert "task a" in served(world, "todo", env={"TESS_STATE": str(world.home / "a")}).stdout
    assert "task b" in served(world, "todo").stdout
    (other := world.home / "other").mkdir()
    (other / ".local").symlink_to(world.home / ".local")
    assert "task b" not in world.tess("todo", env={"HOME": str(other)}).stdout


def test_what_changes_something_runs_once_in_its_own_process(world):
    served(world, "ask", "is anybody waiting on me")
    for words in (("todo", "add", "water the plants"), ("ask", "remind me to feed the cat")):
        done = world.tess(*words, env=IMPORTS)
        assert is_cold(done) and done.stdout == "".join(dict.fromkeys(done.stdout.splitlines(True)))
    listed = served(world, "todo").stdout
    assert listed.count("water the plants") == listed.count("feed the cat") == 1

    def unreachable(*_):
        raise LookupError("it was read in this process")

    def reading():
        with suppress(LookupError), pure_calls.one_shot():
            return pure_calls.call(unreachable, *ARGUMENTS)

    unreachable.__module__, unreachable.__name__ = PURE[0].split(":")
    assert until(reading) == embedded_reading(*ARGUMENTS)
    assert warm.run(warm.COMMANDS, "builtins:len", ["abc"]) is None
    assert "migration" not in log.file().read_text()


def test_a_command_of_an_agent_is_not_served_and_its_hook_is_judged_alike(world):
    world.use_claude()
    world.tess("claude", "reader", "--readonly")
    world.await_state("reader", "idle")
    record = records.get("reader")
    served(world, "status")
    assert is_cold(world.tess("status", env=IMPORTS | {"TESS_SESSION": record.id}))
    python, *rest = hook_command()
    hook = python, "-X", "importtime", *rest, record.id, record.launch.mark
    for tool, refused in (("Write", True), ("Read", False)):
        call = json.dumps({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": {"file_path": "a"}})
        cold = world.run(*hook, stdin=call, env=COLD)
        assert is_cold(cold) and ("deny" in cold.stdout) == refused
        if sys.platform == "linux":
            runs = (world.run(*hook, stdin=call) for _ in range(200))
            assert next(done for done in runs if not is_cold(done)).stdout == cold.stdout


def test_a_hook_whose_warm_process_dies_in_it_counts_its_turn_once(world):
    world.use_claude()
    world.tess("claude", "fix")
    world.await_state("fix", "idle")
    hook = *hook_command(), (record := records.get("fix")).id, record.launch.mark
    call = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "go on"})
    with socket.socket(socket.AF_UNIX) as listener:  # a warm process that does all of the work, and then goes silent
        until(service.file(warm.HOOKS).exists)
        with service.address(service.file(warm.HOOKS)) as path:
            os.unlink(path)
            listener.bind(path)
        listener.settimeout(60)
        listener.listen()
        client = world.start(*hook, stdin=subprocess.PIPE)
        client.stdin.write(call), client.stdin.close()
        with listener.accept()[0] as line:
            warm.send(line)
            assert hook_events.main(*warm.receive(line)[2]) == 0
    assert client.wait() == 0
    assert (records.fresh(record).reported.turns, turns.count(record)) == (1, 1)


def test_an_upgrade_is_seen_by_the_very_next_command(world):
    copy = world.home / "lib/tess"
    for package in PACKAGES[warm.COMMANDS]:
        shutil.copytree(Path(__file__).parents[3] / package, copy / package)
    world.run(sys.executable, "-m", "venv", "--without-pip", world.home / "venv")
    next((world.home / "venv").glob("lib/*/site-packages")).joinpath("tess.pth").write_text(
        f"{copy.parent}\n{sysconfig.get_path('purelib')}\n"
    )
    script = f"#!{world.home}/venv/bin/python\nfrom tess.shell.cli import program\nraise SystemExit(program())\n"
    world.write("venv/bin/tess", script, 0o755)
    upgraded = {"PATH": f"{world.home}/venv/bin:{world.env['PATH']}"}
    served(world, "status", env=upgraded)
    assert is_cold(world.tess("status", env=IMPORTS)), "another tess runs its own code"
    source = copy / "shell/command.py"
    source.write_text(source.read_text().replace("return result.code", "return 42"))
    world.tess("status", env=upgraded, code=42)
    assert served(world, "status", env=upgraded).returncode == 42


def test_a_warm_process_that_hangs_or_was_killed_holds_up_nobody(world):
    expected = served(world, "status").stdout
    (process := warm_process()).suspend()
    assert world.tess("status").stdout == expected
    process.kill()
    assert world.tess("status").stdout == served(world, "status").stdout == expected


def test_an_interrupted_command_ends_there_too(world):
    world.repo  # noqa: B018
    world.tess("new", "one")
    served(world, "wt")
    process = warm_process()
    world.write("slow/git", f"#!/bin/sh\necho $PPID > {world.home}/parent\nexec sleep 60\n", 0o755)

    def interrupted():
        (parent := world.home / "parent").unlink(missing_ok=True)
        slow = {"PATH": f"{world.home}/slow:{world.env['PATH']}"}
        heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
        command = world.start("tess", "wt", env=slow, stderr=subprocess.PIPE, preexec_fn=heeding)
        ran_in = int(until(lambda: parent.exists() and parent.read_text()))
        command.send_signal(signal.SIGINT)
        return ran_in == process.pid and command

    command = until(interrupted)
    assert (command.wait(30), command.stderr.read()) == (warm.INTERRUPTED, "")
    assert "one" in served(world, "wt").stdout


def test_it_leaves_when_nobody_calls_and_can_be_turned_off(world):
    world.tess("status", env=COLD)
    assert not service.file("wanted").exists()
    world.tess("status", env={"TESS_WARM_MINUTES": "0.01"})
    until(service.file(warm.COMMANDS).exists)
    until(lambda: not service.file(warm.COMMANDS).exists())


def test_only_data_is_unpacked():
    with pytest.raises(pickle.UnpicklingError):
        pure_calls.unpacked(pure_calls.packed(os.getcwd))
