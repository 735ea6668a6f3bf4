"""An agent whose hooks are off gets no task."""

import json
import shutil

import pytest

from tess.sessions import agents
from tess.sessions.agents.claude import permissions
from tess.sessions.agents.kimi import permissions as kimi
from tests.support.agents import requests, stand_in, use


@pytest.mark.parametrize(("agent", "flags"), [("claude", "--safe-mode"), ("codex", "--disable hooks")])
def test_the_task_is_never_given_when_hooks_are_off_in_a_way_that_tess_cannot_see(world, agent, flags):
    use(world, agent)
    stand_in(world, agent, f'#!/bin/sh\nexec {shutil.which(agent)} {flags} "$@"\n')
    done = world.tess(agent, "one", "RUN: touch the-task", env={"TESS_START_SECS": "6"}, code=1)
    assert "hooks did not answer" in done.stderr
    assert ("the-task" in json.dumps(requests(world)), world.json("status")) == (False, [])


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"])
def test_a_known_cause_is_named_before_any_session_starts(world, variable):
    use(world, "claude")
    assert f"{variable} is set" in world.tess("claude", "one", "a task", env={variable: "1"}, code=1).stderr
    assert (requests(world), world.json("status")) == ([], [])


def test_managed_settings_that_turn_hooks_off_are_named(world, monkeypatch):
    for module in (permissions, kimi):
        monkeypatch.setattr(module, "MANAGED", [world.home / "managed"])
    world.write("managed/managed-settings.json", '{"disableAllHooks": false}')
    world.write("managed/config.toml", '[[hooks]]\nevent = "Stop"\n')
    assert [agents.get(name).hooks.turned_off() for name in ("claude", "kimi")] == ["", ""]
    of_claude = world.write("managed/managed-settings.d/10.json", '{"allowManagedHooksOnly": true}')
    of_kimi = world.write("managed/policy.toml", '[hooks]\ndisabled = ["PreToolUse"]\n')
    assert str(of_claude) in agents.get("claude").hooks.turned_off()
    assert str(of_kimi) in agents.get("kimi").hooks.turned_off()
