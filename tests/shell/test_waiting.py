import shutil

import pytest

from tess.sessions.store import journal
from tess.sessions.worktrees import locking
from tess.sessions.worktrees.kept_work import archive_index, schedule
from tests.support.features import new


@pytest.fixture
def gate(world):
    """`git status` waits until this file exists."""
    new(world)
    gate = world.home / "gate"
    pause = f'case "$*" in *" status "*) touch {gate}.reached; until [ -e {gate} ]; do sleep 0.1; done;; esac'
    script = f'#!/bin/sh\n{pause}\nexec {shutil.which("git")} "$@"'
    world.env["PATH"] = f"{world.write('slow/git', script, 0o755).parent}:{world.env['PATH']}"
    return gate


def in_terminal(world, *words):
    return world.terminal("env", f"PATH={world.env['PATH']}", "tess", *words)


def test_a_slow_command_says_so_and_the_line_goes_with_the_wait(world, gate):
    pane = in_terminal(world, "diff", "fix")
    world.await_text(pane, "diff …", 90)
    gate.touch()
    assert "…" not in world.await_text(pane, "[exit 0]", 90)


def test_at_the_prompt_too_and_ctrl_c_wipes_it(world, gate):
    pane = in_terminal(world)
    world.await_text(pane, "▸", 90)
    world.type(pane, "diff fix")
    world.await_text(pane, "diff …", 90)
    world.tmux("send-keys", "-t", pane, "C-c")
    assert "diff …" not in world.await_text(pane, "cancelled", 90)


def test_a_pipe_never_gets_it(world, gate):
    world.start("sh", "-c", f"until [ -e {gate}.reached ]; do sleep 0.1; done; sleep 1.5; touch {gate}")
    done = world.tess("diff", "fix")
    assert "…" not in done.stdout + done.stderr


def test_clean_says_which_kept_work_it_waits_for(world, gate):
    world.tess("rm", "fix", "--yes", env={"PATH": world.env["PATH"].partition(":")[2]})
    [kept] = archive_index.called("fix")
    with journal.hold(locking.subject("fix")):
        schedule.add(kept.id, 60)
        pane = in_terminal(world, "clean")
        assert "trimming the kept work of fix" in world.await_text(pane, "clean …", 90)
    gate.touch()
    world.await_text(pane, "[exit 0]", 90)
