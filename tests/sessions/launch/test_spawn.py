import json
import sys
from pathlib import Path

import pytest

from tess.sessions.launch import naming
from tess.sessions.launch import spawn as spawning
from tess.sessions.spec import Spec
from tess.sessions.store import records
from tests.support import killed
from tests.support.agents import BOTH, await_reply, requests, spawn, stand_in, times_heard, use
from tests.support.features import branches, worktrees
from tests.support.user import ScriptedUser
from tests.support.world import until


def assert_nothing_is_left(world):
    assert world.json("status") == []
    assert (worktrees(world), branches(world)) == ([], ["main"])
    assert world.tmux("list-panes", "-a", code=None) == ""
    assert not list(world.home.glob(".local/state/tess/sessions/*/*"))


@pytest.mark.parametrize("agent", BOTH)
def test_the_agent_gets_the_tasks_exact_bytes_whatever_the_shell(world, agent):
    world.env["SHELL"] = "/usr/bin/fish"
    odd = """-x 'single' "double" $HOME $(id) `id` \\n \\\\ #{pane_id} %s ; é\n\tsecond line;"""
    big, huge = (f"{size} start " + "0123456789 \\ $x\n" * size + "end" for size in (6500, 10_000))
    spawn(world, agent, "odd", "--", odd)
    spawn(world, agent, "big", "-f", world.write("big.md", "\ufeff" + big))
    spawn(world, agent, "huge", "-f", "-", stdin=huge)
    assert times_heard(world, odd) == 1
    assert times_heard(world, big) == 1
    assert times_heard(world, huge) == 1


@pytest.mark.parametrize(("agent", "task"), [("claude", "doctor"), ("claude", " /logout now"), ("codex", "!touch ran")])
def test_a_task_that_looks_like_a_command_is_text(world, agent, task):
    row = spawn(world, agent, "one", "--", task)
    assert times_heard(world, f"] {task}") == 1
    assert not Path(row["dir"], "ran").exists()


def test_the_agent_gets_this_environment_and_no_outer_agents_marks(world):
    world.tmux("new-session", "-d", env={"STALE": "1", "CLAUDECODE": "1"})
    use(world, "claude")
    outer = spawning.one(ScriptedUser(), Spec("outer", "terminal", cwd=world.repo, env={"OUTER_TOKEN": "x"}))
    marks = {"CLAUDECODE": "1", "CODEX_THREAD_ID": "t", "TESS_SESSION": outer.id, "OUTER_TOKEN": "x"}
    [row] = world.json("terminal", "inner", "env > env.txt", env=marks | {"LATE": "a b'c"})
    world.await_state("inner", "idle")
    env = dict(line.split("=", 1) for line in Path(row["dir"], "env.txt").read_text().splitlines())
    assert (env["LATE"], env["TESS_SESSION"], env["TMUX_PANE"]) == ("a b'c", row["id"], row["pane"])
    assert not env.keys() & {"STALE", "CLAUDECODE", "CODEX_THREAD_ID", "OUTER_TOKEN"}
    assert not list(world.home.glob(".local/state/**/*.launch"))


@pytest.mark.parametrize("agent", BOTH)
def test_model_effort_and_preamble_reach_the_model(world, agent, monkeypatch):
    use(world, agent)
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    model = {"claude": "sonnet", "codex": "gpt-6.1-sol"}[agent]
    spec = Spec("one", agent, "SAY: hi", cwd=world.repo, model=model, effort="Low", preamble="Open todos: water")
    spawning.one(ScriptedUser(), spec)
    body = until(lambda: requests(world))[0]
    assert model in body["model"]
    assert (body.get("output_config") or body["reasoning"])["effort"] == "low"
    assert "Open todos: water" in json.dumps(body)


