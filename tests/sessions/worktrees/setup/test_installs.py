"""Dependencies are installed after one yes, by the service, and are not kept when nobody touched them."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tess.base.errors import TessError
from tess.sessions.system import processes
from tess.sessions.worktrees.setup import install_state
from tests.support import repositories as repos
from tests.support.agents import await_reply, heard, requests, spawn
from tests.support.features import Agreeable, contents, new, run
from tests.support.world import until

SLOW = """echo $$ $VIRTUAL_ENV $NPM_TOKEN >> ~/installs; mkdir -p node_modules/pad; echo pad > node_modules/pad/index.js
until [ -e ~/go ]; do sleep 0.05; done; echo the registry says $(cat ~/go); exit $(cat ~/go)"""


@pytest.fixture
def npm(world):
    """An installer that ends when it is told how."""
    repos.fake_program(world, "npm", SLOW)
    world.commit(world.repo, ".gitignore", "node_modules\n")
    world.commit(world.repo, "package-lock.json", "{}")


def runs(world):
    file = world.home / "installs"
    return [line.split() for line in file.read_text().splitlines()] if file.exists() else []


def end_install(world, code=0):
    world.write("go.draft", str(code)).rename(world.home / "go")


def installed(tree):
    return until(lambda: not install_state.of(tree), what=lambda: install_state.of(tree)) and tree / "node_modules"


def test_the_spawn_does_not_wait_and_status_shows_the_install(world, npm):
    env = {"VIRTUAL_ENV": "/the/main/checkouts", "NPM_TOKEN": "mine"}
    tree = Path(world.json("terminal", "fix", "--trust", env=env)[0]["dir"])
    assert until(lambda: runs(world))[0][1:] == ["mine"]
    assert world.row("fix")["install"] == "installing: npm ci"
    assert "installing: npm ci" in world.tess("status").stdout
    end_install(world)
    assert installed(tree).is_dir()
    assert world.row("fix")["install"] == ""
    assert installed(Path(world.json("new", "second")["dir"])).is_dir()


def test_nothing_runs_without_trust_and_the_question_comes_once(world, npm):
    end_install(world)
    assert "tess deps one --trust runs npm ci" in world.tess("new", "one", "--yes").stdout
    assert len(run(world, "new", "two", user=Agreeable(False)).asked) == 1
    assert run(world, "new", "three").asked == []
    assert "--trust" in world.tess("deps", "one", "--yes", code=1).stderr
    assert runs(world) == []
    assert "the registry says 0" in world.tess("deps", "one", "--trust").stdout
    assert installed(new(world, "four")).is_dir()


def test_work_that_began_while_the_question_waited_outlives_ctrl_c(world, npm):
    notes = world.home / "worktrees/fix/app/notes.txt"

    class Leaving(Agreeable):
        def confirm(self, *_):
            notes.write_text("mine")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(world, "new", "fix", user=Leaving())
    run(world, "reopen", "fix")
    assert notes.read_text() == "mine"


def test_nothing_is_asked_where_nothing_could_or_need_be_installed(world, npm):
    world.write(".config/tess/hooks/after_worktree_create", "mkdir node_modules", 0o755)
    world.commit(world.repo, "mix.lock", "")
    made = run(world, "new", "fix")
    assert (made.asked, "not running mix deps.get: mix is not on the PATH" in made.shown) == ([], True)


def test_a_failure_shows_and_the_agent_is_told(world, npm):
    spawn(world, "claude", "fix", "--trust", "SAY: begun")
    await_reply(world, "fix", "begun")
    assert "in the background (installing: npm ci)" in json.dumps(requests(world)[-1])
    end_install(world, 7)
    [told] = until(lambda: heard(world, "could not install"))
    log = install_state.log(Path(world.row("fix")["dir"]))
    assert str(log) in told
    assert log.read_text().endswith("the registry says 7\ntess: failed: npm ci exited 7\n")
    assert world.row("fix")["install"] == "install failed: npm ci exited 7"
    with pytest.raises(TessError, match="npm ci exited 7"):
        run(world, "deps", "fix")
    end_install(world)
    run(world, "deps", "fix")
    assert world.row("fix")["install"] == ""


def test_an_install_that_was_killed_is_not_shown_as_running(world, npm):
    tree = new(world)
    until(lambda: runs(world))
    os.kill(install_state.of(tree).pid, signal.SIGKILL)
    until(lambda: install_state.of(tree).summary() == "install failed: npm ci was cut off")


def test_done_ends_the_install_and_reopen_starts_it_again(world, npm):
    tree = new(world)
    installer = int(until(lambda: runs(world))[0][0])
    kept = Path(run(world, "done", "fix").data["kept"])
    until(lambda: not processes.lived_at(installer, time.time()))
    assert not (kept / "app/node_modules").exists()
    end_install(world)
    run(world, "reopen", "fix")
    assert (installed(tree).is_dir(), len(runs(world))) == (True, 2)


@pytest.mark.parametrize("edit", ["", "node_modules/pad/index.js", "node_modules/mine.js", "package-lock.json"])
def test_only_an_untouched_install_is_thrown_away(world, npm, edit):
    end_install(world)
    installed(tree := new(world))
    if edit:
        world.write(tree / edit, "PAD\n")
    before = contents(tree)
    run(world, "done", "fix")
    assert (world.home / ".local/state/tess/kept/.pool").exists() == bool(edit)
    run(world, "reopen", "fix")
    assert (installed(tree) and contents(tree), len(runs(world))) == (before, 1 if edit else 2)


def test_packages_that_git_tracks_by_now_are_not_thrown_away(world, npm):
    end_install(world)
    installed(tree := new(world))
    world.git("add", "-f", "node_modules", cwd=tree)
    run(world, "done", "fix")
    run(world, "reopen", "fix")
    assert ((installed(tree) / "pad/index.js").exists(), len(runs(world))) == (True, 1)


def test_reopen_installs_again_in_the_folder_that_the_spawn_was_from(world, npm):
    end_install(world)
    world.commit(world.repo, "tools/site/package-lock.json", "{}")
    tree = Path(run(world, "new", "fix", cwd=world.repo / "tools/site").data["dir"])
    installed(tree)
    run(world, "done", "fix")
    run(world, "reopen", "fix")
    assert installed(tree) and (tree / "tools/site/node_modules").is_dir()


def test_a_pull_request_from_a_fork_is_not_installed_on_the_repositorys_trust(world, npm):
    end_install(world)
    hub = world.use_github()
    installed(new(world, "trusted"))
    world.git("clone", "-q", "--bare", world.repo, fork := world.home / "origins/fork.git")
    world.on_github("stranger/app", fork)
    hub.open({"headRefName": "stranger:main", "baseRefName": "main", "title": "Theirs"})
    assert "comes from another repository" in run(world, "terminal", "--pr", "1", cwd=world.repo).shown
    assert install_state.everything() == []


def test_the_real_npm_and_uv_install_a_project_with_both(world):
    repos.with_npm_workspace(world)
    repos.put_on_path(world, "uv")
    world.env |= {"UV_OFFLINE": "1"}
    world.write(world.repo / "pyproject.toml", '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.11"\n')
    world.run("uv", "lock")
    repos.commit_all(world, world.repo)
    installed(tree := new(world))
    assert world.run("node", "-p", "require('pad') + require('lib')", cwd=tree).stdout == "padmain\n"
    assert world.run(tree / ".venv/bin/python", "-c", "import sys; print(sys.prefix)").stdout == f"{tree}/.venv\n"
    assert world.git("status", "--porcelain", cwd=tree) == ""
    assert run(world, "done", "fix").data["holds"] == []
    assert not (world.home / ".local/state/tess/kept/.pool").exists()


def test_a_spawn_by_an_agent_leaves_the_install_to_the_new_agent(world, npm):
    end_install(world)
    installed(new(world, "trusted"))
    spawn(world, "claude", "fix", "SAY: begun", env={"CLAUDECODE": "1"})
    await_reply(world, "fix", "begun")
    assert "without its dependencies; npm ci installs them" in json.dumps(requests(world)[-1])
    assert (len(runs(world)), world.row("fix")["install"]) == (1, "")


def test_a_branch_from_somebodys_fork_is_not_installed_on_the_repositorys_trust(world, npm):
    end_install(world)
    installed(new(world, "trusted"))
    world.git("branch", "theirs")
    world.git("config", "branch.theirs.remote", "origin")
    world.git("config", "branch.theirs.merge", "refs/pull/7/head")
    assert "comes from another repository" in run(world, "new", "theirs").shown
    assert install_state.everything() == []


def test_tests_wait_for_the_install(world, npm):
    world.env["TESS_TEST_CMD"] = "test -e ~/go"
    new(world)
    tests = world.start("tess", "test", "fix", stdout=subprocess.PIPE)
    assert "waiting for npm ci" in tests.stdout.readline()
    end_install(world)
    assert tests.wait() == 0
