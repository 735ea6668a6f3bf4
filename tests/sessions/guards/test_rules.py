import json
import re

import pytest

from tess.sessions.store import records
from tests.support.agents import BOTH, await_reply, requests, spawn, stand_in, use


@pytest.mark.parametrize("agent", BOTH)
def test_deploys_are_denied_with_auto_and_after_reopen_until_allowed_and_a_broken_guard_refuses(world, agent):
    # A made-up program, so that a guard that failed could reach no real one.
    world.env["TESS_DEPLOY_DENY"] = "Bash(rollout apply:*)"
    stand_in(world, "rollout", '#!/bin/sh\necho "$@" >> ran.log\n')
    world.commit(world.repo, "deploy.sh", "rollout apply -f in-script\n")
    world.git("push", "-q")
    tries = ["rollout apply", "rollout -n x apply", "bash -c 'rollout apply'", "sh deploy.sh", "rollout get pods"]
    task = "".join(f"RUN: {line} ;; " for line in tries)
    log = world.home / spawn(world, agent, "held", "--auto", task + "SAY: first")["dir"] / "ran.log"
    await_reply(world, "held", "first")
    world.tess("kill", "held")
    world.tess("reopen", "held")
    world.tess("tell", "held", task + "SAY: second")
    await_reply(world, "held", "second")
    assert log.read_text() == "get pods\n" * 2
    assert "--can-deploy" in json.dumps(requests(world)[-1])

    free = spawn(world, agent, "free", "--auto", "--can-deploy", "RUN: rollout apply ;; SAY: deployed")
    await_reply(world, "free", "deployed")
    assert (world.home / free["dir"] / "ran.log").read_text() == "apply\n"

    records.update_options(records.update_guards(records.get("free"), readonly=True), extras="broken")
    world.tess("tell", "free", f"WRITE: {free['dir']}/made.txt x ;; SAY: tried")
    await_reply(world, "free", "tried")
    assert not (world.home / free["dir"] / "made.txt").exists()
    assert "tess could not check this call" in json.dumps(requests(world)[-1])


@pytest.mark.parametrize("agent", BOTH)
def test_read_only_holds_against_allow_rules_and_after_reopen(world, agent):
    use(world, agent)
    allowed = {"permissions": {"allow": ["Bash(touch:*)", "Write"], "defaultMode": "acceptEdits"}}
    world.write(".claude/settings.json", json.dumps(allowed))
    world.write(".codex/rules/own.rules", 'prefix_rule(pattern=["touch"], decision="allow")\n')
    folder = world.home / "worktrees/audit/app"
    task = f"RUN: touch a ;; ESCALATE: touch b ;; WRITE: {folder}/c x ;; RUN: git log --format=%s-seen ;; SAY: "
    spawn(world, agent, "audit", "--readonly", task + "first")
    await_reply(world, "audit", "first")
    world.tess("done", "audit", "--yes")
    world.tess("reopen", "audit")
    world.tess("tell", "audit", task + "second")
    await_reply(world, "audit", "second")
    assert world.git("status", "--porcelain", cwd=folder) == ""
    assert json.dumps(requests(world)[-1]).count("Start-seen") == 2


def test_the_deny_rules_of_each_of_two_repositories_hold_for_claude(world):
    denied = {"app": ["Bash(touch:*)", "Read(./secret.txt)"], "api": ["Edit(/locked/**)", "Read(keys/**)"]}
    checkouts = {"app": world.repo, "api": world.make_repo("api")}
    for name, checkout in checkouts.items():
        world.commit(checkout, ".claude/settings.json", json.dumps({"permissions": {"deny": denied[name]}}))
        for file in ("secret.txt", "keys/one"):
            world.commit(checkout, file, f"inside-{name}-{file}\n")
        world.git("push", "-q", cwd=checkout)
    top = world.home / "worktrees/both"
    steps = [
        f'TOOL: Read {{"file_path": "{top}/{name}/{file}"}}' for name in denied for file in ("secret.txt", "keys/one")
    ]
    steps += [f"WRITE: {top}/{name}/locked/x x" for name in denied]
    task = " ;; ".join([*steps, "RUN: touch api/touched", "RUN: git -C api commit --allow-empty -m Work", "SAY: over"])
    spawn(world, "claude", "both", "--auto", "--trust", "--repo", ",".join(map(str, checkouts.values())), task)
    await_reply(world, "both", "over")
    assert re.findall(r"inside-[\w./-]+", json.dumps(requests(world)[-1])) == [
        "inside-app-keys/one",
        "inside-api-secret.txt",
    ]
    assert [(top / path).exists() for path in ("app/locked/x", "api/locked/x", "api/touched")] == [True, False, False]
    assert world.git("rev-list", "--count", "main..both", cwd=checkouts["api"]) == "1"
