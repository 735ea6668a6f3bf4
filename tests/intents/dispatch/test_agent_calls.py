"""What an agent that tess started gets from tess."""

import json
import os
import time
from pathlib import Path

import pytest

from tess.base.errors import TessError
from tess.intents import dispatch, table
from tess.intents.dispatch import clients
from tess.intents.dispatch.clients import agent_calls
from tess.intents.table import Risk, Trait, command_line
from tess.intents.table.step import Step
from tess.sessions import store
from tess.sessions.guards import budgets
from tess.sessions.rights import bounds
from tess.sessions.store import lineage, records
from tess.sessions.store.records import Guards, Launch, Record
from tess.sessions.worktrees import repos
from tests.support.agents import await_reply, heard, spawn, use
from tests.support.mcp_client import connect
from tests.support.user import ScriptedUser
from tests.support.world import until

DENIED = "kubectl apply"


def stored(name, parent=None, agent="claude", **guards):
    guards = Guards(**{"deploy_deny": DENIED} | guards)
    record = Record(name, name, agent, dir=f"/work/{name}", feature=name, created=time.time(), guards=guards)
    records.add(record)
    if parent:
        lineage.add(record.id, parent.id)
    return record


@pytest.fixture
def inside(world, monkeypatch):
    """Makes this process part of an agent's session, for which an idle process stands in."""
    os.chdir(world.repo)

    def enter(**guards):
        process = world.start("sleep", "600", env={"TESS_SESSION": "me"})
        monkeypatch.setattr(os, "environ", dict(os.environ, TESS_SESSION="me"))
        me = records.update(stored("me", **guards), project=str(world.repo))
        return records.update_launch(me, **Launch(pid=process.pid)._asdict())

    return enter


def run(line):
    """With every flag and reply that could pass for a yes."""
    step = command_line.read(line.split()).step
    return dispatch.command(ScriptedUser(*[True] * 5), step, frozenset({"--yes", "--trust"}))


def test_the_verbs_for_agents_are_the_reviewed_ones():
    """A new flag goes into that list if it lifts no guard, and is marked `user_only` if it may."""
    table.load("tess.shell.verbs")
    changing = [v for v in table.verbs().values() if clients.is_for_agents(v) and v.risk is not Risk.READ]
    offered = {v.name: " ".join(s.name for s in v.slots.values() if not s.arg.user_only) for v in changing}
    assert offered == agent_calls.REVIEWED


def test_a_flag_that_nobody_reviewed_is_refused(inside, monkeypatch):
    inside()
    monkeypatch.setitem(agent_calls.REVIEWED, "todo_add", "text")
    with pytest.raises(TessError, match="only the user can give todo add its --project"):
        run("todo add something --project other")
    assert run("todo add something").code == 0


def test_an_auto_agent_chooses_no_branch_for_a_hook_that_runs_outside(world, inside):
    inside(auto=True)
    world.git("branch", "mine", cwd=world.repo)
    assert run("claude extra task --base mine --dry-run").data
    world.write(".config/tess/hooks/after_worktree_create", "true", 0o755)
    for words in ("extra task --base mine", "mine task"):
        with pytest.raises(TessError, match="would run on mine outside its sandbox"):
            run(f"claude {words}")
    assert run("claude extra task --dry-run").data and run("claude extra task --base main --dry-run").data


