from tess.sessions.worktrees import changes
from tests.support.features import ODD_GITCONFIG, land_on_origin, new, run
from tests.support.world import until


def test_diff_counts_only_the_features_own_work_whatever_the_git_settings(world):
    world.commit(world.repo, "old name.txt", "a\nb\nc\nd\n")
    world.git("push", "-q")
    land_on_origin(world, "theirs.txt", "x\n")
    world.git("fetch", "-q")
    tree = new(world)
    world.commit(tree, "committed.txt", "1\n2\n", "Add two lines")
    world.git("mv", "old name.txt", "nouveau né.txt", cwd=tree)
    world.write(tree / "README.md", "\x1b[2Jchanged\n")
    world.write(tree / "picture.png", b"\0\1")
    world.write(tree / "[odd]*.txt", "new\n")
    world.write(tree / "empty", "")
    land_on_origin(world, "later.txt", "x\n")
    world.git("fetch", "-q")
    status = world.git("status", "--porcelain", cwd=tree)

    [found] = run(world, "diff", "fix", "--full").data
    assert (found["commits"], found["behind"]) == (["Add two lines"], 1)
    assert {file["path"]: (file["added"], file["removed"]) for file in found["files"]} == {
        "README.md": (1, 1),
        "[odd]*.txt": (1, 0),
        "committed.txt": (2, 0),
        "empty": (0, 0),
        "nouveau né.txt": (0, 0),
        "picture.png": (0, 0),
    }
    assert "committed.txt" not in found["uncommitted"]
    assert world.git("status", "--porcelain", cwd=tree) == status
    world.write(".gitconfig", ODD_GITCONFIG)
    assert world.json("diff", "fix", "--full", env={"LC_ALL": "C"}) == [found]
    screen = world.tess("diff", "fix", "--full").stdout
    assert "+changed" in screen
    assert "\x1b" not in screen


def test_counts_drift_and_shared_files_are_stored(world):
    one, two, three = (new(world, name) for name in ("one", "two", "three"))
    world.commit(one, "README.md", "one\n")
    world.write(two / "README.md", "two\nlines\n")
    world.commit(world.repo, "moved.txt", "x")
    for folder in (one, three):
        changes.refresh(folder)
    changes.refresh_later([one, two])
    stored = until(lambda: changes.stored()[str(two)].files and changes.stored())
    assert stored[str(one)] == (1, 1, 1, 1, 1, False, {str(two): ["README.md"]}, "")
    assert stored[str(two)].summary() == "1 file +2 −1 · base +1"
    assert stored[str(three)].shared == {}
    run(world, "done", "two")
    assert changes.stored()[str(one)].shared == {}
