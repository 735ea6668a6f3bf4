"""`tess resume` from the outside: listing, the picker, and reopening with real agents."""

import shutil

import psutil
import pytest

from tess.sessions.history import index, resume
from tess.sessions.history.index import backlog
from tess.sessions.history.readers import READERS
from tests.support.history import past
from tests.support.user import ScriptedUser
from tests.support.world import until


def jobs(world):
    def ours(process):
        try:
            return process.cmdline()[-1:] == ["index"] and process.environ().get("HOME") == str(world.home)
        except psutil.Error:
            return False

    return list(filter(ours, psutil.process_iter()))


def test_without_a_terminal_it_lists_and_a_job_fills_in_the_rest_and_ends(world):
    assert world.tess("resume").stdout == "no past sessions yet\n"
    old, _ = past(world, "invoice totals \x1b]0;x\x07are off by a cent", "Rounding happens once now.", days=3)
    new, _ = past(world, "retry failed webhook deliveries", agent="codex", dir="src/my-api")
    listed = world.json("resume", "--plain")
    assert [(row["id"], row["agent"], row["dir"]) for row in listed] == [
        (new, "codex", str(world.home / "src/my-api")),
        (old, "claude", str(world.home / "src/app")),
    ]
    assert listed[1]["summary"] == "invoice totals are off by a cent → Rounding happens once now"
    assert listed[0]["updated"] > listed[1]["updated"]
    until(lambda: not backlog.note() and not jobs(world), 200)
    assert world.json("resume", "wrong", "billing", "amounts")[0]["id"] == old
    assert "no past session fits" in world.tess("resume", "zebra").stdout
    assert "indexed 2 past sessions" in world.tess("resume", "--refresh").stdout
    assert "over 10,000 characters" in world.tess("resume", "word " * 3000, code=1).stderr


def test_a_damaged_index_is_made_again(world):
    key, _ = past(world, "rotate the signing keys")
    world.write(".cache/tess/history/index.db", "not a database" * 100)
    assert [row["id"] for row in world.json("resume", "--plain")] == [key]
    until(lambda: not backlog.note() and not jobs(world), 200)
    index.db().execute("PRAGMA wal_checkpoint(TRUNCATE)")  # or its pages may still be whole in the log
    index.db().close()
    file = world.home / ".cache/tess/history/index.db"
    file.write_bytes(file.read_bytes()[:4096].ljust(file.stat().st_size, b"x"))
    assert "was damaged" in world.tess("resume", "--plain", code=1).stderr
    assert [row["id"] for row in world.json("resume", "--plain")] == [key]


def test_the_picker_ranks_as_you_type_and_escape_opens_nothing(world):
    past(world, "retry failed webhook deliveries")
    past(world, "speed up the thumbnails", "ok", "also \x1b[2Jdrop the watermark", days=5, agent="codex", dir="src/web")
    backlog.complete()
    pane = world.terminal("tess", "resume", "--plain")
    world.await_text(pane, "retry failed webhook")
    world.tmux("send-keys", "-t", pane, "-l", "watermrak")
    screen = world.await_text(pane, "also drop the watermark")
    assert "▸   5d  codex" in screen
    assert "~/src/web" in screen
    world.tmux("send-keys", "-t", pane, "Escape")
    assert "nothing reopened" in world.await_text(pane, "[exit 0]")
    assert world.json("status") == []


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_torn_down_session_comes_back_with_its_conversation_and_is_never_twinned(world, agent):
    getattr(world, f"use_{agent}")()
    world.tess(agent, "quorum", "SAY: the zookeeper quorum is five")
    until(lambda: "is five" in world.tess("report", "quorum").stdout)
    folder = world.await_state("quorum", "idle")["dir"]
    world.tess("done", "quorum", "--yes")
    pane = world.terminal("tess", "resume", "zookeeper")
    world.await_text(pane, "search ▸ zookeeper")
    world.tmux("send-keys", "-t", pane, "Enter")
    world.await_text(pane, "Bring it back as it was?")
    world.type(pane, "y")
    world.await_text(pane, f"resume quorum ({agent})", 90)
    row = world.row("quorum")
    assert row["dir"] == folder
    world.await_text(row["pane"], "quorum is five")
    (conversation,) = index.documents(READERS)
    assert resume.reopen(ScriptedUser(), conversation).pane == row["pane"]


def test_a_deleted_worktree_that_tess_never_made_is_offered_and_made_again(world, monkeypatch):
    world.use_claude()
    monkeypatch.chdir(world.repo)
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    folder = world.home / "my-trees/by-hand"
    world.git("worktree", "add", "-b", "by-hand", folder)
    world.commit(folder, "work.txt", "kept\n")
    world.run("claude", "-p", "SAY: the ledger balances", cwd=folder)
    shutil.rmtree(folder)
    backlog.complete()
    (conversation,) = index.documents(READERS)
    assert resume.reopen(ScriptedUser(False), conversation) is None
    assert not folder.exists()
    row = resume.reopen(ScriptedUser(True), conversation)
    assert (folder / "work.txt").read_text() == "kept\n"
    assert (row.dir, row.branch) == (str(folder), "by-hand")
    world.await_text(row.pane, "the ledger balances")