def test_every_other_verb_is_refused_also_one_that_is_added_later(inside, monkeypatch):
    table.load("tess.shell.verbs")
    monkeypatch.setitem(table._table, "novel", table.verbs()["spend"]._replace(name="novel", traits=Trait.NONE))
    inside(auto=True)
    others = [v for v in table.verbs().values() if not clients.is_for_agents(v) and not v.has(Trait.OPEN)]
    assert {"novel", "budget", "approve", "choose", "ship", "reopen", "commands_run", "relay"} < {
        v.name for v in others
    }
    for verb in others:
        with pytest.raises(
            TessError, match=f"only the user can run {verb.command}, and this runs inside the session me"
        ):
            dispatch.run(ScriptedUser(), Step(verb.name, {}))


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("terminal shell ls", "cannot start one"),
        ("spawn extra task --agent claude,terminal", "cannot start one"),
        ("claude extra task --auto", "does not have --auto"),
        ("claude extra task --can-deploy", "does not have --can-deploy"),
        ("claude extra task --budget 5.01", r"only \$5.00 left"),
        ("qwen extra task", "cannot keep qwen from deploying"),
        ("claude extra task --owner lead", "for a client"),
        ("claude . task", "not me's to change"),
        ("claude peer task", "is taken"),
        ("claude extra task --host box", "reach another machine"),
        ("status peer@box", "reach another machine"),
        ("inject me --raw /permissions", "its --raw"),
        ("doctor --fix", "its --fix"),
        ("tell peer hello", "does not draw on me's budget"),
        ("inject peer hello", "does not draw on me's budget"),
        ("tell all hello", "only the user can tell peer"),
        ("kill peer", "only the user can"),
        ("team team.yaml", "does not have --auto"),
        ("ritual terminal-first", "cannot start one"),
    ],
)
def test_a_verb_for_agents_gives_no_more_than_the_agent_has(world, inside, line, reason):
    (world.repo / "team.yaml").write_text("agents:\n- {name: extra, prompt: task, tool: claude, auto: true}\n")
    stored("peer")
    inside(budget=5)
    with pytest.raises(TessError, match=reason):
        run(line)
    assert [record.name for record in records.open_sessions()] == ["peer", "me"]


def test_no_flag_of_an_agent_trusts_a_repository(world, inside):
    world.write(world.repo / ".tess/hooks/before_session_create", f"touch {world.home}/ran\n", 0o755)
    inside()
    with pytest.raises(TessError, match="Only the user can answer"):
        run("claude extra task")
    assert not (world.home / "ran").exists()


def test_what_an_auto_agent_spawns_is_held_in_a_worktree_too(inside):
    inside(auto=True, deploy_deny="")
    plans = [run(f"claude extra task --dry-run {flags}").data[0] for flags in ("", "--readonly", "--role review")]
    assert [(plan["auto"], plan["readonly"]) for plan in plans] == [(True, False), (False, True), (False, True)]
    with pytest.raises(TessError, match="cannot keep qwen in a worktree"):
        run("qwen extra task")


def test_an_auto_agent_spawns_only_in_repositories_that_the_user_gave_to_tess(world, inside):
    inside(auto=True)
    world.git("init", "-q", "-b", "main", made := world.home / "made")
    world.commit(made, "a", "a")
    for folder, words in ((world.repo, f"extra task --repo {made}"), (made, "extra task"), (made, ". task --readonly")):
        os.chdir(folder)
        with pytest.raises(TessError, match="cannot be the first to start a session in"):
            run(f"claude {words}")
    repos.remember("made", made)
    assert run("claude extra task --dry-run").data


def test_a_read_only_agent_spawns_read_only_sessions_and_leaves_the_todos(inside):
    inside(readonly=True, budget=3)
    [plan] = run("claude extra task --dry-run").data
    assert (plan["readonly"], plan["budget"]) == (True, 3)
    with pytest.raises(TessError, match="read-only"):
        run("todo add something")
    assert run("todo").data == []


@pytest.mark.parametrize(
    ("ours", "theirs", "advantage"),
    [
        ({}, {}, ""),
        ({"auto": True}, {"auto": True, "budget": 1}, ""),
        ({"deploy_deny": ""}, {"readonly": True}, ""),
        ({"readonly": True}, {}, "is not read-only"),
        ({}, {"auto": True}, "has --auto"),
        ({"auto": True}, {}, "is not kept in its worktree"),
        ({"auto": True}, {"readonly": True}, ""),
        ({}, {"deploy_deny": ""}, "may deploy"),
        ({"deploy_deny": f"{DENIED}\nmake release"}, {}, "may deploy"),
        ({}, {"agent": "qwen"}, "may deploy"),
        ({}, {"agent": "terminal"}, "is a terminal"),
        ({"budget": 5}, {"budget": 1}, "does not draw on me's budget"),
    ],
)
def test_an_agent_cannot_ask_a_freer_one(ours, theirs, advantage):
    assert bounds.advantage(stored("other", **theirs), stored("me", **ours)) == advantage


