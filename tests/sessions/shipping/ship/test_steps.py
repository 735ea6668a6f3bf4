import json
import shutil
from pathlib import Path

import pytest

from tess.base.errors import TessError
from tess.sessions.shipping import worker
from tess.sessions.shipping.ship import shipments
from tess.sessions.store import journal
from tess.sessions.store.records import Record
from tests.support.features import ODD_GITCONFIG, Agreeable, branches, github_calls, land_on_origin, new, run
from tests.support.shipping import as_reviewer
from tests.support.user import ScriptedUser


@pytest.fixture
def tree(world):
    """A feature with one commit, whose tests log each run."""
    world.use_github()
    world.env["TESS_TEST_CMD"] = 'git rev-parse HEAD >> "$HOME/tested"; test ! -e broken'
    tree = new(world)
    world.commit(tree, "cache.py", "x = 1\n", "Cache the orders\n\nThe list was read on every request.")
    return tree


def on_origin(world, branch):
    return world.git("ls-tree", "-r", "--name-only", branch, cwd=world.origin).split()


def runs(world):
    return (world.home / "tested").read_text().split()


def test_ship_merges_and_tears_down_whatever_the_git_settings(world, tree):
    world.git("tag", "-am", "private", "private", cwd=tree)
    land_on_origin(world, "theirs.txt", "x")
    odd = world.write("odd.gitconfig", (world.home / ".gitconfig").read_text() + ODD_GITCONFIG)
    world.write(tree / "left over.txt", "x\n")
    shown = world.tess("ship", "fix", "--merge", "--done", "--yes", env={"GIT_CONFIG_GLOBAL": str(odd)}).stdout
    assert all(text in shown for text in ("+x = 1", "pull/1", "squashed into main"))
    assert "kept" not in shown
    assert on_origin(world, "main") == ["README.md", "cache.py", "left", "over.txt", "theirs.txt"]
    assert runs(world) == [github_calls(world, "PullRequestMerge")[0]["expectedHeadOid"]]
    assert world.git("tag", cwd=world.origin) == ""
    assert (tree.exists(), branches(world)) == (False, ["main"])

    world.commit(new(world), "again.txt", "x")
    assert run(world, "ship", "fix").data["repos"][0]["branch"] == "fix-2"


def test_only_the_branchs_commit_is_shipped_when_local_main_is_behind(world, tree):
    land_on_origin(world, "theirs.txt", "x")
    world.git("pull", "-q", "--rebase", "origin", "main", cwd=tree)
    assert "1 commit, 1 file" in run(world, "ship", "fix").shown
    [pull] = github_calls(world, "PullRequestCreate")
    assert pull["title"] == "Cache the orders"
    assert all(text in pull["body"] for text in ("read on every request", "`cache.py` +1", "passed on"))
    assert "theirs" not in pull["body"]


def test_it_stops_at_each_failure_and_picks_up_from_there(world, tree):
    world.commit(tree, "broken", "")
    assert "tests of fix failed" in world.tess("ship", "fix", "--yes", code=1).stderr
    assert branches(world, world.origin) == ["main"]
    world.git("rm", "-q", "broken", cwd=tree)

    hook = world.write(world.origin / "hooks/pre-receive", "#!/bin/sh\necho closed today; exit 1\n", 0o755)
    with pytest.raises(TessError, match=r"cannot push.*closed today"):
        run(world, "ship", "fix")
    hook.unlink()

    assert "names no repository" in world.tess("ship", "fix", "--yes", env={"GH_REPO": "nonsense"}, code=1).stderr
    run(world, "ship", "fix")
    land_on_origin(world, "cache.py", "x = 2\n")
    with pytest.raises(TessError, match=r"conflicts with origin/main in cache\.py"):
        run(world, "ship", "fix", "--merge", "--done")
    assert tree.exists()
    assert len(runs(world)) == 2

    world.git("merge", "-q", "-X", "ours", "origin/main", cwd=tree)
    assert "already open" in run(world, "ship", "fix", "--merge").shown
    assert "already merged" in run(world, "ship", "fix", "--merge", "--done").shown
    assert (len(runs(world)), len(github_calls(world, "PullRequestCreate")), tree.exists()) == (2, 1, False)


def test_a_pull_request_that_cannot_be_created_is_a_failure(world, tree):
    world.write(world.origin / "hooks/post-receive", "#!/bin/sh\ngit update-ref -d refs/heads/fix\n", 0o755)
    with pytest.raises(TessError, match=r"cannot open the pull request: .*Head ref must be a branch"):
        run(world, "ship", "fix", "--done")
    assert tree.exists()


