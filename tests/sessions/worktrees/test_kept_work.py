"""`done` keeps whatever state a worktree is in, and `reopen` brings back exactly that."""

import shutil

import pytest

from tess.base.errors import TessError
from tess.intents.verbs.work import worktrees as verbs
from tess.sessions.fleet import snapshot
from tess.sessions.pull import Pull
from tess.sessions.row import Row
from tess.sessions.state import State
from tests.support.features import ODD_GITCONFIG, Agreeable, branches, contents, land_on_origin, new, run, worktrees


def every_kind_of_file(world, tree):
    world.commit(tree, ".gitignore", "*.db\nbuild/\n")
    for name in ("deleted", "renamed", "mode", "hidden", "skipped", "deep/er/same"):
        world.write(tree / name, name)
    world.git("add", ".", cwd=tree)
    world.git("commit", "-qm", "Unpushed", cwd=tree)
    world.write(tree / "README.md", "staged")
    world.git("add", "README.md", cwd=tree)
    world.git("mv", "renamed", "moved", cwd=tree)
    world.git("update-index", "--assume-unchanged", "hidden", cwd=tree)
    world.git("update-index", "--skip-worktree", "skipped", cwd=tree)
    for name in ("README.md", "hidden", "skipped", 'naïve "new"\nfile', "caf\udce9", "data.db", "build/notes", "later"):
        world.write(tree / name, b"only here \xff")
    world.git("add", "-N", "later", cwd=tree)
    (tree / "deleted").unlink()
    (tree / "mode").chmod(0o755)
    (tree / "link").symlink_to("nowhere")
    (tree / "empty").mkdir()
    world.write(tree.parent / "notes.md", "beside the worktree")


def detached_with_an_abandoned_commit(world, tree):
    world.git("switch", "-q", "--detach", cwd=tree)
    world.commit(tree, "a.txt", "only the reflog knows")
    world.git("reset", "-q", "--hard", "HEAD~", cwd=tree)
    world.commit(tree, "b.txt", "on no branch")


def stopped_in(*command):
    def prepare(world, tree):
        world.commit(tree, "README.md", "ours\n")
        world.commit(tree, "second.txt", "still to be picked\n")
        world.commit(world.repo, "README.md", "theirs\n")
        if "--autostash" in command:
            world.write(tree / "second.txt", "stashed\n")
        world.git(*command, "main", cwd=tree, code=1)

    prepare.__name__ = f"stopped_in_{command[0]}"
    return prepare


def work_in_a_submodule(world, tree):
    world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", world.make_repo("lib"), "lib", cwd=tree)
    world.git("commit", "-qm", "Add lib", cwd=tree)
    world.commit(tree / "lib", "unpushed.txt", "x")
    world.write(tree / "lib/loose.txt", "x")


def nested_repositories(world, tree):
    world.git("init", "-q", tree / "inner")
    world.commit(tree / "inner", "a.txt", "x")
    world.git("worktree", "add", "-q", "-b", "helper", tree / ".agent/helper", cwd=tree)
    world.write(tree / ".agent/helper/staged.txt", "x")
    world.git("add", ".", cwd=tree / ".agent/helper")


def a_filter_hides_an_edit(world, tree):
    world.git("config", "filter.strip.clean", "head -1")
    world.commit(tree, ".gitattributes", "*.ipynb filter=strip\n")
    world.commit(tree, "plot.ipynb", "code\noutput that took a day\n")


def locked_twice_over(world, tree):
    world.git("worktree", "lock", tree)
    world.write(tree / "README.md", "edited")
    world.write(world.repo / ".git/worktrees/app/index.lock", "")


def state(world, tree):
    questions = (
        ["status", "-uall", "--ignore-submodules=none"],
        ["diff", "--cached"],
        ["diff"],
        ["log", "-g", "-p", "--format=%H"],
    )
    tops = sorted(marker.parent for marker in tree.rglob(".git"))
    return contents(tree.parent), [world.git(*question, cwd=top) for top in tops for question in questions]


