"""A scratch checkout is exactly one commit, and works as the main checkout does."""

import signal
import sys
from contextlib import contextmanager

import pytest

from tess.base.errors import TessError
from tess.sessions.system import folders, service
from tess.sessions.worktrees import feature, scratch, trash
from tests.support import repositories as repos
from tests.support.features import Agreeable, new, run, worktrees
from tests.support.world import until


@pytest.fixture
def checkout(world, monkeypatch):
    @contextmanager
    def of(revision="HEAD", user=None):
        monkeypatch.setenv("PATH", world.env["PATH"])
        [tree] = feature.find("fix").worktrees
        commit = world.git("rev-parse", revision, cwd=tree.path)
        with scratch.checkout(user or Agreeable(), tree, commit) as folder:
            assert world.git("rev-parse", "HEAD", cwd=folder) == commit
            assert world.git("status", "--porcelain", "-uno", cwd=folder) == ""
            yield folder
        assert not folder.parent.exists()
        assert worktrees(world, tree.source) == [tree.path]

    return of


def test_it_has_keys_lfs_files_submodules_and_local_files(world, checkout):
    repos.with_git_crypt(world)
    repos.with_lfs(world)
    repos.with_submodules(world)
    world.commit(world.repo, ".gitignore", "certs\n")
    world.write(world.repo / ".worktreeinclude", "certs/\n")
    world.write(world.repo / "certs/dev.pem", "pem")
    tree = new(world)
    world.write(tree / ".env", "ONLY=here")
    world.commit(tree / "vendor/lib", "unpushed.txt", "x")
    world.write(tree / "new.bin", "never pushed")
    world.git("add", "new.bin", "vendor/lib", cwd=tree)
    world.git("commit", "-qm", "Work", cwd=tree)
    world.write(tree / "README.md", "uncommitted")
    with checkout() as folder:
        paths = ("keys.secret", "new.bin", "vendor/lib/unpushed.txt", "vendor/lib/inner/README.md", "certs/dev.pem")
        found = [(folder / path).read_text() for path in (*paths, ".env", "README.md")]
    assert found == ["in the clear\n", "never pushed", "x", "# inner\n", "pem", "ONLY=here", "# app\n"]


@pytest.mark.parametrize("sparse", [["--sparse-index"], ["--no-cone"]])
def test_it_is_whole_though_the_clone_is_sparse_and_partial(world, checkout, sparse):
    for path in ("api/a.txt", "web/b.txt"):
        world.commit(world.repo, path, path)
    world.git("push", "-q")
    world.git("config", "uploadpack.allowFilter", "true", cwd=world.origin)
    thin = world.home / "thin"
    world.git("clone", "-q", "--filter=blob:none", "--sparse", f"file://{world.origin}", thin)
    world.git("sparse-checkout", "set", *sparse, "api", cwd=thin)
    tree = world.home / run(world, "new", "fix", cwd=thin).data["dir"]
    with checkout() as folder:
        assert (folder / "web/b.txt").read_text() == "web/b.txt"
    assert [((top / "api").exists(), (top / "web").exists()) for top in (thin, tree)] == [(True, False)] * 2


def test_borrowed_packages_lead_to_its_own_workspace(world, checkout):
    repos.with_npm_workspace(world)
    world.env["TESS_INSTALL_CMD"] = "off"
    tree = new(world)
    world.commit(tree, "packages/lib/index.js", "module.exports = 'committed'\n")
    with checkout(user=(user := Agreeable())) as folder:
        assert world.run("node", "-p", "require('pad') + require('lib')", cwd=folder).stdout == "padcommitted\n"
    assert (user.asked, (world.repo / "node_modules/pad/index.js").exists()) == ([], True)