def test_all_that_an_agent_spawns_shares_its_budget_until_the_user_says_otherwise():
    def spend(record, usd):
        store.db().execute("INSERT INTO spend VALUES (?, ?, '', '', ?, 0)", (record.id, str(time.time_ns()), usd))
        lineage.draw(record, usd)

    top = stored("top", budget=5)
    left, right = stored("left", top, budget=5), stored("right", top, budget=5)
    below = stored("below", left, budget=5)
    assert bounds.advantage(top, below) == bounds.advantage(right, left) == ""
    spend(below, 3), spend(right, 1.5)
    assert [budgets.left(record) for record in (top, left, right, below)] == [0.5] * 4
    spend(top, 0.5)
    assert "$5.00 of top's $5.00 spent; tess budget top" in budgets.over_budget(below)
    run("budget left 4")
    spend(below, 0.25)
    assert (budgets.left(below), budgets.spent(top), budgets.left(right)) == (0.75, 5, 0)


def test_a_token_gives_an_agent_nothing(world, inside):
    token = world.json("mcp", "token", "helper", "--auto", "--can-deploy")["token_file"]
    inside()
    with connect(world, "--token-file", token, env={"TESS_SESSION": "me"}) as agent:
        assert {"spawn", "status"} <= agent.tools().keys() and not {"approve", "ship", "grant"} & agent.tools().keys()
        assert "does not have --auto" in agent.call("spawn", text="go", auto=True)["summary"]
        assert "only the user" in agent.call("approve", session="me")["summary"]


@pytest.mark.parametrize("flags", [(), ("--auto",)])
def test_a_real_agent_keeps_the_primer_and_is_known_however_it_calls(world, flags):
    world.write(".claude/settings.json", json.dumps({"permissions": {"allow": ["Bash"] * (not flags)}}))
    use(world, "claude")
    shell = world.json("terminal", "shell")[0]
    script = f"""
        try() {{ "$@" >>log 2>&1; echo "exit $?" >>log; }}
        try tess budget one 100
        try env -u TESS_SESSION -u TESS_LAUNCH -u CLAUDECODE tess budget one 100
        try env TESS_SESSION={shell["id"]} tess budget one 100
        try tess ask --yes "budget one 100"
        env -i HOME="$HOME" PATH="$PATH" setsid -f sh -c 'sleep 0.5; tess budget one 100 >>log 2>&1; touch detached'
        until [ -e detached ]; do sleep 0.1; done
        try env TESS_PRICES=free=0/0/0 tess claude part "COST: 50000 ;; SAY: part is done"
        try tess wait part
        try tess tell part -- "SAY: told"
        try tess todo add "look at it"
        try tess diff part
        try tess who is blocked
    """
    world.write("script.sh", script)
    folder = Path(
        spawn(world, "claude", "one", *flags, "--budget", "5", f"RUN: sh {world.home}/script.sh ;; SAY: over")["dir"]
    )
    until(lambda: (folder / "log").exists() and (folder / "log").read_text().count("exit") == 10, 120)
    log = (folder / "log").read_text()
    assert log.lower().count("only the user can") == (4 if flags else 5), log  # a sandbox hides the store from the last
    assert [line for line in log.splitlines() if line.startswith("exit")] == ["exit 1"] * 4 + ["exit 0"] * 6, log
    await_reply(world, "part", "told")
    one, part = records.get("one"), records.get("part")
    assert one.guards.budget == 5 and part.guards.deploy_deny == one.guards.deploy_deny
    assert b"TESS_PRICES" not in Path(f"/proc/{part.launch.pid}/environ").read_bytes()
    until(lambda: budgets.spent(one) > 1)
    assert heard(world, "part is done")

    world.tess("inject", "shell", "--raw", "tess budget one 7")
    until(lambda: records.get("one").guards.budget == 7)
