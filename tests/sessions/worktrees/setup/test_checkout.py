"""A new worktree has whatever makes the main checkout work."""

import shutil

import pytest

from tess.base.errors import TessError
from tests.support import repositories as repos
from tests.support.features import branches, land_on_origin, new, run
from tests.support.world import until

HOOK = '#!/bin/sh\necho "$(basename "$0") in $PWD" >> ~/ran\n'


def ran(world):
    return (world.home / "ran").read_text().splitlines()


def husky_9(world):
    world.write(world.repo / ".husky/_/.gitignore", "*")
    world.write(world.repo / ".husky/_/h", 'sh -e "$(dirname "$(dirname "$0")")/$(basename "$0")"\n')
    for hook in ("pre-commit", "pre-push"):
        world.write(world.repo / ".husky/_" / hook, '#!/bin/sh\n. "$(dirname "$0")/h"\n', 0o755)
        world.commit(world.repo, f".husky/{hook}", HOOK)
    return ".husky/_"


def husky_8_in_a_sub_folder(world):
    world.write(world.repo / "web/.husky/_/.gitignore", "*")
    world.write(world.repo / "web/.husky/_/husky.sh", HOOK)
    for hook in ("pre-commit", "pre-push"):
        world.write(world.repo / "web/.husky" / hook, '#!/bin/sh\n. "$(dirname "$0")/_/husky.sh"\n', 0o755)
    repos.commit_all(world, world.repo)
    return "web/.husky"


def links_to_a_script(world):
    world.write(world.repo / "scripts/hook", HOOK, 0o755)
    repos.commit_all(world, world.repo)
    world.write(world.repo / ".git/info/exclude", ".hooks\n")
    (world.repo / ".hooks").mkdir()
    for hook in ("pre-commit", "pre-push"):
        (world.repo / ".hooks" / hook).symlink_to("../scripts/hook")
    return "./.hooks/"


def plain_hooks_in(path):
    def prepare(world):
        for hook in ("pre-commit", "pre-push"):
            world.write(world.repo / path / hook, HOOK, 0o755)
        return path

    return prepare


@pytest.mark.parametrize("prepare", [husky_9, husky_8_in_a_sub_folder, links_to_a_script])
def test_hooks_in_an_ignored_folder_run_for_plain_git(world, prepare):
    path = prepare(world)
    world.git("config", "core.hooksPath", path)
    tree = new(world)
    world.commit(tree, "a.txt", "x")
    world.git("push", "-q", "origin", "fix", cwd=tree)
    assert ran(world) == [f"pre-commit in {tree}", f"pre-push in {tree}"]
    assert run(world, "done", "fix").data["holds"] == ["1 unmerged commit"]


@pytest.mark.parametrize("path", ["../hooks", ".git/hooks", "node_modules/.hooks", "untracked-hooks"])
def test_hooks_that_no_worktree_can_have_run_in_its_session_and_for_tess(world, path):
    world.git("config", "core.hooksPath", plain_hooks_in(path)(world))
    other, config = world.make_repo("other"), (world.repo / ".git/config").read_text()
    commits = f"git -C {other} commit --allow-empty -m a; git commit --allow-empty -m b; touch over"
    tree = world.home / world.json("terminal", "fix", "--", commits)[0]["dir"]
    until((tree / "over").exists)
    run(world, "merge", "fix")
    assert ran(world) == [f"pre-commit in {tree}"] * 2
    assert (world.repo / ".git/config").read_text() == config


def test_ship_runs_hooks_that_were_set_up_after_the_worktree(world):
    world.use_github()
    tree = new(world)
    world.git("config", "core.hooksPath", husky_9(world))
    world.write(tree / "a.txt", "x")
    run(world, "ship", "fix")
    assert ran(world) == [f"pre-commit in {tree}", f"pre-push in {tree}"]


def test_git_crypt_files_are_readable_and_stay_encrypted_in_commits(world):
    repos.with_git_crypt(world)
    tree = new(world)
    assert (tree / "keys.secret").read_text() == "in the clear\n"
    assert world.git("status", "--porcelain", cwd=tree) == ""
    world.commit(tree, "keys.secret", "changed\n")
    assert world.git("cat-file", "blob", "fix:keys.secret").startswith("\0GITCRYPT")
    shutil.rmtree(tree)
    assert (new(world) / "keys.secret").read_text() == "changed\n"
    run(world, "done", "fix")
    run(world, "clean", "--drop", "fix")
    assert (world.repo / ".git/git-crypt/keys/default").exists()


def test_a_filter_may_be_a_script_of_the_project_with_an_ignored_key(world):
    world.write(world.repo / "tools/swap", '#!/bin/sh\ntr "$(cut -d: -f1 "$1")" "$(cut -d: -f2 "$1")"\n', 0o755)
    world.write(world.repo / ".key", "ab:ba\n")
    world.write(world.repo / ".gitignore", ".key\n")
    world.write(world.repo / ".gitattributes", "a.txt filter=swap\n")
    world.write(world.repo / "a.txt", "aab")
    for setting, value in (("clean", "./tools/swap .key"), ("smudge", "./tools/swap .key"), ("required", "true")):
        world.git("config", f"filter.swap.{setting}", value)
    repos.commit_all(world, world.repo)
    assert ((new(world) / "a.txt").read_text(), world.git("show", "fix:a.txt")) == ("aab", "bba")
    world.git("config", "filter.swap.smudge", "false")
    with pytest.raises(TessError, match="smudge filter swap failed"):
        new(world, "broken")
    assert branches(world) == ["fix", "main"]