def test_work_that_goes_on_after_a_squash_ships_on_its_own(world, tree):
    land_on_origin(world, "theirs.txt", "x")
    world.commit(tree, "first.txt", "x")
    run(world, "ship", "fix", "--merge")
    world.commit(tree, "cache.py", "x = 2\n", "Double the cache")
    assert run(world, "ship", "fix", "--merge", "--done").data["torn_down"]["holds"] == []
    second = github_calls(world, "PullRequestCreate")[1]
    assert (second["title"], "first.txt" in second["body"]) == ("Double the cache", False)
    assert world.git("show", "main:cache.py", cwd=world.origin) == "x = 2"


def test_a_push_is_never_forced(world, tree):
    run(world, "ship", "fix")
    pushed = world.git("rev-parse", "fix", cwd=world.origin)
    world.git("commit", "-q", "--amend", "-m", "Reworded", cwd=tree)
    world.git("config", "remote.origin.push", "+refs/heads/*:refs/heads/*")
    with pytest.raises(TessError, match="never forces"):
        run(world, "ship", "fix")
    assert world.git("rev-parse", "fix", cwd=world.origin) == pushed


def test_env_files_never_leave(world, tree):
    for name in (".env", "api/.env.local"):
        world.write(world.repo / name, "SECRET=1")
    run(world, "env", "fix")
    world.write(tree / ".env.example", "SECRET=")
    world.write(tree / "__pycache__/cache.pyc", "x")
    world.git("add", ".env", cwd=tree)
    assert "SECRET=1" not in run(world, "ship", "fix").shown
    assert on_origin(world, "fix") == [".env.example", "README.md", "cache.py"]
    assert (tree / ".env").exists()

    (world.repo / ".env").unlink()
    world.git("add", ".env", cwd=tree)
    world.git("commit", "-qm", "By mistake", cwd=tree)
    world.git("rm", "-q", "--cached", ".env", cwd=tree)
    world.git("commit", "-qm", "Take it out", cwd=tree)
    with pytest.raises(TessError, match=r"holds the env file \.env"):
        run(world, "ship", "fix")


def test_declined_leftovers_are_neither_tested_nor_shipped(world, tree):
    world.write(tree / "broken", "")
    user = run(world, "ship", "fix", user=Agreeable(True, False))
    assert "broken" in user.asked[1]
    assert on_origin(world, "fix") == ["README.md", "cache.py"]
    assert (tree / "broken").exists()


@pytest.mark.parametrize("meddling", ["git commit -q --allow-empty -m Late", "echo late >> cache.py"])
def test_what_changes_during_the_tests_is_not_shipped(world, tree, meddling):
    world.env["TESS_TEST_CMD"] = meddling
    with pytest.raises(TessError, match="changed while its tests ran"):
        run(world, "ship", "fix")
    assert branches(world, world.origin) == ["main"]


def test_nothing_leaves_without_a_yes_and_no_tests_is_said_plainly(world, tree):
    del world.env["TESS_TEST_CMD"]
    assert "--yes" in world.tess("ship", "fix", code=1).stderr
    assert run(world, "ship", "fix", user=Agreeable(False)).result.code == 1
    assert "would" in run(world, "ship", "fix", "--merge", "--dry-run").shown
    assert branches(world, world.origin) == ["main"]
    agreed = Agreeable()
    assert "no tests were run" in run(world, "ship", "fix", "--yes", user=agreed).shown
    assert agreed.asked == []
    assert "No tests were run" in github_calls(world, "PullRequestCreate")[0]["body"]


def test_what_cannot_be_shipped_says_why(world, tree):
    new(world, "empty")
    with pytest.raises(TessError, match="nothing to ship"):
        run(world, "ship", "empty")
    for program in ("git", "bash"):
        world.write("bin/.keep", "").with_name(program).symlink_to(shutil.which(program))
    path, world.env["PATH"] = world.env["PATH"], str(world.home / "bin")
    with pytest.raises(TessError, match="need gh"):
        run(world, "ship", "fix")
    world.env["PATH"] = path
    world.git("switch", "-q", "--detach", cwd=tree)
    with pytest.raises(TessError, match="on no branch"):
        run(world, "ship", "fix")
    world.git("switch", "-q", "fix", cwd=tree)
    world.git("remote", "remove", "origin")
    with pytest.raises(TessError, match="no remote"):
        run(world, "ship", "fix")


