"""A session starts in the folder that it was spawned from, and still has the whole worktree."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import repositories as repos
from tests.support.agents import await_reply, requests, spawn
from tests.support.features import run
from tests.support.world import until


@pytest.fixture
def api(world):
    for name in ("CLAUDE.md", "AGENTS.md"):
        world.commit(world.repo, f"packages/api/{name}", "Mind the quince.\n")
    return world.repo / "packages/api"


def test_it_is_that_folder_or_the_nearest_that_the_worktree_has(world, api):
    (api / "untracked/deeper").mkdir(parents=True)
    [row] = run(world, "terminal", "fix", "pwd >~/pwd", cwd=api / "untracked/deeper").data
    tree = world.home / "worktrees/fix/app"
    assert row["dir"] == str(tree / "packages/api")
    until(lambda: (world.home / "pwd").exists() and (world.home / "pwd").read_text() == f"{row['dir']}\n")
    assert run(world, "path", "fix").data == str(tree)
    world.write(tree / "top.txt", "x")
    assert [file["path"] for file in run(world, "diff", "fix").data[0]["files"]] == ["top.txt"]
    assert run(world, "terminal", "next", cwd=row["dir"]).data[0]["dir"].endswith("next/app/packages/api")
    elsewhere = run(world, "terminal", "far", "--repo", world.make_repo("web"), cwd=api).data
    assert elsewhere[0]["dir"].endswith("far/web")
    shutil.rmtree(tree / "packages")
    run(world, "done", "fix")
    assert run(world, "reopen", "fix").data[0]["sessions"][0]["dir"] == row["dir"]


def test_claude_reads_that_folders_notes_and_the_repositorys_rules(world, api):
    rules = {"permissions": {"deny": ["Bash(touch denied)"]}}
    world.commit(world.repo, ".claude/settings.json", json.dumps(rules))
    top = world.home / "worktrees/fix/app"
    read = json.dumps({"file_path": str(top / "README.md")})
    row = spawn(world, "claude", "fix", f"TOOL: Read {read} ;; RUN: touch denied ;; SAY: over", cwd=api)
    await_reply(world, "fix", "over")
    assert all(words in json.dumps(requests(world)[-1]) for words in ("Mind the quince", "# app"))
    assert not Path(row["dir"], "denied").exists()


def test_codex_commits_from_there_in_a_reftable_repository_with_lfs(world, request):
    repos.put_on_path(world, "git")
    world.git("config", "--global", "init.defaultRefFormat", "reftable")
    repos.with_lfs(world)
    commit = "echo big >../../new.bin && git add -A && git commit -m Sandboxed"
    row = spawn(world, "codex", "fix", "--auto", f"RUN: {commit} ;; SAY: over", cwd=request.getfixturevalue("api"))
    await_reply(world, "fix", "over")
    assert world.git("log", "-1", "--format=%s", "fix") == "Sandboxed", requests(world)[-1]["input"][-1]
    assert world.git("show", "fix:new.bin").startswith("version https://git-lfs")
    assert "Mind the quince" in json.dumps(requests(world)[-1])
    assert row["dir"].endswith("packages/api")
