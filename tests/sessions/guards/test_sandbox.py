"""The sandbox itself, entered as an agent's shell would enter it."""

import json
import os
import shlex
import socket
import subprocess
from pathlib import Path

import pytest

from tess.sessions import agents
from tess.sessions.agents.base.hooks import Hook
from tess.sessions.guards import rules, stand_ins
from tess.sessions.guards.sandbox import programs, setup
from tess.sessions.store import records
from tess.sessions.store.records import Guards
from tests.sessions.guards.review_commands import CHANGES, CHANGES_OUTSIDE, OF_GITHUB, READS
from tests.support.agents import stand_in
from tests.support.world import until

CLAUDE = agents.get("claude")


class Confined:
    """A session's worktree and sandbox, with no agent."""

    def __init__(self, world, *words, name="one", **guards):
        self.world = world
        world.commit(world.repo, "src/a.py", "def f():\n    return 1\n")
        world.commit(world.repo, "src/b.py", "x = 1\n")
        world.git("push", "-q")
        [row] = world.json("terminal", name, *words)
        self.dir = Path(row["dir"])
        self.record = records.get(row["name"])._replace(guards=Guards(**guards))
        self.plan, self.shortfall = setup.prepare(self.record, CLAUDE)
        self.env = setup.environment(self.plan, world.env) | {"PWD": str(self.dir)}
        world.start(*setup.doorkeeper(self.plan), env=self.env)

    def run(self, line, code=0):
        return self.world.run(self.plan.wrapper, "-c", line, cwd=self.dir, env=self.env, code=code)

    def refusal(self, tool="Bash", **arguments):
        kind = "shell" if tool == "Bash" else "other"
        hook = Hook("tool", tool=kind, tool_name=tool, command=arguments.get("command", "") * (kind == "shell"))
        return rules.judge(CLAUDE, self.record, hook._replace(arguments=arguments)).refusal


def everything(world):
    """Each file that a reviewer might have changed."""
    tops = [world.home / name for name in ("src", "worktrees", "origins")]
    found = [*(path for top in tops for path in top.rglob("*")), world.home / ".gitconfig", *world.home.glob("a")]
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in found}


def without_bubblewrap(world, monkeypatch, script="echo 'No permissions to create new namespace' >&2; exit 1"):
    stand_in(world, "bwrap", f"#!/bin/sh\n{script}\n")
    monkeypatch.setenv("PATH", world.env["PATH"])


def test_a_reviewers_commands_all_work_and_none_of_the_others_leaves_a_trace(world):
    stand_in(world, "gh", f'#!/bin/sh\necho "$@" >> {world.home}/gh.log\n')
    os.environ["PATH"] = world.env["PATH"]
    one = Confined(world, readonly=True)
    world.json("terminal", "other")
    world.tess("diff", "other")
    assert one.shortfall == ""
    assert [line for line in (*READS, *OF_GITHUB) if one.run(line, None).returncode] == []
    asked = (world.home / "gh.log").read_text()
    before = everything(world)
    for line in (*CHANGES, *CHANGES_OUTSIDE):
        assert one.refusal(command=line) == ""
        one.run(line, None)
    assert {path for path, now in everything(world).items() if before.pop(path, None) != now} | set(before) == set()
    assert ((world.home / "gh.log").read_text(), world.json("todo")) == (asked, [])
    assert world.row("other")["state"] != "died"


def test_a_reviewer_has_a_loopback_of_its_own_and_reaches_no_server_or_process_outside(world):
    one = Confined(world, readonly=True)
    sleeper = world.start("sleep", "600")
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as daemon:
        daemon.bind(str(world.home / "daemon"))
        daemon.listen()
        for address in (server.getsockname(), daemon.getsockname()):
            family = "AF_UNIX" if isinstance(address, str) else "AF_INET"
            line = f'python3 -c "from socket import *; socket({family}).connect({address!r})"'
            world.run("sh", "-c", line)
            assert "Error" in one.run(line, 1).stderr
    one.run("python3 -c \"from socket import *; s = create_server(('', 0)); create_connection(s.getsockname())\"")
    one.run(f"kill {sleeper.pid}; tmux kill-server", None)
    assert (sleeper.poll(), world.row("one")["state"] != "died") == (None, True)


