import pytest

from tess.base.errors import TessError
from tests.support.features import ODD_GITCONFIG, branches, contents, new, run
from tests.support.user import ScriptedUser


def test_the_merged_result_is_tested_and_a_dirty_target_keeps_its_work(world):
    tree = new(world)
    world.write(tree / "feature.txt", "x\n")
    world.commit(world.repo, "moved-on.txt", "x")
    world.write(world.repo / "README.md", "staged")
    world.git("add", "README.md")
    world.write(world.repo / "README.md", "unstaged")
    world.write(".gitconfig", (world.home / ".gitconfig").read_text() + ODD_GITCONFIG)
    before = world.git("rev-parse", "main")
    world.env["TESS_TEST_CMD"] = "test ! -e moved-on.txt"
    with pytest.raises(TessError, match="tests of fix failed"):
        run(world, "merge", "fix")
    assert world.git("rev-parse", "main") == before

    world.env["TESS_TEST_CMD"] = "test -e moved-on.txt -a -e feature.txt"
    run(world, "merge", "fix", "--done")
    world.write(".gitconfig", "")
    assert world.git("log", "-1", "--format=%s", "main^2") == "Update feature.txt"
    assert world.git("status", "--porcelain") == "MM README.md"
    assert (world.repo / "feature.txt").exists()
    assert branches(world) == ["main"]


@pytest.mark.parametrize("name", ["README.md", "untracked.txt", "ignored.db"])
def test_uncommitted_work_in_the_target_is_never_overwritten(world, name):
    world.commit(new(world), name, "the feature's")
    world.write(world.repo / ".git/info/exclude", "*.db")
    world.write(world.repo / name, "mine")
    with pytest.raises(TessError, match=f"would overwrite uncommitted {name}"):
        run(world, "merge", "fix")
    assert (world.repo / name).read_text() == "mine"


def test_a_conflict_is_predicted_before_anything_is_touched(world):
    tree = new(world)
    world.commit(tree, "README.md", "ours\n")
    world.write(tree / "loose.txt", "x")
    world.commit(world.repo, "README.md", "theirs\n")
    before = contents(tree), contents(world.repo), world.git("for-each-ref")
    assert "conflicts with main in README.md" in world.tess("merge", "fix", "--yes", code=1).stdout
    assert run(world, "merge", "fix", "--dry-run").data["repos"][0]["conflicts"] == ["README.md"]
    assert (contents(tree), contents(world.repo), world.git("for-each-ref")) == before


def test_a_merge_does_not_read_whole_checkouts_again_when_nothing_has_moved(world):
    head = world.commit(new(world), "a.txt", "x")
    world.env["GIT_TRACE"] = str(trace := world.home / "trace")
    run(world, "merge", "fix", "--yes")
    assert 0 < trace.read_text().count("git status") <= 5
    assert world.git("rev-parse", "main") == head


def test_a_target_that_is_not_checked_out_moves_alone(world):
    head = world.commit(new(world), "a.txt", "x")
    world.git("switch", "-q", "-c", "elsewhere")
    run(world, "merge", "fix")
    assert world.git("rev-parse", "main") == head
    assert not (world.repo / "a.txt").exists()
    with pytest.raises(TessError, match="nothing that main lacks"):
        run(world, "merge", "fix")


def test_a_conflict_in_one_repo_stops_them_all(world):
    api = world.make_repo("api")
    root = new(world, "fix", "--repo", f"app,{api}")
    world.commit(root / "app", "a.txt", "x")
    world.commit(root / "api", "README.md", "ours\n")
    world.commit(api, "README.md", "theirs\n")
    assert run(world, "merge", "fix").result.code == 1
    assert not (world.repo / "a.txt").exists()


