"""Kept work outlives whatever happens to its repository, and whatever else writes to its folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tess.base.errors import TessError
from tess.sessions.store import journal
from tess.sessions.system import folders, service
from tess.sessions.system.git import shelf
from tess.sessions.worktrees.kept_work import schedule, unmerged
from tests.sessions.worktrees.test_kept_work import every_kind_of_file, state, stopped_in
from tests.support import repositories as repos
from tests.support.features import contents, land_on_origin, new, run, worktrees
from tests.support.world import until


def kept_bytes(world):
    files = (path for path in (world.home / ".local/state/tess/kept").rglob("*") if not path.is_symlink())
    return sum(file.stat().st_size for file in files if file.is_file())


def cloned_afresh(world, *flags, to=None):
    shutil.rmtree(world.repo)
    world.git("clone", "-q", *flags, f"file://{world.origin}", to or world.repo, cwd=world.home)
    return to or world.repo


def cloned_shallow_after_main_moved_on(world):
    land_on_origin(world, "theirs.txt", "x")
    return cloned_afresh(world, "--depth=1")


def cloned_elsewhere(world):
    return cloned_afresh(world, to=world.home / "src/app-2")


def renamed(world):
    return world.repo.rename(world.home / "src/shop")


def moved_with_its_parent(world):
    return world.repo.parent.rename(world.home / "code") / "app"


def renamed_and_replaced_by_a_stranger(world):
    moved = renamed(world)
    world.git("init", "-q", world.repo, cwd=world.home)
    world.commit(world.repo, "other.txt", "x")
    return moved


@pytest.mark.parametrize(
    "fate",
    [
        cloned_afresh,
        cloned_shallow_after_main_moved_on,
        cloned_elsewhere,
        renamed,
        moved_with_its_parent,
        renamed_and_replaced_by_a_stranger,
    ],
)
def test_it_all_comes_back_whatever_became_of_the_main_checkout(world, fate):
    world.commit(world.repo, "unpushed-on-main.txt", "x")
    tree = new(world)
    world.commit(tree, "pushed.txt", "its remote branch is deleted later")
    world.git("push", "-q", "origin", "fix", cwd=tree)
    world.git(*repos.FROM_DISK, "submodule", "add", "-q", world.make_repo("lib"), "lib", cwd=tree)
    world.commit(tree / "lib", "unpushed.txt", "x")
    every_kind_of_file(world, tree)
    before = state(world, tree)
    run(world, "done", "fix")
    world.git("branch", "-D", "fix", cwd=world.origin)
    repo, world.cwd = fate(world), world.home
    run(world, "reopen", "fix")
    assert state(world, tree) == before
    assert worktrees(world, repo) == [tree]
    assert run(world, "new", "fix").data["worktrees"][0]["source"] == str(repo)
    world.git("fsck", "--no-dangling", cwd=tree)
    assert kept_bytes(world) == 0 or until(lambda: kept_bytes(world) == 0)


def test_a_rebase_in_a_reftable_repository_goes_on_in_a_fresh_clone(world):
    repos.put_on_path(world, "git")
    world.git("config", "--global", "init.defaultRefFormat", "reftable")
    tree = new(world)
    stopped_in("rebase", "--autostash")(world, tree)
    before = state(world, tree)
    run(world, "done", "fix")
    cloned_afresh(world, "--ref-format=files")
    with pytest.raises(TessError, match="clone it with --ref-format=reftable"):
        run(world, "reopen", "fix")
    cloned_afresh(world)
    run(world, "reopen", "fix")
    assert state(world, tree) == before
    world.git("add", "README.md", cwd=tree)
    world.git("-c", "core.editor=true", "rebase", "--continue", cwd=tree)
    assert (tree / "second.txt").read_text() == "stashed\n"


def test_an_open_feature_follows_its_renamed_repository(world):
    repos.with_submodules(world)
    tree = new(world)
    world.commit(tree, "a.txt", "x")
    repo, world.cwd = renamed(world), world.home
    assert [(row["ahead"], row["trouble"]) for row in run(world, "wt").data] == [(1, "")]
    assert world.git("status", "--porcelain", cwd=tree) == ""
    run(world, "done", "fix")
    assert worktrees(world, repo) == []


def test_without_any_clone_the_work_can_still_be_read(world):
    tree = new(world)
    world.commit(tree, "committed.txt", "x")
    kept = Path(run(world, "done", "fix").data["kept"])
    shutil.rmtree(world.repo)
    with pytest.raises(TessError, match=f"is gone; run this in a clone of it.*{kept}"):
        run(world, "reopen", "fix", cwd=world.home)
    assert (kept / "app/committed.txt").read_text() == "x"
    assert run(world, "clean", "--drop", "fix", cwd=world.home).data["kept"] == []


def test_encrypted_work_waits_until_the_fresh_clone_is_unlocked(world):
    repos.with_git_crypt(world)
    world.run("git-crypt", "export-key", key := world.home / "key")
    tree = new(world)
    world.commit(tree, "more.secret", "also in the clear")
    before = state(world, tree)
    run(world, "done", "fix")
    cloned_afresh(world)
    with pytest.raises(TessError, match="lacks the keys of git-crypt"):
        run(world, "reopen", "fix")
    world.run("git-crypt", "unlock", key)
    run(world, "reopen", "fix")
    assert state(world, tree) == before


def test_lfs_files_outlive_a_prune_with_no_remote_to_ask(world):
    repos.with_lfs(world)
    tree = new(world)
    world.commit(tree, "data.bin", "committed")
    world.write(tree / "data.bin", "staged")
    world.git("add", "data.bin", cwd=tree)
    world.write(tree / "data.bin", "on disk")
    before = contents(tree)
    run(world, "done", "fix")
    shutil.rmtree(world.repo / ".git/lfs/objects")  # the most that a prune could take
    shutil.rmtree(world.origin)
    run(world, "reopen", "fix")
    assert contents(tree) == before
    for source, text in (((), "staged"), (("HEAD",), "committed")):
        world.git("checkout", *source, "--", "data.bin", cwd=tree)
        assert (tree / "data.bin").read_text() == text


@pytest.mark.parametrize("later", ["", "core.autocrlf true", "core.eol crlf"])
def test_bytes_modes_and_times_come_back(world, later):
    world.write(world.repo / ".gitattributes", "* text=auto\n*.bat eol=crlf\n*.c ident\n")
    world.write(world.repo / ".gitignore", ".gradle\n.next\ntarget\n")
    for name in ("crlf.txt", "private/key.txt", "shared.txt", "run.bat", "unix.bat", "read-only.txt", "plain.txt"):
        world.write(world.repo / name, "one\ntwo\n")
    world.write(world.repo / "main.c", "$Id$\n")
    repos.commit_all(world, world.repo)
    tree = new(world)
    world.write(tree / "crlf.txt", "one\r\ntwo\r\n")
    world.write(tree / "unix.bat", "one\ntwo\n")
    world.git("add", ".", cwd=tree)
    for name, mode in (("private/key.txt", 0o600), ("private", 0o700), ("shared.txt", 0o664), ("read-only.txt", 0o444)):
        (tree / name).chmod(mode)
    for name in (".gradle/gradle.properties", ".gradle/init.d/mine.gradle", ".next/notes.md", "target/CACHEDIR.TAG"):
        world.write(tree / name, name, 0o640)
    world.write(tree / ".gradle/libs/mine.jar", os.urandom(1_200_000))
    before, written = contents(tree), (tree / "plain.txt").stat().st_mtime_ns
    kept = Path(run(world, "done", "fix").data["kept"])
    assert not (kept / "app/plain.txt").exists()
    if later:
        world.git("config", *later.split())
    run(world, "reopen", "fix")
    assert (contents(tree), (tree / "plain.txt").stat().st_mtime_ns) == (before, written)


def test_bulky_caches_go_and_equal_packages_are_stored_once(world):
    world.commit(world.repo, ".gitignore", "node_modules\n.next\n")
    package, befores = os.urandom(500_000), {}
    for name in ("one", "two", "three"):
        tree = new(world, name)
        world.write(tree / "node_modules/big/index.js", package, 0o755)
        world.write(tree / "node_modules/small/index.js", f"patched in {name}")
        (tree / "node_modules/link").symlink_to("big")
        befores[name] = tree, contents(tree / "node_modules")
        world.write(tree / ".next/cache/pack", os.urandom(1_200_000))
        run(world, "done", name)
    assert 500_000 < kept_bytes(world) < 600_000
    run(world, "clean", "--drop", "one")
    for name in ("two", "three"):
        run(world, "reopen", name)
        assert contents(befores[name][0] / "node_modules") == befores[name][1]
        (befores[name][0] / "node_modules/big/index.js").write_text("the other's copy is its own")
    until(lambda: kept_bytes(world) == 0)


def test_a_large_folder_is_trimmed_by_the_service(world):
    for number in range(1100):
        world.write(world.repo / f"src/{number}.txt", str(number))
    repos.commit_all(world, world.repo)
    tree = new(world)
    world.write(tree / "src/7.txt", "edited")
    before = contents(tree)
    kept = Path(world.json("done", "fix", "--yes")["kept"])
    until(lambda: not schedule.due(within=3600))
    assert os.listdir(kept / "app/src") == ["7.txt"]
    run(world, "reopen", "fix")
    assert contents(tree) == before


@pytest.mark.parametrize("edits", [every_kind_of_file, lambda world, tree: None])
def test_the_files_of_a_large_worktree_are_counted_once_it_is_set_aside(world, monkeypatch, edits):
    monkeypatch.setattr(unmerged, "MOST_COUNTED_AT_ONCE", 0)
    monkeypatch.setattr(folders, "LARGE", 0)
    world.write(world.repo / ".env", "KEY=1")
    edits(world, tree := new(world))
    before, planned = contents(tree), run(world, "done", "fix", "--dry-run").data["holds"]
    said = run(world, "done", "fix").data["holds"]
    assert unmerged.UNCOUNTED in said
    assert {*said} - {unmerged.UNCOUNTED} <= {*planned}
    until(lambda: not schedule.due(within=3600))
    assert [list(entry["holds"]) for entry in world.json("clean")["kept"]] == [planned]
    run(world, "reopen", "fix")
    assert contents(tree) == before


def test_clean_does_not_wait_while_a_large_worktree_is_trimmed(world, monkeypatch):
    monkeypatch.setattr(folders, "LARGE", 0)
    monkeypatch.setattr(service, "wake", lambda *job: True)
    new(world)
    run(world, "done", "fix")
    assert [entry["name"] for entry in run(world, "clean").data["kept"]] == ["fix"]
    assert schedule.due()
    monkeypatch.setattr(service, "wake", lambda *job: False)
    run(world, "clean")
    assert not schedule.due()


def test_a_process_that_writes_on_loses_nothing(world):
    for name in ("opened.txt", "by-name.txt"):
        world.commit(world.repo, name, "first\n")
    tree = new(world)
    script = "exec 3>>opened.txt; echo ready; read go; echo late >&3; echo late >>by-name.txt; echo late >new.txt"
    writer = world.start("sh", "-c", script, cwd=tree, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    writer.stdout.readline()
    kept = Path(run(world, "done", "fix").data["kept"])
    writer.communicate("go\n")
    run(world, "clean")
    assert not (kept / "app/README.md").exists()
    run(world, "reopen", "fix")
    written = [(tree / name).read_text() for name in ("opened.txt", "by-name.txt", "new.txt")]
    assert written == ["first\nlate\n", "first\nlate\n", "late\n"]


def test_a_commit_made_in_the_last_moment_is_kept(world, monkeypatch):
    tree, pin = new(world), shelf._pin

    def pin_and_commit(each):
        pin(each)
        monkeypatch.setattr(shelf, "_pin", pin)
        world.commit(tree, "late.txt", "x", "Late")

    monkeypatch.setattr(shelf, "_pin", pin_and_commit)
    run(world, "done", "fix")
    cloned_afresh(world)
    run(world, "reopen", "fix")
    assert world.git("log", "-1", "--format=%s %D", cwd=tree) == "Late HEAD -> fix"
    assert world.git("status", "--porcelain", cwd=tree) == ""


def test_what_reappears_after_done_is_taken_in(world):
    tree = new(world)
    world.write(tree / "notes.txt", "before")
    run(world, "done", "fix")
    for name in (".next/trace", "notes.txt"):
        world.write(tree / name, "after")
    assert "both are kept: app/notes.txt.after-done" in run(world, "reopen", "fix").shown
    found = [(tree / name).read_text() for name in ("README.md", "notes.txt", "notes.txt.after-done", ".next/trace")]
    assert found == ["# app\n", "before", "after", "after"]


def test_folders_that_cannot_be_read_or_changed_stop_nothing(world):
    def tess(*words):  # root can read anything, unless it gives up these rights
        world.run("setpriv", "--bounding-set=-dac_override,-dac_read_search", "tess", *words, "--yes")

    world.commit(world.repo, ".gitignore", "data\nnode_modules\n")
    world.write(world.repo / "data/.env", "x").parent.chmod(0)
    tess("new", "fix")
    tree = world.home / "worktrees/fix/app"
    for name, mode in (("data/pg/base", 0), ("node_modules/sealed/a", 0o555), ("node_modules/locked/a", 0)):
        world.write(tree / name, "x").parent.chmod(mode)
    (tree / "data").chmod(0)
    before = contents(tree)
    tess("done", "fix")
    tess("reopen", "fix")
    assert contents(tree) == before
    tess("done", "fix")
    tess("clean", "--drop", "fix")
    assert os.listdir(world.home / ".local/state/tess/kept") == []


def test_a_reopen_that_overlaps_done_waits_and_brings_the_work_back(world):
    assert world.repo
    run(world, "terminal", "fix")
    [tree] = worktrees(world)
    world.write(tree / "work.txt", "x")
    hook = f"#!/bin/sh\ntouch {world.home}/closed; until [ -e {world.home}/go ]; do sleep 0.05; done\n"
    world.write(".config/tess/hooks/after_session_close", hook, 0o755)
    done = world.start("tess", "done", "fix", "--yes")
    until((world.home / "closed").exists)
    script = "import sys; from tess.sessions.shipping import teardown as t; from tess.shell import cli\n"
    script += "t.ticks = lambda s, ticks=t.ticks: print(flush=True) or ticks(s); sys.exit(cli.main())"
    reopen = world.start(sys.executable, "-c", script, "reopen", "fix", stdout=subprocess.PIPE)
    reopen.stdout.readline()  # it has seen the session closed, and the worktree still there
    world.write("go", "")
    assert (done.wait(), reopen.wait(), journal.pending()) == (0, 0, [])
    assert (tree / "work.txt").exists()
    assert world.row("fix")["state"] != "died"
    assert run(world, "clean").data["kept"] == []