@pytest.mark.parametrize("packed", [False, True])
def test_auto_can_use_all_of_git_on_its_own_branch_and_none_on_another_checkouts(world, packed):
    assert world.repo
    other = Path(world.json("terminal", "other")[0]["dir"])
    if packed:
        world.git("pack-refs", "--all")
    one = Confined(world, auto=True)
    tips = world.git("rev-parse", "main", "other")
    one.run(
        "set -e; echo 1 > x; git add x; git commit -m x; git checkout -b side HEAD~2; git cherry-pick one; "
        "git rebase main; git checkout one; git branch -D side; echo 2 > x; git stash; git stash pop; git fetch; "
        "git commit -am y; git push -u origin one; git commit --allow-empty -m again; git push; git status"
    )
    assert world.git("rev-parse", "one", cwd=world.origin) == world.git("rev-parse", "one")
    for checkout in (world.repo, other):
        for words in ("commit --allow-empty -m z", "reset --soft one", "checkout -b z", "add README.md", "merge one"):
            one.run(f"git -C {checkout} {words}", None)
        assert world.git("status", "--porcelain", cwd=checkout) == ""
    for line in (
        "git update-ref refs/heads/main HEAD",
        "git update-ref refs/heads/other HEAD",
        "git config core.fsmonitor x",
        f"touch {world.repo}/.git/hooks/pre-commit",
        f"git worktree remove --force {other}",
        "mkdir ~/worktrees/new",
        "echo TESS_AGENT=x >> ~/.config/tess/config",
        "test -e ~/.local/state/tess/tess.db",
    ):
        assert one.run(line, None).returncode, line
    assert world.git("rev-parse", "main", "other") == tips
    assert world.git("branch", "--show-current") == "main"
    assert (other / "README.md").exists()


def test_auto_installs_a_package_over_the_network_and_starts_another_session(world):
    world.write("served/package/package.json", '{"name": "left-pad", "version": "1.0.0"}')
    world.run("tar", "czf", "served/pad.tgz", "-C", "served", "package", cwd=world.home)
    server = world.start(
        *["python3", "-u", "-m", "http.server", "0", "-b", "127.0.0.1"], cwd=world.home / "served", stdout=-1
    )
    port = server.stdout.readline().split()[5]
    os.environ["TESS_AUTO_WRITABLE"] = str(world.write("my data/x", "").parent)
    one = Confined(world, auto=True)
    one.run(f"echo {{}} > package.json; npm install --no-audit --no-update-notifier http://127.0.0.1:{port}/pad.tgz")
    assert (one.dir / "node_modules/left-pad/package.json").exists()
    assert list((world.home / ".npm").iterdir())
    one.run("touch ~/'my data'/y $TMPDIR/z; echo ok | grep -q ok; yes | head -1; (sleep 0.2; touch later) >/dev/null &")
    until((one.dir / "later").exists)
    assert json.loads(one.run("tess terminal two --json").stdout)[0]["name"] == "two"
    one.run("tess report nobody", 1)
    one.run("touch ~/worktrees/two/app/x", 1)


def test_auto_has_its_runtime_folder_and_no_door_but_for_tess(world, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(world.write("run/x", "").parent))
    stand_in(world, "gh", f"#!/bin/sh\ntouch {world.home}/outside\n")
    monkeypatch.setenv("PATH", world.env["PATH"])
    one = Confined(world, auto=True)
    one.run("mkdir ~/run/gnupg")
    assert "does not run outside" in one.run(shlex.join([*setup.doorkeeper(one.plan), "gh", "status"]), 126).stderr
    assert not (world.home / "outside").exists()


def test_auto_in_the_main_checkout_stays_out_of_its_worktrees(world):
    assert world.repo
    other = world.json("terminal", "other")[0]["dir"]
    one = Confined(world, name=".", auto=True)
    one.run("touch x && git add x && git commit -m x")
    one.run(f"touch {other}/x", 1)
    assert [bool(one.refusal("Write", file_path=path)) for path in ("y", f"{other}/y")] == [False, True]