def test_a_target_that_is_being_rebased_is_left_alone(world):
    world.commit(new(world), "a.txt", "x")
    before = world.commit(world.repo, "mine.txt", "x")
    world.git("rebase", "--exec", "false", "HEAD~", code=1)
    with pytest.raises(TessError, match="in the middle of a rebase"):
        run(world, "merge", "fix")
    assert world.git("rev-parse", "main") == before


def test_a_repo_that_fails_last_says_what_has_merged_and_a_second_run_finishes(world):
    api = world.make_repo("api")
    root = new(world, "fix", "--repo", f"app,{api}")
    heads = [world.commit(root / repo, "a.txt", "x") for repo in ("app", "api")]
    lock = world.write(api / ".git/index.lock", "")
    with pytest.raises(TessError, match=r"merged in app but not in api.*tess merge fix"):
        run(world, "merge", "fix", "--done")
    assert root.exists()
    lock.unlink()
    run(world, "merge", "fix")
    assert [world.git("rev-parse", "main", cwd=repo) for repo in (world.repo, api)] == heads


def test_tearing_down_is_offered_afterwards_and_yes_does_not_stand_for_it(world):
    tree = new(world)
    world.commit(tree, "a.txt", "x")
    pane = world.terminal("sh", "-c", "tess merge fix --yes; echo exit $?; exec cat")
    world.await_text(pane, "exit 0")
    world.commit(tree, "b.txt", "x")
    assert run(world, "merge", "fix", user=ScriptedUser(True, False)).asked[1].startswith("Tear down fix")
    world.commit(tree, "c.txt", "x")
    assert run(world, "merge", "fix", user=ScriptedUser(True, True)).data["torn_down"]
    assert not tree.exists()


@pytest.mark.parametrize("kind", ["submodule", "apart", "apart/.git"])
def test_the_files_move_with_the_branch_wherever_the_git_folder_is(world, kind):
    if kind == "submodule":
        world.git(
            "-c", "protocol.file.allow=always", "submodule", "-q", "add", world.make_repo("lib"), "lib", cwd=world.repo
        )
        checkout = world.repo / "lib"
    else:
        (world.home / kind).parent.mkdir(exist_ok=True)
        world.git(
            "clone", "-q", f"--separate-git-dir={world.home / kind}", world.origin, checkout := world.home / "lib"
        )
    world.commit(run(world, "new", "fix", cwd=checkout).data["dir"], "a.txt", "x")
    run(world, "merge", "fix")
    assert ((checkout / "a.txt").exists(), world.git("status", "--porcelain", cwd=checkout)) == (True, "")


def test_a_bare_repository_behind_a_git_file_gets_no_files(world):
    world.git("clone", "-q", "--bare", world.origin, (top := world.home / "lib") / ".bare")
    world.write(top / ".git", "gitdir: ./.bare\n")
    head = world.commit(run(world, "new", "fix", cwd=top).data["dir"], "a.txt", "x")
    run(world, "merge", "fix")
    assert (world.git("rev-parse", "main", cwd=top), (top / "a.txt").exists()) == (head, False)


def test_two_merges_at_once_both_land_and_the_second_is_tested_with_the_first(world):
    for name in "ab":
        world.commit(new(world, name), name, "x")
    world.env["TESS_TEST_CMD"] = 'echo * >> "$HOME/tested"'
    assert [merge.wait(90) for merge in [world.start("tess", "merge", name, "--yes") for name in "ab"]] == [0, 0]
    assert (world.git("status", "--porcelain"), world.git("ls-files").split()) == ("", ["README.md", "a", "b"])
    assert (world.home / "tested").read_text().splitlines()[1] == "README.md a b"


def test_a_conflict_that_a_stash_left_stops_it(world):
    world.write((tree := new(world)) / "README.md", "stashed\n")
    world.git("stash", "-q", cwd=tree)
    world.commit(tree, "README.md", "committed\n")
    world.git("stash", "pop", cwd=tree, code=1)
    with pytest.raises(TessError, match=r"unresolved conflicts in README\.md; resolve"):
        run(world, "merge", "fix")
