"""Undo in repositories as people really have them, and when it is disturbed."""

import shutil
import time
from pathlib import Path

import pytest

from tess.base.errors import TessError
from tess.sessions.agents.base.hooks import Hook
from tess.sessions.turns import checkpoint, history, recording, restore
from tests.sessions.turns.test_undo import POEM, Session
from tests.support import repositories


@pytest.fixture
def own(world):
    world.commit(world.repo, "poem", POEM)
    return Session(world, world.repo)


def test_lfs_files_return_after_their_objects_were_pruned(world, own):
    repositories.with_lfs(world)
    start = own.state()
    own.turn("echo new > model.bin; git commit -qam Theirs; echo loose > more.bin")
    end = own.state()
    own.undo()
    assert own.state() == start
    shutil.rmtree(own.dir / ".git/lfs/objects")
    own.redo()
    assert own.state() == end


def test_redo_has_every_lfs_file_of_its_commits_however_big(world, own, monkeypatch):
    monkeypatch.setattr(checkpoint, "MAX_FILE_BYTES", 10_000)
    repositories.with_lfs(world)
    own.turn("for size in 20000 30000; do yes | head -c $size > model.bin; git commit -qam Theirs; done")
    own.undo()
    shutil.rmtree(own.dir / ".git/lfs/objects")
    own.redo()
    assert (own.dir / "model.bin").read_text() == "y\n" * 15_000
    assert world.git("cat-file", "--filters", "HEAD~:model.bin", cwd=own.dir).count("y") == 10_000


def test_encrypted_files_go_back_in_the_clear(world, own):
    repositories.with_git_crypt(world)
    start = own.state()
    own.turn("echo theirs >> keys.secret; git commit -qam Theirs")
    own.sh("echo mine >> keys.secret")
    assert "mine" in Path(own.undo().copies, "keys.secret").read_text()
    assert own.state() == start


def test_an_edit_that_a_filter_hides_is_set_aside(world, own):
    world.git("config", "filter.strip.clean", "sed /^out/d", cwd=own.dir)
    world.commit(own.dir, ".gitattributes", "book filter=strip\n")
    own.turn("echo code > book")
    own.sh("echo output >> book")
    assert Path(own.undo().copies, "book").read_text() == "code\noutput\n"


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_edits_to_files_that_git_overlooks_are_seen(own, mark):
    own.turn("perl -pi -e 's/line 1$/theirs/' poem; git commit -qam Theirs")
    own.sh(f"git update-index {mark} poem README.md; perl -pi -e 's/line 18/mine/' poem")
    own.turn("echo theirs > README.md")
    own.undo(2)
    assert (own.dir / "poem").read_text() == POEM.replace("line 18", "mine")
    assert "theirs" not in (own.dir / "README.md").read_text()


def test_a_sparse_checkout_stays_sparse(own):
    own.sh("mkdir in out; echo 1 | tee in/a out/b; git add .; git commit -qm Both; git checkout -qb side")
    own.sh("echo 2 | tee in/a out/b; git commit -qam Side; git checkout -q main; git sparse-checkout set in")
    start = own.state()
    own.turn("git merge -q side")
    end = own.state()
    own.undo()
    assert own.state() == start
    own.redo()
    assert own.state() == end


def test_a_committed_file_keeps_its_line_ends_and_its_privacy(world, own):
    world.commit(own.dir, ".gitattributes", "* text=auto\n")
    own.sh(r"printf 'one\r\n' > dos; git add dos; git commit -qm Dos")
    own.turn(r"printf 'two\r\n' >> dos; echo 1 > key; chmod 600 key; git add .; git commit -qm Theirs")
    own.undo()
    assert (own.dir / "dos").read_bytes() == b"one\r\n" and not own.sh("git status --short")
    own.redo()
    assert own.sh("find key -perm 600") == "key"


def test_an_edit_between_two_turns_is_set_aside_although_the_second_replaced_it(own):
    own.turn("echo theirs > new")
    own.sh("echo mine > new")
    own.turn("echo again > new")
    assert Path(own.undo(2).copies, "new.between-turns-1").read_text() == "mine\n"


def test_an_edit_before_the_agent_wakes_again_is_not_the_turns(own):
    own.turn("echo 1 > a")
    own.sh("echo mine > b")
    recording.note(own.record, Hook("prompt", text="<task-notification>done"))
    recording.note(own.record, Hook("tool", tool="shell", command="true"))
    own.sh("echo 2 > c")
    recording.note(own.record, Hook("stop"))
    own.undo(2)
    assert own.sh("git status --short") == "?? b"


def test_a_commit_made_after_an_unreported_interrupt_stays(own, monkeypatch):
    own.turn("echo 1 > a", ends=False)
    now = int(time.time())
    monkeypatch.setattr(history, "_stopped_at", lambda record: now + 5)
    own.sh(f"echo mine > b; touch -d @{now + 60} b; git add b; GIT_COMMITTER_DATE='{now + 60} +0000' git commit -qm Me")
    own.undo()
    assert own.sh("git log -1 --format=%s; git status --short; cat b") == "Me\nmine"


def test_an_undo_that_was_cut_short_is_finished_and_redone_whole(own, monkeypatch):
    start = own.state()
    own.turn("echo 1 > a; git add a; git commit -qm Theirs")
    end = own.state()

    def killed(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(restore, "_files", killed)
        own.undo()
    own.undo()
    assert own.state() == start
    own.redo()
    assert own.state() == end


def test_an_undo_that_changed_nothing_leaves_nothing_to_redo(own):
    own.turn("echo 1 > a; git add a; touch .git/index.lock")
    with pytest.raises(TessError, match=r"index\.lock"):
        own.undo()
    with pytest.raises(TessError, match="nothing to redo"):
        own.redo()