@pytest.mark.parametrize(
    "prepare",
    [
        every_kind_of_file,
        detached_with_an_abandoned_commit,
        stopped_in("merge"),
        stopped_in("rebase", "--autostash"),
        stopped_in("cherry-pick"),
        work_in_a_submodule,
        nested_repositories,
        a_filter_hides_an_edit,
        locked_twice_over,
    ],
    ids=lambda prepare: prepare.__name__,
)
def test_it_all_comes_back_even_after_garbage_collection(world, prepare):
    tree = new(world)
    prepare(world, tree)
    before = state(world, tree)
    plain = (world.home / ".gitconfig").read_text()
    world.write(".gitconfig", plain + ODD_GITCONFIG)
    assert run(world, "done", "fix").data["holds"]
    assert not tree.parent.exists()
    assert worktrees(world) == []
    if prepare is not nested_repositories:
        world.git("branch", "-D", "fix", code=None)
    world.git("reflog", "expire", "--expire=now", "--all")
    world.git("gc", "-q", "--prune=now")
    other = new(world, "takes-its-place")
    run(world, "reopen", "fix")
    world.write(".gitconfig", plain)
    assert state(world, tree) == before
    assert world.git("branch", "--show-current", cwd=other) == "takes-its-place"
    assert world.git("for-each-ref", "refs/tess") == ""
    world.git("fsck", "--no-dangling")


def test_a_rebase_can_be_finished_afterwards(world):
    tree = new(world)
    stopped_in("rebase", "--autostash")(world, tree)
    assert "a rebase in progress" in run(world, "done", "fix").shown
    world.git("gc", "-q", "--prune=now")
    run(world, "reopen", "fix")
    world.git("add", "README.md", cwd=tree)
    world.git("-c", "core.editor=true", "rebase", "--continue", cwd=tree)
    assert world.git("branch", "--show-current", cwd=tree) == "fix"
    assert (tree / "second.txt").read_text() == "stashed\n"


def test_only_what_cannot_be_made_again_takes_up_space(world):
    world.commit(world.repo, ".gitignore", ".next\ntarget\n*.db\n")
    tree = new(world)
    for name in (".next/server/index.js", "target/CACHEDIR.TAG", "dev.db"):
        world.write(tree / name, "x")
    outcome = run(world, "done", "fix").data
    assert outcome["holds"] == ["1 ignored file"]
    assert sorted(contents(world.home / outcome["kept"])) == ["app", "app/dev.db"]


def test_a_package_that_was_patched_in_place_comes_back(world):
    world.commit(world.repo, ".gitignore", "node_modules\nenv\n")
    tree = new(world)
    for name in ("node_modules/left-pad/index.js", "env/pyvenv.cfg", "env/CACHEDIR.TAG", "env/lib/patched.py"):
        world.write(tree / name, "only here")
    before = contents(tree)
    run(world, "done", "fix")
    run(world, "reopen", "fix")
    assert contents(tree) == before


def test_a_clean_submodule_does_not_stop_removal(world):
    world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", world.make_repo("lib"), cwd=world.repo)
    world.git("commit", "-qm", "Add lib")
    tree = new(world)
    world.git("-c", "protocol.file.allow=always", "submodule", "update", "-q", "--init", cwd=tree)
    run(world, "rm", "fix")
    assert (tree.exists(), worktrees(world), branches(world)) == (False, [], ["main"])
    assert (world.repo / "lib/README.md").exists()


@pytest.mark.parametrize("later", [None, "one more", "undo"])
def test_a_squashed_branch_counts_as_merged_unless_it_went_on(world, later):
    tree = new(world)
    world.commit(tree, "README.md", "first\n")
    world.commit(tree, "other.txt", "second\n")
    world.commit(world.repo, "before.txt", "x")
    world.git("merge", "-q", "--squash", "fix")
    world.git("commit", "-qm", "Squashed")
    world.git("push", "-q")
    world.git("reset", "-q", "--hard", "HEAD~2")
    land_on_origin(world, "README.md", "the same line, changed again\n")
    world.git("fetch", "-q")
    if later == "undo":
        world.git("revert", "--no-edit", "HEAD", cwd=tree)
    elif later:
        world.commit(tree, "third.txt", later)
    holds = run(world, "done", "fix").data["holds"]
    assert (bool(holds), "fix" in branches(world)) == (bool(later), bool(later))


