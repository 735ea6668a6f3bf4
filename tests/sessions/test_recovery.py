"""tess is killed at each step of a command, until it gets through. The next command must finish or undo it."""

import signal
import sys
from itertools import count

from tess.sessions.store import journal
from tests.support.features import branches, contents, github_calls, new, run, worktrees
from tests.support.world import SUPPORT


def killed(world, step, *words):
    done = world.run(sys.executable, "-I", SUPPORT / "killed.py", step, *words, "--yes", code=None)
    assert done.returncode in (0, -signal.SIGKILL), done.stdout + done.stderr
    return done.returncode != 0


def recover(world, step):
    """By turns, on request and as part of another command."""
    shown = run(world, "recover" if step % 2 else "ls").shown
    assert "✗" not in shown
    assert journal.pending() == []


def test_a_feature_is_never_half_made(world):
    api = world.make_repo("api")
    assert world.repo
    for steps in (count(1), count(-1, -1)):
        for step in steps:
            if not killed(world, step, "new", "fix", "--repo", f"app,{api}"):
                break
            recover(world, step)
            assert not (world.home / "worktrees/fix").exists(), step
            assert [(worktrees(world, repo), branches(world, repo)) for repo in (world.repo, api)] == [
                ([], ["main"])
            ] * 2
        assert abs(step) > 4
        run(world, "rm", "fix")


def test_a_spawn_is_finished_or_undone(world):
    assert world.repo
    for step in count(1):
        died = killed(world, step, "terminal", "fix")
        recover(world, step)
        rows = run(world, "status").data
        panes = world.tmux("list-panes", "-a", "-F", "#{pane_id}", code=None).split()
        assert [row["pane"] for row in rows] == panes, step
        assert len(worktrees(world)) == len(rows) == len(branches(world)) - 1, step
        if not died:
            break
        if rows:
            run(world, "done", "fix")
    assert step > 5
    assert len(rows) == 1


def test_done_and_reopen_lose_nothing(world):
    assert world.repo
    run(world, "terminal", "fix")
    [tree] = worktrees(world)
    world.commit(tree, "committed.txt", "x")
    world.write(tree / "staged.txt", "x")
    world.git("add", ".", cwd=tree)
    world.write(tree / "untracked.txt", "x")
    before = contents(tree), world.git("status", cwd=tree)
    for step in count(1):
        died = [killed(world, step, "done", "fix")]
        recover(world, step)
        assert len(run(world, "status").data) == len(worktrees(world)) == tree.exists(), step
        if not tree.exists():
            died.append(killed(world, step - 1, "reopen", "fix"))
            recover(world, step)
            run(world, "reopen", "fix")
        assert (contents(tree), world.git("status", cwd=tree)) == before, step
        assert run(world, "clean").data["kept"] == []
        if not any(died):
            break
    assert step > 8


def test_an_interrupted_ship_goes_on_only_with_recover_and_a_yes(world):
    world.use_github()
    for step in count(1):
        name = f"fix{step}"
        world.write(new(world, name) / name, "x")
        died = killed(world, step, "ship", name, "--merge", "--done")
        removing = "done" in str([journal.peek(subject) for subject in journal.pending()])
        before = world.git("for-each-ref", cwd=world.origin), len(world.github.requests)
        run(world, "status")
        assert world.git("for-each-ref", cwd=world.origin) == before[0], step
        assert {name for name, _ in world.github.requests[before[1] :]} <= {"Followed"}
        assert "✗" not in run(world, "recover").shown
        assert journal.pending() == []
        if worktrees(world) and name not in branches(world, world.origin):
            run(world, "ship", name, "--merge", "--done")
        assert world.git("show", f"main:{name}", cwd=world.origin) == "x"
        assert worktrees(world) == [], step
        assert len(github_calls(world, "PullRequestCreate")) == len(github_calls(world, "PullRequestMerge")) == step
        if removing or not died:
            break
    assert step > 7


def test_a_merge_moves_each_target_whole_or_not_at_all(world):
    repos = {"app": world.repo, "api": world.make_repo("api")}
    for repo in repos.values():
        world.write(repo / "README.md", "uncommitted")
    for step in count(1):
        name = f"fix{step}"
        root = new(world, name, "--repo", f"app,{repos['api']}")
        for repo in repos:
            world.commit(root / repo, name, "x")
        died = killed(world, step, "merge", name)
        recover(world, step)
        assert [world.git("status", "--porcelain", cwd=repo) for repo in repos.values()] == ["M README.md"] * 2, step
        if not all((repo / name).exists() for repo in repos.values()):
            run(world, "merge", name)
        assert [world.git("show", f"main:{name}", cwd=repo) for repo in repos.values()] == ["x", "x"], step
        if not died:
            break
    assert step > 4