def test_the_users_own_hooks_and_status_line_still_work_and_their_settings_stay(world):
    use(world, *BOTH)
    own = {
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": f"touch {world.home}/their-hook"}]}]},
        "statusLine": {"type": "command", "command": "grep -q total_cost_usd && echo their-line # a comment"},
    }
    settings = world.write(".claude/settings.json", json.dumps(own))
    pane = spawn(world, "claude", "one", "COST: 9000 ;; SAY: hi")["pane"]
    world.await_text(pane, "their-line")
    until((world.home / "their-hook").exists)
    until(lambda: world.json("spend")["usd"] > 0.1)
    assert settings.read_text() == json.dumps(own)

    spawn(world, "codex", "two", "SAY: hi")
    assert "hooks" not in (world.home / ".codex/config.toml").read_text()


def test_codex_hooks_that_nobody_reviewed_do_not_ride_on_those_of_tess(world):
    use(world, "codex")
    hook = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {world.home}/ran"}]}]}}
    world.write(".codex/hooks.json", json.dumps(hook))
    assert "1 hook is new" in spawn(world, "codex", "one", "SAY: hi", code=2)["detail"]
    world.tess("deny", "one")
    await_reply(world, "one", "hi")
    assert not (world.home / "ran").exists()


def test_the_users_own_permission_mode_is_kept(world):
    world.write(".claude/settings.json", '{"permissions": {"defaultMode": "acceptEdits"}}')
    spawn(world, "claude", "one", f"WRITE: {world.home}/worktrees/one/app/new.txt x ;; SAY: unasked")
    await_reply(world, "one", "unasked")


def test_codex_can_commit_in_its_worktree_but_not_change_the_repositorys_hooks(world):
    task = f"RUN: git commit --allow-empty -m work ;; RUN: touch {world.repo}/.git/hooks/pre-commit ;; SAY: over"
    use(world, "codex")
    config = world.home / ".codex/config.toml"
    config.write_text(config.read_text() + "[sandbox_workspace_write]\nexclude_slash_tmp = true\n")
    spawn(world, "codex", "one", task)
    await_reply(world, "one", "over")
    assert world.git("log", "-1", "--format=%s", "one") == "work"
    assert not (world.repo / ".git/hooks/pre-commit").exists()


def test_a_launch_that_fails_says_why_and_leaves_nothing(world):
    world.repo  # noqa: B018
    stand_in(world, "claude", "#!/bin/sh\necho 'Not signed in'; exit 3\n")
    assert "Not signed in" in world.tess("claude", "one", "a task", code=1).stderr
    assert_nothing_is_left(world)
    stand_in(world, "claude", "#!/bin/sh\nexec sleep 100\n")
    assert (
        "had not taken its task" in world.tess("claude", "one", "a task", env={"TESS_START_SECS": "1"}, code=1).stderr
    )
    assert_nothing_is_left(world)