def test_a_name_used_again_keeps_both(world):
    tree = new(world)
    world.commit(tree, "a.txt", "committed")
    world.write(tree / "a.txt", "first")
    run(world, "done", "fix")
    world.commit(new(world), "a.txt", "second")
    with pytest.raises(TessError, match="in use again"):
        run(world, "reopen", "fix")
    run(world, "done", "fix")
    older = run(world, "clean").data["kept"][1]["id"]
    assert "this work is on fix-2" in run(world, "reopen", older).shown
    assert world.git("status", "--porcelain", "--branch", cwd=tree) == "## fix-2\n M a.txt"
    assert world.git("show", "fix:a.txt") == "second"


def test_a_folder_deleted_by_hand_is_pruned_without_losing_what_was_staged(world):
    tree = new(world)
    world.write(tree / "staged.txt", "x")
    world.git("add", ".", cwd=tree)
    old = world.home / "worktrees/old/app"
    world.git("worktree", "add", "-q", "-b", "old", old)
    for folder in (tree.parent, old):
        shutil.rmtree(folder)
    assert run(world, "clean", "--dry-run").data["pruned"] == ["fix", "old"]
    assert len(worktrees(world)) == 2
    run(world, "clean")
    assert worktrees(world) == []
    run(world, "reopen", "fix")
    assert world.git("status", "--porcelain", cwd=tree) == "A  staged.txt"
    for pruned in (False, True):
        shutil.rmtree(tree)
        if pruned:
            world.git("worktree", "prune")
        assert (new(world) / "README.md").exists()


def test_files_outlive_their_repository(world):
    world.write(new(world) / "work.txt", "x")
    shutil.rmtree(world.repo)
    kept = world.home / run(world, "rm", "fix", cwd=world.home).data["kept"]
    assert {"app/work.txt", "app/README.md"} <= contents(kept).keys()


def test_nothing_goes_without_a_yes(world):
    tree = new(world)
    world.write(tree / "work.txt", "x")
    assert "--yes" in world.tess("done", "fix", code=1).stderr
    assert "keeping 1 untracked file" in run(world, "done", "fix", "--dry-run").shown
    assert run(world, "rm", "fix", user=Agreeable(False)).result.code == 1
    assert tree.exists()
    assert run(world, "done", "fix", "--yes").asked == []

    assert "1 untracked file" in world.tess("clean", "--yes").stdout
    assert run(world, "clean", "--older-than", "1").data["dropped"] == []
    assert run(world, "clean", "--drop", "fix", user=Agreeable(False)).result.code == 1
    assert run(world, "clean", "--drop", "fix").data["kept"] == []
    assert world.git("for-each-ref", "refs/tess") == ""
    assert not [*world.home.glob(".local/state/tess/kept/*"), *world.repo.glob(".git/tess-kept/*")]


def test_branches_offers_only_the_merged_ones_that_nothing_uses(world):
    new(world, "in-use")
    for name in ("squashed", "rebased", "unmerged"):
        world.git("switch", "-q", "-c", name, "origin/main")
        world.commit(world.repo, f"{name}-1", "x")
        world.commit(world.repo, f"{name}-2", "x")
    world.git("switch", "-q", "main")
    world.git("merge", "-q", "--squash", "squashed")
    world.git("commit", "-qm", "Squashed")
    world.git("cherry-pick", "origin/main..rebased")
    world.git("branch", "ancestor", "origin/main")
    run(world, "branches", user=Agreeable(False))
    assert len(branches(world)) == 6
    assert [each["name"] for each in run(world, "branches").data] == ["ancestor", "rebased", "squashed"]
    assert branches(world) == ["in-use", "main", "unmerged"]


def test_branches_offers_to_tear_down_a_merged_session_that_holds_its_branch(world, monkeypatch):
    merged = Row("fix", "claude", State.IDLE, pr=Pull(1, state="merged"))
    monkeypatch.setattr(snapshot, "take", lambda: [merged])
    monkeypatch.chdir(world.repo)
    result = verbs.branches(Agreeable())
    assert result.screen == ["fix is merged, but its session still holds the branch."]
    assert (result.offer.verb, result.offer.slots) == ("done", {"session": "fix"})