def test_another_lock_file_is_installed_and_only_after_a_yes(world, checkout):
    repos.fake_program(world, "npm", "mkdir node_modules; cp package-lock.json node_modules/from")
    world.commit(world.repo, "package-lock.json", "old")
    world.write(world.repo / "node_modules/from", "old")
    tree = world.home / world.json("new", "fix")["dir"]
    world.commit(tree, "package-lock.json", "new")
    with checkout(user=Agreeable(False)) as folder:
        assert (folder / "node_modules/from").read_text() == "old"
    run(world, "deps", "fix")
    world.commit(tree, "package-lock.json", "newer")
    world.write(tree / "package-lock.json", "uncommitted")
    with checkout() as folder:
        assert (folder / "node_modules/from").read_text() == "newer"


def test_one_that_a_killed_tess_left_is_removed(world):
    tree = new(world)
    script = (
        "import os; from tess.sessions.worktrees import feature, scratch; from tess.shell.ui.terminal import Terminal\n"
        "with scratch.checkout(Terminal(), feature.find('fix').worktrees[0], 'HEAD'): os.kill(os.getpid(), 9)"
    )
    world.run(sys.executable, "-c", script, code=-signal.SIGKILL)
    assert len(worktrees(world)) == 2
    run(world, "ls")
    assert (worktrees(world), [*(world.home / "worktrees").iterdir()]) == ([tree], [tree.parent])


def test_it_gets_copies_of_what_was_built_from_the_same_files_and_nothing_that_leads_back(world, checkout):
    world.commit(world.repo, ".gitignore", "lib/\nbuild/\nlinks/\n*.gen\n")
    world.commit(tree := new(world), "pkg/a.ts", "source")
    for path in ("pkg/lib/a.js", "version.gen", "links/kept"):
        world.write(tree / path, "built")
    world.write(tree / "build/CMakeCache.txt", f"HOME={tree}")
    (tree / "links/source").symlink_to(tree / "pkg")
    with checkout() as folder:
        assert [(folder / path).read_text() for path in ("pkg/lib/a.js", "version.gen")] == ["built"] * 2
        assert [(folder / path).exists() for path in ("build", "links")] == [False] * 2
        (folder / "pkg/lib/a.js").write_text("by a test")
    assert (tree / "pkg/lib/a.js").read_text() == "built"
    world.write(tree / "pkg/a.ts", "uncommitted")
    with checkout() as folder:
        assert not (folder / "pkg/lib").exists()


def test_a_merge_whose_tests_lack_build_output_says_so_and_its_advice_works(world):
    world.env["TESS_TEST_CMD"] = "test -f lib/a.js"
    world.commit(world.repo, ".gitignore", "lib/\n")
    world.commit(tree := new(world), "a.ts", "source")
    world.write(tree / "lib/a.js", "built")
    world.commit(world.repo, "b.ts", "the base moves on")
    with pytest.raises(TessError, match=r"scratch checkout, without the worktree's ignored lib\. .*sync"):
        run(world, "merge", "fix")
    run(world, "sync", "fix")
    run(world, "merge", "fix")
    assert (world.repo / "a.ts").exists()


def large_scratch(world):
    """The folder around one that has just been left."""
    new(world)
    with scratch.checkout(Agreeable(), feature.find("fix").worktrees[0], "HEAD") as folder:
        for number in range(folders.LARGE):
            (folder / f"built{number}").touch()
    return folder.parent


def test_a_large_one_stays_private_and_unknown_to_git_until_any_run_of_the_service_deletes_it(world, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(service, "wake", lambda *_: True)  # and is then killed
        left = large_scratch(world)
    assert (left.stat().st_mode & 0o777, len(worktrees(world)), (left / "app/.git").exists()) == (0o700, 1, False)
    assert service.wake()
    until(lambda: not trash.waiting())
    assert not left.exists()


def test_without_a_service_a_large_one_is_deleted_at_once(world, monkeypatch):
    monkeypatch.setattr(service, "wake", lambda *_: False)
    assert (large_scratch(world).exists(), trash.waiting()) == (False, [])
