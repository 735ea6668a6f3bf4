import socket

import psutil
import pytest

from tess.base.errors import TessError
from tess.intents.names.bind import bind
from tess.intents.plan.clause import Clause
from tess.intents.plan.context import Context
from tess.intents.plan.plan import Outcome
from tess.intents.policy import policy
from tess.intents.table.step import Step
from tess.sessions.row import Row
from tess.sessions.state import State
from tess.sessions.system import hosts
from tests.support import agents, sshd
from tests.support.sshd import remote  # noqa: F401
from tests.support.world import free_port, until

ODD = 'it\'s "$(touch ~/ran)" \\ `x` é; exit'


def places(rows):
    return sorted((row["name"], row["host"], row["state"]) for row in rows)


def relays(machine):
    found = psutil.process_iter(["cmdline"])
    return [one for one in found if (one.info["cmdline"] or [])[-1:] == ["relay"] and machine._owns(one)]


def test_an_agent_is_spawned_steered_and_torn_down_on_another_host(world, remote):  # noqa: F811
    remote.use_claude()
    sshd.sign_in(remote)
    world.write("src/app/task.md", "RUN: touch made ;; SAY: all set")
    world.tess("claude", "cache", "-f", "task.md", "--host", "build")
    world.tess("terminal", "here")
    assert "touch made" in world.tess("wait", "cache", code=2).stdout
    assert [(row["name"], row["host"]) for row in world.json("status")] == [("cache", "build"), ("here", "")]
    assert "cache@build" in world.tess("approve", "cache", code=1).stderr

    assert "touch made" in world.tess("ask", "approve the cache one", code=1).stderr
    world.tess("ask", "approve the cache one", "--yes")
    world.tess("wait", "cache@build")
    world.tess("tell", "cache", stdin=f"SAY: {ODD}")
    assert agents.times_heard(remote, ODD)
    assert (remote.home / "worktrees/cache/app/made").exists() and not (world.home / "worktrees/cache").exists()

    assert "pass --yes" in world.tess("done", "cache@build", code=1).stderr
    world.tess("--host", "build", "done", "cache", "--yes")
    assert remote.json("status") == []
    assert (remote.home / "sshd.log").read_text().count("Accepted publickey") == 1


@pytest.mark.parametrize("remote", ["/usr/bin/fish", "/usr/bin/zsh"], indirect=True)
def test_text_stays_text_whatever_the_login_shell(world, remote):  # noqa: F811
    remote.write(".config/tess/commands/echo", '#!/bin/sh\nprintf "<%s>" "$@"; exit 7\n', 0o755)
    assert world.tess("--host", "build", "commands", "run", "echo", ODD, "", code=7).stdout.endswith(f"<{ODD}><>")
    assert not (remote.home / "ran").exists()


def test_attach_and_questions_use_this_terminal_and_leaving_ends_the_step(world, remote):  # noqa: F811
    world.tess("terminal", "job", "echo far away; cat", "--host", "build")
    waiter = world.start("tess", "wait", "job@build")
    pane = world.terminal("sh", "-c", "tess attach job && tess done job@build")
    world.await_text(pane, "far away")
    until(lambda: relays(remote))
    waiter.kill()
    remote.tmux("detach-client")
    world.await_text(pane, "On build: ")
    world.type(pane, "y")
    world.await_text(pane, "[exit 0]")
    until(lambda: not relays(remote))
    assert remote.json("status") == []


def test_a_host_that_is_down_is_unreachable_and_never_empty(world):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        sshd.ssh_host(world, "silent", silent.getsockname()[1])
        sshd.ssh_host(world, "closed", free_port())
        assert places(world.json("status")) == [(name, name, "unreachable") for name in ("closed", "silent")]
        shown = world.tess("status", "--host", "silent").stdout
        assert "no answer in 1.5 s" in shown and "no sessions" not in shown
        assert "closed is unreachable" in world.tess("kill", "x", "--host", "closed", code=1).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["todo", "add", "x", "--host", "biuld"], "did you mean build?"),
        (["todo", "add", "x", "--host", ""], 'no host ""'),
        (["--host", "build", "listen"], "this machine only"),
        (["kill", "x@gpu", "--host", "build"], "name one host"),
    ],
)
def test_a_step_for_a_wrong_host_runs_nowhere(world, words, message):
    sshd.ssh_host(world, "build", free_port())
    done = world.tess(*words, code=None)
    assert done.returncode and message in done.stderr
    assert not (world.home / ".config").exists()


def test_hosts_are_found_as_they_are_said(monkeypatch):
    monkeypatch.setenv("TESS_HOSTS", "build=dev@127.0.0.1, gpu-box ssh://me@mini:2222")
    assert [hosts.get(said).name for said in ("build-box", "GPU", "gpu-server", "mini")] == [
        "build",
        *["gpu-box"] * 2,
        "mini",
    ]
    monkeypatch.setenv("TESS_HOSTS", "x=-oProxyCommand")
    with pytest.raises(TessError, match="write NAME"):
        hosts.configured()


def test_words_keep_namesakes_on_two_hosts_apart(monkeypatch):
    monkeypatch.setenv("TESS_HOSTS", "build")
    here = Row("fix", "claude", State.BLOCKED, "wants to run ls", dialog="a")
    there = Row("fix@build", "claude", State.BLOCKED, "wants to run rm", dialog="b", host="build")
    context = Context(lambda: [here, there], shown={"fix": "a"})

    def decided(verb, mention, host=None):
        plan = policy.decide(bind([Clause(verb, (mention,), {}, 1.0, host)], context)[0], context, "embedded")
        return plan, policy.pinned(plan.drafts, context)

    plan, steps = decided("approve", "fix", "build-box")
    assert (plan.outcome, steps) == (Outcome.CONFIRM, [Step("approve", {"session": "fix", "dialog": "b"}, "build")])
    assert "rm" in plan.question and "run ls" not in plan.question
    assert decided("approve", "fix")[1] == [Step("approve", {"session": "fix", "dialog": "a"})]
    assert [step.host for step in decided("kill", "everyone")[1]] == [None, "build"]
    plan, steps = decided("kill", "everyone", "build")
    assert [step.host for step in steps] == ["build"] and "1 session" in plan.question