def test_every_repo_passes_its_tests_before_any_is_pushed(world, tree):
    api = world.make_repo("api")
    run(world, "new", "fix", "--repo", f"{api},{world.make_repo('untouched')}")
    world.commit(tree.parent / "api", "broken", "")
    with pytest.raises(TessError, match="tests of fix/api failed"):
        run(world, "ship", "fix")
    assert branches(world, world.origin) == ["main"]

    world.git("mv", "broken", "mended", cwd=tree.parent / "api")
    world.on_github("acme/api", world.home / "origins/api.git", api)
    shipped = run(world, "ship", "fix", "--merge", "--done").data
    assert [(each["repo"], each["merged"]) for each in shipped["repos"]] == [("app", True), ("api", True)]
    assert world.git("ls-tree", "--name-only", "main", "mended", cwd=world.home / "origins/api.git") == "mended"
    assert shipped["torn_down"]["holds"] == []


def test_ship_all_leaves_out_an_agent_at_work_and_one_that_the_question_did_not_name(world, tree, monkeypatch):
    for name in ("one", "two", "three"):
        world.commit(Path(run(world, "terminal", name, cwd=world.repo).data[0]["dir"]), f"{name}.txt", "x")
    at_work = {"two", "three"}
    monkeypatch.setattr(worker, "busy", lambda what: "it is still working" * (what.name in at_work))

    class Slow(Agreeable):
        def confirm(self, *question):
            at_work.discard("three")
            return super().confirm(*question)

    user = run(world, "ship", "all", user=Slow())
    assert ("two" in user.asked[0], user.result.code) == (False, 1)
    assert "leaving out two: it is still working" in user.shown
    assert branches(world, world.origin) == ["main", "one"]


@pytest.mark.parametrize("facts", [{}, {"parcels": [{"repo": "app"}], "merge": True, "tear_down": False}])
def test_a_ship_that_the_first_release_left_half_done_waits_for_recover(world, tree, facts):
    with journal.claim("finish-fix") as entry:
        world.write(entry.file, json.dumps({"action": "ship", "name": "fix", **facts, "pid": 2**22 + 1}))
    assert "was interrupted" in run(world, "diff", "fix").shown
    assert branches(world, world.origin) == ["main"]
    run(world, "recover", "--yes")
    assert ("cache.py" in on_origin(world, "fix"), "cache.py" in on_origin(world, "main")) == (True, bool(facts))


def test_a_rewritten_branch_does_not_overwrite_an_ignored_file(world, tree):
    run(world, "ship", "fix")
    as_reviewer(world, "fix", "mv cache.py notes.txt", "commit -q --amend --no-edit", force=True)
    world.write(world.repo / ".git/info/exclude", "notes.txt\n")
    world.write(tree / "notes.txt", "mine\n")
    with pytest.raises(TessError, match="somebody has rewritten"):
        run(world, "sync", "fix")
    assert (tree / "notes.txt").read_text() == "mine\n"


def test_a_copied_file_stays_here_although_the_branch_has_stopped_ignoring_it(world, tree):
    for checkout in (world.repo, tree):
        world.write(checkout / ".gitignore", ".npmrc\n")
    world.write(world.repo / ".npmrc", "_authToken=SECRET")
    run(world, "env", "fix")
    world.write(tree / ".gitignore", "dist/\n")
    shown = run(world, "ship", "fix").shown
    assert ("not committing .npmrc" in shown, "SECRET" in shown) == (True, False)
    assert on_origin(world, "fix") == [".gitignore", "README.md", "cache.py"]

    world.git("add", ".npmrc", cwd=tree)
    world.git("commit", "-qm", "Add all", cwd=tree)
    with pytest.raises(TessError, match=r"holds \.npmrc, which tess copied"):
        run(world, "ship", "fix")
    run(world, "ship", "fix", user=ScriptedUser(True, True))
    world.commit(tree, "more.txt", "x")
    run(world, "ship", "fix")
    assert {".npmrc", "more.txt"} <= set(on_origin(world, "fix"))


def test_follow_does_not_take_over_leftovers_that_the_user_declined(world, tree, monkeypatch):
    monkeypatch.setattr(worker, "of", lambda _: Record("1", "fix", "claude"))
    world.commit(tree, "broken", "")
    world.write(tree / "private.txt", "x")
    with pytest.raises(TessError, match=r"tests of fix failed.*--follow would commit private\.txt"):
        run(world, "ship", "fix", "--follow", user=Agreeable(True, False))
    assert shipments.active() == []
