"""What another user of the machine can learn from a day's work."""

import os
import stat
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.agents import BOTH, await_reply, spawn, stand_in, use
from tests.support.world import until

SECRET = "hunter2"
OWN = (".config/tess", ".local/state/tess", ".cache/tess")
# Polling would miss a program that ends at once, so each of these writes its arguments down.
RECORDED = ("tmux", "git", "claude", "codex", "notify-send", "ssh")


@pytest.fixture
def no_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def command_lines(world):
    ours = (process for process in psutil.process_iter(["cmdline"]) if world._owns(process))
    return "\n".join(" ".join(process.info["cmdline"] or ()) for process in ours)


def open_to_others(top):
    """What lies behind a shut folder counts too, unless git or an agent wrote it."""
    paths = [top, *top.glob("*"), *top.glob("state/*"), *top.glob("service/*"), *top.glob("sessions/*/*")]
    return [str(path) for path in paths if path.exists() and not path.is_symlink() and path.stat().st_mode & 0o077]


def test_a_days_work_leaves_nothing_that_others_can_read(world, no_umask):
    use(world, *BOTH)
    log = world.write("arguments", "")
    for program in RECORDED:
        real = world.run("sh", "-c", f"command -v {program} || echo true").stdout.strip()
        stand_in(world, program, f'#!/bin/sh\necho "{program} $*" >> {log}\nexec {real} "$@"\n')
    world.write(world.repo / ".env", f"KEY={SECRET}\n")

    world.tess("watch", "status", code=None)
    world.run(sys.executable, "-c", "from tess.base import settings; settings.save('VOICE', 'off')")
    world.tess("todo", "add", f"rotate {SECRET}")
    world.tess("commands", "new", "mine")
    world.tess("mcp", "token", "helper")
    world.tess("watch", "on")
    for agent in BOTH:
        row = spawn(
            world,
            agent,
            f"with-{agent}",
            f"the password is {SECRET} ;; SAY: noted {SECRET}",
            env={"KEY": f"key-{SECRET}"},
        )
        await_reply(world, row["name"], "noted")
    viewer = world.terminal("env", "-u", "TMUX", "tess", "attach", "with-claude")
    world.await_text(viewer, "noted")
    world.tess("tell", "with-claude", "--", f"RUN: touch {SECRET}")
    world.await_text(viewer, f"wants to run touch {SECRET}")
    waiting = world.start("tess", "inject", "with-claude", f"later, use {SECRET}")
    until(lambda: psutil.Process(waiting.pid).cmdline()[:1] == ["tess inject"])
    world.tess("terminal", "shell", f"echo {SECRET}")
    world.tess("inject", "shell", "--raw", f"echo {SECRET}")
    world.tess("resume", "--refresh", "--plain")
    world.tess("done", "with-codex", "--yes")

    assert SECRET not in command_lines(world)
    assert [line for line in log.read_text().splitlines() if SECRET in line] == []
    assert [path for name in OWN for path in open_to_others(world.home / name)] == []
    assert stat.S_IMODE(Path(world.home, "worktrees/with-claude").stat().st_mode) == 0o700
    stored = [file for name in OWN for file in (world.home / name).rglob("*") if file.is_file()]
    assert [file for file in stored if f"key-{SECRET}".encode() in file.read_bytes()] == []


def test_what_an_earlier_tess_left_open_is_shut_by_any_command(world, no_umask):
    for name in OWN:
        world.write(f"{name}/config", "")
    world.tess("version")
    assert [path for name in OWN for path in open_to_others(world.home / name)] == []
