import pytest

from tess.base.errors import TessError
from tests.support.features import new, run


def test_a_result_holds_for_exactly_the_files_that_were_tested(world):
    tree = new(world)
    world.env["TESS_TEST_CMD"] = 'echo run >> "$HOME/runs"; grep -q good a.txt'
    world.write(tree / "a.txt", "bad")
    assert run(world, "test", "fix").result.code == 1
    world.write(tree / "a.txt", "good")
    with pytest.raises(TessError, match="no failed test run on its files as they are now"):
        run(world, "forward", "fix", "tests")
    objects = world.git("count-objects")
    assert run(world, "test", "fix").result.code == 0
    assert (world.git("count-objects"), world.git("status", "--porcelain", cwd=tree)) == (objects, "?? a.txt")
    assert "has already passed" in run(world, "merge", "fix").shown
    assert len((world.home / "runs").read_text().split()) == 2


def test_changes_that_git_was_told_to_overlook_are_not_what_is_tested(world):
    world.commit(tree := new(world), "a.txt", "bad")
    world.git("update-index", "--assume-unchanged", "a.txt", cwd=tree)
    world.write(tree / "a.txt", "good")
    world.env["TESS_TEST_CMD"] = "grep -q good a.txt"
    assert run(world, "test", "fix").result.code == 0
    with pytest.raises(TessError, match="tests of fix failed"):
        run(world, "merge", "fix")


def test_a_sparse_partial_clone_tests_the_whole_commit(world):
    for path in ("api/a.txt", "web/b.txt"):
        world.commit(world.repo, path, path)
    world.git("push", "-q")
    world.git("config", "uploadpack.allowFilter", "true", cwd=world.origin)
    world.git("clone", "-q", "--filter=blob:none", "--sparse", f"file://{world.origin}", thin := world.home / "thin")
    world.git("sparse-checkout", "set", "api", cwd=thin)
    tree = run(world, "new", "fix", cwd=thin).data["dir"]
    world.write(f"{tree}/api/new.txt", "x")
    world.env["TESS_TEST_CMD"] = "grep -q web web/b.txt && test -e api/new.txt"
    run(world, "ship", "fix")
    world.commit(thin, "api/moved-on.txt", "x")
    run(world, "merge", "fix")
    assert (world.git("status", "--porcelain", cwd=thin), (thin / "api/new.txt").exists(), (thin / "web").exists()) == (
        "",
        True,
        False,
    )


@pytest.mark.parametrize(("verb", "most"), [("test", 2), ("sync", 1), ("ship", 6), ("merge", 8)])
def test_a_worktree_is_not_read_again_where_nothing_can_have_changed(world, verb, most):
    world.commit(new(world), "a.txt", "work")
    world.env |= {"TESS_TEST_CMD": "true", "GIT_TRACE": str(trace := world.home / "trace")}
    assert not run(world, verb, "fix").result.code
    assert 0 < trace.read_text().count("built-in: git status") <= most
