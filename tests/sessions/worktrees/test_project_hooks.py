import pytest

from tess.base.errors import TessError
from tests.support.features import Agreeable, new, run

LOG = '#!/bin/sh\necho "$TESS_EVENT $TESS_NAME $TESS_BRANCH $TESS_TARGET $(basename "$PWD")" >> "$HOME/log"\n'


def log(world):
    file = world.home / "log"
    return file.read_text().splitlines() if file.exists() else []


def test_the_users_hooks_run_in_order_and_a_failing_before_hook_stops_the_action(world):
    events = ["after_worktree_create", "before_merge", "after_merge", "before_worktree_remove", "after_worktree_remove"]
    for event in events:
        world.write(f".config/tess/hooks/{event}", LOG + 'echo "not today"; test ! -e "$HOME/veto"\n', 0o755)
    veto = world.write("veto", "")
    assert "after_worktree_create exited 1" in run(world, "new", "fix", cwd=world.repo).shown
    tree = world.home / "worktrees/fix/app"
    world.commit(tree, "a.txt", "x")
    for verb in ("merge", "done"):
        refused = world.tess(verb, "fix", "--yes", code=1)
        assert ("not today" in refused.stdout, "stopped, because the hook" in refused.stderr) == (True, True)
    assert (tree.exists(), (world.repo / "a.txt").exists()) == (True, False)
    veto.unlink()
    run(world, "merge", "fix", "--done")
    assert [line.split()[0] for line in log(world)[3:]] == events[1:]
    assert log(world)[1] == "before_merge fix fix main app"


def test_a_repositorys_hooks_need_one_yes_and_another_when_they_change(world):
    world.write(world.repo / ".tess/hooks/after_worktree_create", LOG, 0o755)
    assert "--trust" in world.tess("new", "one", "--yes", code=1).stderr
    assert run(world, "ls").data == []
    assert "not trusted" in run(world, "new", "one", user=Agreeable(False)).shown
    assert log(world) == []
    world.tess("new", "two", "--trust")
    assert run(world, "new", "three").asked == []
    assert len(log(world)) == 2
    world.write(world.repo / ".tess/hooks/helper.sh", "echo new")
    assert "changed since" in run(world, "new", "four", user=Agreeable(False)).asked[0]
    assert len(log(world)) == 2


@pytest.mark.parametrize(
    ("text", "mode", "cause"),
    [
        ("#!/bin/sh\n", 0o644, "not executable"),
        ("#!/bin/sh\r\n", 0o755, "line ends"),
        ("sleep 60", 0o755, "did not end"),
    ],
)
def test_a_before_hook_that_cannot_finish_stops_the_action(world, text, mode, cause):
    tree = new(world)
    world.env["TESS_HOOK_TIMEOUT"] = "0.2"
    world.write(".config/tess/hooks/before_worktree_remove", text, mode)
    with pytest.raises(TessError, match=cause):
        run(world, "rm", "fix")
    assert tree.exists()