def test_another_model_than_was_asked_for_fails_the_launch(world):
    use(world, "claude")
    swapped = {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-sonnet-4-5"}
    assert "not opus" in world.tess("claude", "one", "a task", "--model", "opus", env=swapped, code=1).stderr
    assert_nothing_is_left(world)


def test_faulty_requests_are_refused_before_anything_is_made(world):
    world.repo  # noqa: B018
    faulty = {
        "contradict": ("claude", "one", "--readonly", "--auto"),
        "takes the effort": ("claude", "one", "--effort", "extreme"),
        "cannot enforce --readonly": ("terminal", "one", "--readonly"),
        "TESS_PRICES": ("codex", "one", "--budget", "1", "--model", "made-up"),
        "above 0": ("claude", "one", "--budget", "0"),
        "is a command": ("claude", "status"),
        "every session": ("claude", "all"),
        "cannot name": ("claude", "../up"),
        "did you mean codex": ("spawn", "one", "--agent", "codx"),
        "No such file": ("claude", "one", "-f", "missing.md"),
        "not a model": ("claude", "one", "--model", "a b"),
    }
    for words, command in faulty.items():
        done = world.tess(*command, code=None)
        assert done.returncode and words in done.stderr
    assert (
        "not installed" in world.run(sys.executable, "-m", "tess.shell", "claude", "x", env={"PATH": ""}, code=1).stderr
    )
    assert "would spawn flaky-login (claude)" in world.tess("spawn", "Fix the flaky login test", "--dry-run").stdout
    assert_nothing_is_left(world)


def test_eight_spawns_at_once_then_eight_dones_at_once(world):
    use(world, "claude")
    names = [f"job{number}" for number in range(8)]
    spawns = [world.start("tess", "claude", name, f"SAY: I am {name}") for name in (*names, "job0")]
    assert sorted(process.wait() for process in spawns) == [0] * 8 + [1]
    until(
        lambda: (
            sorted((row["name"], row["message"]) for row in world.json("digest")) == [(n, f"I am {n}") for n in names]
        )
    )
    assert (len(worktrees(world)), branches(world)) == (8, [*names, "main"])
    assert [process.wait() for process in [world.start("tess", "done", name, "--yes") for name in names]] == [0] * 8
    assert_nothing_is_left(world)
    world.git("fsck")


def test_one_task_goes_to_several_agents_and_another_can_join_a_worktree(world):
    use(world, *BOTH)
    rows = world.json("spawn", "race", "SAY: hi", "--agent", "claude,codex")
    assert [(row["name"], row["branch"]) for row in rows] == [(f"race-{agent}",) * 2 for agent in BOTH]
    [beside] = world.json("terminal", "race-claude")
    [joined] = world.json("terminal", "checks", "--join", "race-codex")
    assert (beside["name"], beside["dir"], joined["dir"]) == ("race-claude-terminal", rows[0]["dir"], rows[1]["dir"])
    assert "already a session" in world.tess("claude", "race-claude", "again", code=1).stderr


def test_a_session_can_run_in_this_folder_even_outside_git(world):
    folder = world.write("a folder #1;/file", "").parent
    [row] = world.json("terminal", ".", "pwd > here", cwd=folder)
    world.await_state(row["name"], "idle")
    assert (folder / "here").read_text() == f"{folder}\n"


def test_made_up_names_are_short_and_unlike_the_live_ones():
    names = []
    for _ in range(25):
        names.append(naming.from_task(Spec(task="Please fix the flaky login test in Café-Auth"), "claude", names))
    assert names[0] == "flaky-login" and len(set(names)) == 25
    assert "flaky-login-2" not in names[:10]
    assert naming.from_task(Spec(task="修复"), "codex") == "amber-codex"
    assert naming.from_task(Spec(task="update our dependencies"), "codex") == "update-dependencies"
    assert naming.from_task(Spec(role="review"), "claude") == "claude-review"


def test_a_made_up_name_is_not_that_of_a_remote_branch_which_was_never_fetched(world):
    remote = world.home / "remote.git"
    world.git("clone", "-q", "--bare", world.repo, remote)
    world.git("config", "remote.origin.url", remote)
    world.git("config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")
    world.git("fetch", "-q", "origin")
    world.git("--git-dir", remote, "branch", "flaky-login", "main")
    world.env["TESS_FETCH_SECS"] = "30"
    assert naming.from_task(Spec(task="fix the flaky login test", cwd=world.repo), "claude") != "flaky-login"


@pytest.mark.parametrize("direction", [1, -1], ids=["before", "during"])
def test_a_spawn_killed_at_any_step_is_finished_or_undone(world, direction):
    use(world, "claude")
    for step in range(1, 40):
        done = world.run(
            sys.executable, "-I", killed.__file__, step * direction, "claude", f"s{step}", "SAY: hi", code=None
        )
        if done.returncode == 0:
            break
        world.tess("recover")
        if world.row(f"s{step}"):
            await_reply(world, f"s{step}", "hi")
            world.tess("done", f"s{step}", "--yes")
        assert_nothing_is_left(world)
        assert not records.open_sessions()
    assert 2 < step < 39
