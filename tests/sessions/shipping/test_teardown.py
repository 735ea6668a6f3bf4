"""`done` and `reopen` with real sessions."""

from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tess.base.errors import TessError
from tests.support.features import branches, new, run, worktrees
from tests.support.world import until


def start(world, name, *words):
    assert world.repo
    world.tess("terminal", name, *words)
    return next(row for row in run(world, "status").data if name in (row["name"], ".") and row["state"] != "died")


def names(world):
    return sorted(row["name"] for row in run(world, "status").data)


def alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def test_done_touches_only_the_session_it_names(world):
    rows = {name: start(world, name) for name in ("fix", "fix-two", "v1.2", "v1_2")}
    world.tmux("kill-pane", "-t", rows["fix"]["pane"])
    world.type(rows["fix-two"]["pane"], "clear; cat")
    screen = until(lambda: not (text := world.screen(rows["fix-two"]["pane"])).strip() and [text])
    for name in ("v1.2", "v1_2"):
        world.write(Path(rows[name]["dir"], name), "x")
        assert [file["path"] for file in run(world, "diff", name).data[0]["files"]] == [name]
    run(world, "done", "fix")
    run(world, "done", "v1.2")
    assert names(world) == ["fix-two", "v1_2"]
    assert [world.screen(rows["fix-two"]["pane"])] == screen
    assert world.tmux("display", "-p", "-t", rows["fix-two"]["pane"], "#{pane_current_command}") == "cat"
    assert sorted(path.parent.name for path in worktrees(world)) == ["fix-two", "v1_2"]


def test_in_the_main_checkout_only_the_agent_stops(world):
    name = start(world, ".")["name"]
    mine = world.write(world.repo / "mine.txt", "x\n")
    assert [file["path"] for file in run(world, "diff", name).data[0]["files"]] == ["mine.txt"]
    with pytest.raises(TessError, match="works on main itself"):
        run(world, "ship", name)
    with pytest.raises(TessError, match="tess did not make"):
        run(world, "rm", name)
    assert run(world, "done", name).data["removed"] == ""
    assert (names(world), mine.exists(), branches(world)) == ([], True, ["main"])
    run(world, "reopen", name)
    assert names(world) == [name]


def test_processes_that_ignore_sighup_end_and_those_of_others_live(world):
    stubborn = world.write("stubborn", 'trap "" HUP TERM\nsleep 300 &\necho $$ $! > "$HOME/$1"\nwait\n')
    pids = {}
    for name in ("one", "two"):
        start(world, name, f"sh {stubborn} {name}")
        file = world.home / name
        pids[name] = list(map(int, until(lambda file=file: file.exists() and file.read_text()).split()))
    run(world, "done", "one")
    assert [alive(pid) for name in pids for pid in pids[name]] == [False, False, True, True]


def test_a_worktree_stays_until_its_last_session_is_done(world):
    tree = Path(start(world, "fix")["dir"])
    world.tess("terminal", ".", cwd=tree)
    [guest] = set(names(world)) - {"fix"}
    assert run(world, "done", "fix").data["staying"] == [guest]
    assert tree.exists()
    assert run(world, "rm", "fix").data["stopped"] == [guest]
    assert (tree.exists(), names(world)) == (False, [])


def test_done_can_be_typed_in_the_sessions_own_pane(world):
    row = start(world, "fix")
    world.type(row["pane"], "echo $PORT > port.txt; tess done fix --yes")
    until(lambda: not Path(row["dir"]).exists())
    run(world, "reopen", "fix")
    assert int(Path(row["dir"], "port.txt").read_text()) == run(world, "wt").data[0]["port"]


def test_reopen_revives_after_a_reboot_but_not_what_was_killed(world):
    for name in ("one", "killed"):
        start(world, name)
    run(world, "kill", "killed")
    world.tmux("kill-server")
    until(lambda: {row["state"] for row in run(world, "status").data} == {"died"})
    assert [each["name"] for each in run(world, "reopen").data] == ["one"]
    assert [row["name"] for row in run(world, "status").data if row["state"] != "died"] == ["one"]
    new(world, "no-session")
    run(world, "done", "all")
    assert (names(world), len(worktrees(world))) == ([], 1)


def test_an_agent_gets_a_conflict_and_comes_back_with_its_conversation(world):
    world.use_claude()
    world.tess("claude", "fix", "SAY: remember the marmalade")
    tree = Path(world.await_state("fix", "idle")["dir"])
    world.commit(tree, "README.md", "ours\n")
    world.commit(world.repo, "README.md", "theirs\n")
    world.tess("done", "fix", "--yes")
    world.tess("reopen", "fix")
    world.await_state("fix", "idle")
    assert world.json("merge", "fix", "--resolve", code=1)["handed_to"] == "fix"
    log = world.home / "model.jsonl"
    until(
        lambda: any("marmalade" in line and "conflicts in README.md" in line for line in log.read_text().splitlines())
    )


def test_what_was_open_all_along_is_not_said_to_be_reopened(world):
    start(world, "fix"), new(world, "bare")
    for name in ("fix", "bare"):
        user = run(world, "reopen", name)
        assert (user.result.spoken, "✓" in user.shown) == (f"{name} is open already.", False)
    run(world, "kill", "fix")
    assert run(world, "reopen", "fix").result.spoken == "Reopened fix."
