import pytest

from tess.base.errors import TessError
from tests.support.features import ODD_GITCONFIG, branches, contents, new, run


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
