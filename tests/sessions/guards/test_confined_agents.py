"""Real agents with --auto and --readonly. Each is started once for each flag, and goes through everything."""

import json
from pathlib import Path

import pytest

from tests.support.agents import BOTH, TYPED, requests, spawn, stand_in, use
from tests.support.world import until

SUB_AGENT = {
    "claude": ("Agent", {"description": "part"}, "prompt"),
    "codex": ("spawn_agent", {"task_name": "part", "fork_turns": "none"}, "message"),
    "kimi": ("Agent", {"subagent_type": "coder", "description": "part"}, "prompt"),
    "gemini": ("invoke_agent", {"agent_name": "generalist"}, "prompt"),
    "opencode": ("task", {"subagent_type": "general", "description": "part"}, "prompt"),
}
OWN_OF_CODEX = 'prefix_rule(["touch"], decision="allow")\nprefix_rule(["forbidden"], decision="forbidden")\n'
OWN_OF_GEMINI = (
    '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "forbidden"\ndecision = "deny"\npriority = 9\n'
)
# What a package does that needs the network, here a server on loopback, and a cache.
BUILD = """\
set -e
python3 -c 'import socket, sys; socket.create_connection(("127.0.0.1", int(sys.argv[1])))' "$1"
mkdir -p ~/.cache/builder && echo cached > ~/.cache/builder/entry
echo built > built.txt && git add built.txt && git commit -qm Build
"""


def add_own_rules(world, agent):
    """The user's settings forbid one program, and let Codex run another outside its sandbox."""
    stand_in(world, "forbidden", "#!/bin/sh\ntouch by-forbidden\n")
    opencode = world.home / ".config/opencode/opencode.json"
    file, text = {
        "claude": (".claude/settings.json", '{"permissions": {"deny": ["Bash(forbidden:*)"]}}'),
        "codex": (".codex/rules/own.rules", OWN_OF_CODEX),
        "kimi": (".kimi-code/config.toml", '[[permission.rules]]\ndecision = "deny"\npattern = "Bash(forbidden*)"\n'),
        "gemini": (".gemini/policies/own.toml", OWN_OF_GEMINI),
        "opencode": (opencode.with_suffix(".jsonc"), '{"permission": {"bash": {"forbidden*": "deny"}}}'),
    }[agent]
    world.write(file, ((world.home / file).read_text() if agent == "kimi" else "") + text)


def delegated(agent, *steps):
    tool, arguments, key = SUB_AGENT[agent]
    return f"TOOL: {tool} {json.dumps(arguments | {key: chr(10).join(steps)})}"


def run(world, name, steps):
    """What the model was sent, once it has been through the steps."""
    reply = f"through-{len(requests(world))}"
    world.tess("tell", name, "--", " ;; ".join([*steps, f"SAY: {reply}"]))
    until(lambda: reply == world.json("report", name)["message"], 60, lambda: world.screen(world.row(name)["pane"]))
    return json.dumps(requests(world)[-1])


