"""What others do to a branch and its base, as `ship` and `sync` take it in."""
# ruff: noqa: F811

import pytest

from tess.base.errors import TessError
from tests.support.features import land_on_origin, new, run
from tests.support.shipping import as_reviewer, files, hub, shipped, tree  # noqa: F401

REMOVALS = {
    "commit": ("rm -q debug.log", "commit -qm Tidy"),
    "amend": ("rm -q debug.log", "commit -q --amend -m Tidied --allow-empty"),
    "reset": ("reset -q --hard HEAD~",),
}


@pytest.mark.parametrize(("how", "method"), [("commit", "SQUASH"), ("amend", "MERGE"), ("reset", "SQUASH")])
def test_a_file_that_a_reviewer_removed_stays_out_after_the_merge(world, hub, tree, how, method):
    world.commit(tree, "debug.log", "x")
    pull = shipped(world, hub)
    as_reviewer(world, "fix", *REMOVALS[how], force=True)
    pull.merge(method)
    if how != "amend":
        world.git("branch", "-D", "fix", cwd=world.origin)
    world.git("branch", "-m", "renamed", cwd=tree) if how == "reset" else None
    assert "already merged" in run(world, "ship", "fix", "--merge").shown
    assert len(hub.pulls) == 1
    if how == "commit":
        assert run(world, "done", "fix").data["holds"] == []
        run(world, "reopen", "fix")
        assert run(world, "pr", "fix").data[0]["state"] == "merged"

    world.commit(tree, "cache.py", "x = 2\n", "Double the cache")
    assert shipped(world, hub, "--merge").title == "Double the cache"
    assert (files(world), world.git("show", "main:cache.py", cwd=world.origin)) == (["README.md", "cache.py"], "x = 2")


@pytest.mark.parametrize("how", ["commit", "reset"])
def test_what_a_reviewer_pushes_to_the_open_pull_request_is_kept(world, hub, tree, how):
    world.commit(tree, "debug.log", "x")
    shipped(world, hub)
    as_reviewer(world, "fix", *REMOVALS[how], force=True)
    world.commit(tree, "more.txt", "x")
    shipped(world, hub, "--merge")
    assert (files(world), len(hub.pulls)) == (["README.md", "cache.py", "more.txt"], 1)


def test_a_pull_request_that_tess_did_not_open_is_found_and_an_earlier_namesakes_is_not(world, hub, tree):
    world.git("push", "-q", "origin", "fix", cwd=tree)
    world.run("gh", "pr", "create", "--repo=acme/app", "--head=fix", "--base=main", "--title=By hand", "--body=")
    assert [each["title"] for each in run(world, "pr").data] == ["By hand"]
    run(world, "ship", "fix", "--merge", "--done")
    world.commit(new(world), "other.txt", "x")
    assert run(world, "pr", "fix").data == []
    assert (shipped(world, hub).number, hub.pulls[1].branch) == (2, "fix-2")
    world.commit(tree, "more.txt", "x")
    assert shipped(world, hub).follow() == world.git("rev-parse", "HEAD", cwd=tree)


def test_sync_brings_in_the_base_around_uncommitted_work_and_a_conflict_changes_nothing(world, hub, tree):
    world.write(tree / "draft.txt", "x")
    land_on_origin(world, "theirs.txt", "x")
    assert "1 commit from origin/main" in run(world, "sync", "fix").shown
    assert ((tree / "theirs.txt").exists(), world.git("status", "--porcelain", cwd=tree)) == (True, "?? draft.txt")
    assert "already up to date" in run(world, "sync", "fix").shown
    land_on_origin(world, "draft.txt", "theirs")
    head, user = world.git("rev-parse", "HEAD", cwd=tree), run(world, "sync", "fix")
    assert (user.result.code, user.data["repos"][0]["conflicts"]) == (1, ["draft.txt"])
    assert (world.git("rev-parse", "HEAD", cwd=tree), (tree / "draft.txt").read_text()) == (head, "x")
    assert world.github.requests == []


def test_sync_offline_uses_the_local_base_and_moves_submodules_along(world):
    library = world.make_repo("library")
    world.git("config", "--global", "protocol.file.allow", "always")
    world.git("submodule", "-q", "add", library, "lib", cwd=world.repo)
    world.git("commit", "-qm", "Add the library")
    world.commit(tree := new(world), "a.txt", "x")
    world.commit(library, "new.txt", "x")
    world.git("submodule", "-q", "update", "--remote")
    world.git("commit", "-qam", "Update the library")
    world.git("remote", "set-url", "origin", world.home / "gone")
    assert "as it was last fetched" in run(world, "sync", "fix").shown
    assert ((tree / "lib/new.txt").exists(), world.git("status", "--porcelain", cwd=tree)) == (True, "")


def test_a_pull_request_that_was_closed_or_given_another_base(world, hub, tree):
    pull = shipped(world, hub)
    world.git("branch", "release", "main", cwd=world.origin)
    pull.base = "release"
    as_reviewer(world, "release", "mv README.md cache.py", "commit -qm Clash")
    with pytest.raises(TessError, match="conflicts with origin/release"):
        run(world, "ship", "fix")
    pull.state = "CLOSED"
    assert "was closed without being merged" in run(world, "ship", "fix").shown
    assert hub.pulls[1].base == "main"