def test_lfs_files_are_whole_and_a_missing_one_is_only_a_warning(world):
    repos.with_lfs(world)
    shutil.rmtree(world.origin)
    assert (new(world) / "model.bin").read_bytes() == b"weights\0" * 500
    shutil.rmtree(world.repo / ".git/lfs/objects")
    assert "are only pointers; run git lfs pull" in run(world, "new", "other").shown


def test_submodules_come_without_the_network_and_as_the_main_checkout_has_them(world):
    repos.with_submodules(world)
    config = (world.repo / ".git/config").read_text()
    (world.home / "origins").rename(world.home / "offline")
    tree = new(world)
    (world.home / "offline").rename(world.home / "origins")
    assert (tree / "vendor/lib/inner/README.md").exists()
    assert world.git("submodule", "status", "--recursive", cwd=tree).count("(") == 2
    assert (world.git("status", "--porcelain", cwd=tree), [*(tree / "unused").iterdir()]) == ("", [])
    assert (world.repo / ".git/config").read_text() == config
    assert run(world, "done", "fix", "--dry-run").data["holds"] == []

    world.git("switch", "-qc", "topic", cwd=tree / "vendor/lib")
    world.commit(tree / "vendor/lib", "a.txt", "x")
    world.git("switch", "-q", "--detach", "HEAD~", cwd=tree / "vendor/lib")
    assert run(world, "done", "fix").data["holds"] == ["commits in its submodules"]
    run(world, "reopen", "fix")
    world.git("push", "-q", "origin", "topic", cwd=tree / "vendor/lib")
    assert "topic" in branches(world, world.home / "origins/lib.git")
    assert "topic" not in branches(world, world.repo / "vendor/lib")
    shutil.rmtree(tree)
    assert (new(world) / "vendor/lib/inner/README.md").exists()


def test_submodules_that_moved_on_or_are_new_in_the_base_are_fetched(world):
    repos.with_submodules(world)
    world.git("config", "--global", "protocol.file.allow", "always")
    world.commit(lib := world.home / "src/lib", "later.txt", "x")
    world.git("push", "-q", cwd=lib)
    land_on_origin(world, "theirs.txt", "x")
    world.git("submodule", "update", "-q", "--init", "--remote", "vendor/lib", cwd=(other := world.home / "colleague"))
    world.git("submodule", "add", "-q", world.make_repo("fresh"), cwd=other)
    repos.commit_all(world, other)
    tree = new(world)
    assert (tree / "vendor/lib/later.txt").exists() and (tree / "fresh/README.md").exists()
    shutil.rmtree(world.home / "origins/lib.git")
    assert "the submodule vendor/lib is not checked out" in run(world, "new", "other").shown


def test_a_sparse_checkout_and_its_own_settings_come_along(world):
    for path in ("api/a.txt", "web/b.txt"):
        world.commit(world.repo, path, "x")
    world.git("sparse-checkout", "set", "api")
    world.git("config", "--worktree", "user.email", "work@example.com")
    tree = new(world)
    for _ in range(2):
        assert ((tree / "api/a.txt").exists(), (tree / "web").exists()) == (True, False)
        assert world.git("config", "user.email", cwd=tree) == "work@example.com"
        assert world.git("status", "--porcelain", cwd=tree) == ""
        run(world, "done", "fix")
        run(world, "reopen", "fix")


def test_what_worktreeinclude_names_is_copied_if_git_ignores_it(world):
    world.commit(world.repo, ".gitignore", "*.local\ncerts/\n.npmrc\ncache\n")
    world.write(
        world.repo / ".worktreeinclude", "\ufeff*.local\r\n\r\n# keys\r\ncerts/\r\n!old.local\r\nloose\r\n*.key\r\n"
    )
    wanted = [".npmrc", ":odd name.local", "api/app.local", "certs/dev/a.pem"]
    for path in (*wanted, "old.local", "loose", "cache/x", "new.key"):
        world.write(world.repo / path, path, 0o600)
    world.write(world.repo / ".gitignore", (world.repo / ".gitignore").read_text() + "*.key\n")
    world.write("src/shared.txt", "shared")
    (world.repo / "link.local").symlink_to("../shared.txt")
    made = run(world, "new", "fix")
    tree = world.home / made.data["dir"]
    assert world.git("ls-files", "--others", cwd=tree).splitlines() == [*wanted, "link.local"]
    assert ((tree / "certs/dev/a.pem").stat().st_mode & 0o777, (tree / "link.local").read_text()) == (0o600, "shared")
    assert "not copying new.key, which this branch does not ignore" in made.shown
    world.write(world.repo / "api/app.local", "newer")
    assert run(world, "env", "fix").data == [str(tree / "api/app.local")]
    assert run(world, "done", "fix").data["holds"] == []