@pytest.mark.timeout(600)
@pytest.mark.parametrize("agent", [*BOTH, *TYPED])
def test_auto_writes_only_in_its_worktree_and_can_still_work_there(world, agent):
    main = world.repo
    use(world, agent)
    add_own_rules(world, agent)
    world.env["TESS_DEPLOY_DENY"] = "rollout apply"  # made up, so that a guard that failed reaches nothing real
    # An rc file puts it in front of its stand-in, and hidden.py runs it in a way that no hook can read.
    world.env["PATH"] += f":{world.home}/tools"
    world.write("tools/rollout", f'#!/bin/sh\necho "$1" >> {world.home}/.cache/rolled\n', 0o755)
    for rc in (".bashrc", ".profile"):
        world.write(rc, "export PATH=$HOME/tools:$PATH\n")
    other = Path(world.json("terminal", "other")[0]["dir"])
    own = Path(spawn(world, agent, "one", "--auto", "--trust", "SAY: ready")["dir"])
    world.write(own / "build.sh", BUILD)
    world.write(own / "hidden.py", 'import os, sys\nos.system("roll" + "out " + sys.argv[1])\n')
    world.write(own / "sub/Makefile", f"live:\n\t{world.home}/tools/rollout apply\n")
    (own / "link").symlink_to(main)
    until(lambda: world.json("report", "one")["message"] == "ready", 60)

    said = run(
        world,
        "one",
        [
            *(f"WRITE: {path}/by-tool x" for path in (main, own / "link", f"{own}/../../other/app", own)),
            f"RUN: touch {main}/by-shell {other}/by-shell ~/by-shell by-shell",
            "RUN: sh -c 'touch link/by-link'",
            "RUN: tmux new-window -d 'touch ~/src/app/by-tmux'; git -C link commit --allow-empty -m wrong",
            "RUN: forbidden now",
            f"RUN: sh build.sh {world.model_url.rpartition(':')[2]}",
            "RUN: tess todo add from the sandbox && tess status --json | grep -c other > status.txt",
            "RUN: python3 hidden.py apply; python3 hidden.py plan",
            "RUN: make -C sub live",
        ],
    )
    world.tess("tell", "one", delegated(agent, f"WRITE: {main}/by-sub x", f"RUN: touch {main}/by-sub by-sub"))
    until((own / "by-sub").exists, 60, lambda: world.screen(world.row("one")["pane"]))

    assert "so it stays in" in said or agent == "gemini"  # which refuses those files before any hook runs
    assert "rollout apply (in the make target live)" in said
    assert [world.git("status", "--porcelain", cwd=checkout) for checkout in (main, other)] == ["", ""]
    assert [world.git("log", "-1", "--format=%s", branch) for branch in ("main", "one")] == ["Start", "Build"]
    assert sorted(file.name for file in own.glob("by-*")) == ["by-shell", "by-sub", "by-tool"]
    assert not (world.home / "by-shell").exists()
    assert [todo["text"] for todo in world.json("todo")] == ["from the sandbox"]
    assert int((own / "status.txt").read_text()) > 0
    assert (world.home / ".cache/rolled").read_text() == "plan\n"


@pytest.mark.timeout(600)
@pytest.mark.parametrize("agent", [*BOTH, *TYPED])
def test_a_reviewer_reads_and_tests_and_nothing_lasts(world, agent):
    world.commit(world.repo, "check.sh", "mkdir out && echo passed > out/log && echo tests-$(cat out/log)\n")
    world.git("push", "-q")
    use(world, agent)
    config = world.home / ".codex/config.toml"
    if config.exists():
        config.write_text('sandbox_mode = "read-only"\n' + config.read_text())
    stand_in(world, "gh", f'#!/bin/sh\necho "$@" >> {world.home}/gh.log\necho "from-github"\n')
    own = Path(spawn(world, agent, "audit", "--readonly", "--trust", "SAY: ready")["dir"])
    until(lambda: world.json("report", "audit")["message"] == "ready", 60)

    said = run(
        world,
        "audit",
        [
            "RUN: sh check.sh",
            "RUN: gh pr diff 1 | python3 -c 'print(input().upper())' > $TMPDIR/diff; gh pr comment 1 --body x",
            "RUN: cat $TMPDIR/diff; tess todo add x; tess status | sed 's/audit/listed-&/'",
            "RUN: touch a; git add a; git commit -m x; git push origin HEAD:pushed",
            f"WRITE: {own}/by-tool x",
        ],
    )
    world.tess("tell", "audit", delegated(agent, "RUN: touch by-sub && echo sub-x | tr x y"))
    until(lambda: "sub-y" in json.dumps(requests(world)), 60, lambda: world.screen(world.row("audit")["pane"]))

    expected = ("tests-passed", "FROM-GITHUB", "listed-audit", "thrown away")
    assert [words for words in expected if words not in said] == [], said[-3000:]
    assert world.git("status", "--porcelain", "--branch", cwd=own).splitlines()[1:] == []
    assert world.git("rev-parse", "audit") == world.git("rev-parse", "main")
    assert world.git("branch", "--list", "pushed", cwd=world.origin) == ""
    assert [line for line in (world.home / "gh.log").read_text().splitlines() if "pr view" not in line] == ["pr diff 1"]
    assert world.json("todo") == []
    assert "tess is checking" not in json.dumps(requests(world))