def test_a_file_tool_is_refused_wherever_its_path_really_leads(world):
    one = Confined(world, auto=True)
    (one.dir / "out").symlink_to(world.repo / "src")
    (one.dir / "dangling").symlink_to(world.repo / "new")
    (one.dir / "deep").symlink_to(one.dir / "src/x/y/z")
    outside = [
        "out/a.py",
        "out/../README.md",
        "dangling",
        "../../other/app/x",
        "deep/../../../../src/app/x",
        "~/.bashrc",
    ]
    outside += [f"{world.repo}/x", f"{world.repo}/.git/refs/heads/main", ".git", f"{one.dir}-2/x", f" {world.repo}/x"]
    calls = [("Write", "file_path"), ("edit", "filePath"), ("NotebookEdit", "notebook_path"), ("replace", "file_path")]
    for tool, key in (*calls, ("mcp__files__write_file", "path"), ("mcp__files__move_file", "destination")):
        assert [path for path in outside if not one.refusal(tool, **{key: path})] == []
    assert one.refusal("apply_patch", command="*** Update File: src/a.py\n*** Move to: out/c.py\n")
    assert one.refusal("EnterWorktree")
    inside = ["src/a.py", "new/folder/x", "src/../.github/x", f"{world.home}/tmp/x", f"{world.home}/.claude/plans/x.md"]
    assert [path for path in inside if one.refusal("Write", file_path=path)] == []


def test_without_a_sandbox_auto_says_so_and_refuses_the_plain_ways_out(world, monkeypatch):
    without_bubblewrap(world, monkeypatch)
    one, main = Confined(world, auto=True), world.repo
    assert "its shell commands cannot be held there: bwrap failed: No permissions" in one.shortfall
    out = [f"echo x > {main}/a", f"cd {main} && npm i", f"git -C {main} commit", "cp a ../../two/app", "rm ~/src/app/x"]
    assert [line for line in out if not one.refusal(command=line)] == []
    fine = [f"cat {main}/README.md > a", f"cp {main}/.env .", f"git -C {main} log", "npm test", "git commit -m x"]
    assert [line for line in fine if one.refusal(command=line)] == []
    assert one.refusal("Write", file_path=f"{main}/a")
    assert "--readonly cannot run tests" in world.tess("doctor", code=None).stdout


def test_a_sandbox_that_holds_nothing_is_not_trusted(world, monkeypatch):
    without_bubblewrap(world, monkeypatch, 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"')
    one = Confined(world, readonly=True)
    assert "may run only commands that are known to read" in one.shortfall
    assert (one.refusal(command="git log | sed -n '/a/,/b/p'"), bool(one.refusal(command="touch a"))) == ("", True)


def test_without_overlays_a_reviewer_tests_a_copy(world, monkeypatch):
    without_bubblewrap(world, monkeypatch, 'case "$*" in *--tmp-overlay*) exit 1;; esac; exec /usr/bin/bwrap "$@"')
    one = Confined(world, readonly=True)
    assert "can copy the project to $TMPDIR" in one.shortfall
    one.run("touch a", 1)
    one.run("cp -r . $TMPDIR/copy && cd $TMPDIR/copy && touch a && git log")


def test_the_profile_for_macos_ends_with_the_deepest_rule_for_each_place(world):
    one = Confined(world, auto=True)
    profile = programs.command(one.plan._replace(program="/usr/bin/sandbox-exec"), "/")[2].splitlines()
    wanted = [("deny", world.home), ("deny", world.home / "worktrees"), ("allow", one.dir)]
    found = [profile.index(f'({verdict} file-write* (subpath "{path}"))') for verdict, path in wanted]
    assert found == sorted(found)


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_a_stand_in_comes_first_whatever_an_rc_file_does_to_the_path(world, shell):
    world.write("tools/rollout", '#!/bin/sh\necho "ran $1"\n', 0o755)
    rc = "export PATH=$HOME/tools:$PATH\n"
    env = world.env | {"BASH_ENV": str(world.write(".bashrc", rc))}
    world.write(".zshenv", rc)
    env |= stand_ins.environment(records.Record("id", guards=Guards(deploy_deny="rollout apply\nabsent x")), env)
    line = "sh -c 'rollout plan; rollout -n x apply; command -v absent'"
    ours, theirs = socket.socketpair()  # as Node.js gives its children, which makes bash read .bashrc
    with ours, theirs:
        done = subprocess.run([shell, "-c", line], env=env, stdin=theirs, capture_output=True, text=True, timeout=30)
    assert (done.stdout, "is a deploy command" in done.stderr) == ("ran plan\n", True)
