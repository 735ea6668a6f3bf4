"""Undo against real git. The hooks' reports are made here; test_agents.py has real agents make them."""

import os
import time

import pytest

from tess.base.errors import TessError
from tess.sessions.agents.base.hooks import Hook
from tess.sessions.panes import activity
from tess.sessions.store import queue, records
from tess.sessions.store.records import Record
from tess.sessions.turns import checkpoint, history, log, recording, undo, vaults
from tests.support import features
from tests.support.features import ODD_GITCONFIG, contents

POEM = "".join(f"line {number}\n" for number in range(20))


class Session:
    def __init__(self, world, folder, name="fix", feature=""):
        self.world, self.dir = world, folder
        self.record = Record(f"id-{name}", name, "claude", dir=str(folder), feature=feature)
        records.add(self.record)

    def sh(self, script):
        usable = {"GIT_CONFIG_PARAMETERS": "'diff.orderFile=/dev/null' 'core.ignoreStat=false'"}
        return self.world.run("sh", "-ec", script, cwd=self.dir, env=usable).stdout.strip()

    def turn(self, script="", ends=True):
        recording.note(self.record, Hook("prompt", text=f"[tess:abc123] do {script}"))
        if script:
            recording.note(self.record, Hook("tool", tool="shell", command=script))
            self.sh(script)
        if ends:
            recording.note(self.record, Hook("stop"))

    def state(self):
        asked = "git status --porcelain=v2 -b -uall; git ls-files -s; git show-ref || :"
        return contents(self.dir), self.sh(asked)

    def undo(self, turns=1, dry_run=False):
        return undo.undo(self.record, turns, dry_run)

    def redo(self):
        return undo.redo(self.record, False)


@pytest.fixture
def own(world):
    """A session in the user's own checkout."""
    world.commit(world.repo, "poem", POEM)
    world.commit(world.repo, ".gitignore", ".env\nbuild/\n")
    return Session(world, world.repo)


@pytest.mark.parametrize("settings", ["", ODD_GITCONFIG])
def test_commits_index_and_files_go_back_and_return_even_after_gc(world, own, settings):
    own.sh("echo stashed >> poem; git stash -q; echo staged >> poem; git add poem; echo loose >> poem")
    own.sh("echo mine > 'new\n\"é\" file'; echo secret > key; chmod 600 key; ln -s poem link; mkdir d; echo x > d/x")
    world.write(".gitconfig", (world.home / ".gitconfig").read_text() + settings)
    start, git_data = own.state(), contents(own.dir / ".git")
    own.turn("true")
    assert contents(own.dir / ".git") == git_data
    own.turn("git reset -q --hard; rm -r key link new* d; echo f > d; mkdir -p a/b; echo 1 > a/b/c; git add a")
    own.turn("git commit -qm Theirs; chmod +x poem; git add poem; echo more >> README.md")
    end, collect = own.state(), "git reflog expire --expire-unreachable=now --all; git gc -q --prune=now"
    own.sh(collect)
    assert own.undo(2, dry_run=True).checkouts[0].removed == ["Theirs"]
    assert own.state() == end
    own.undo(2)
    assert own.state() == start
    own.sh(collect)
    own.redo()
    assert own.state() == end
    own.sh("git fsck --no-dangling")
    first, second = (message.text for message in queue.unread(own.record))
    assert "undone your last 2 turns" in first and "a/b/c" in first and "brought back" in second


def test_checkpoints_reach_no_remote(world, own):
    own.sh("echo private > notes")
    own.turn("echo 1 > a")
    own.sh("git push -q --mirror origin")
    assert "notes" not in world.git("rev-list", "--objects", "--all", cwd=world.origin)


def test_the_users_edits_since_stay_or_are_set_aside(world, own):
    own.turn("perl -pi -e 's/line 1$/theirs/' poem; echo theirs > new")
    own.sh("perl -pi -e 's/line 18/mine/' poem; echo mine > other")
    own.turn("echo 2 > second")
    own.sh("echo mine >> new")
    outcome = own.undo(2)
    assert (own.dir / "poem").read_text() == POEM.replace("line 18", "mine")
    assert own.sh("ls") == "README.md\nother\npoem"
    assert (outcome.checkouts[0].merged, outcome.checkouts[0].overwritten) == (["poem"], ["new"])
    assert own.sh(f"cat {outcome.copies}/new") == "theirs\nmine"
    own.sh("perl -pi -e 's/line 10/later/' poem")
    own.redo()
    assert own.sh("cat new second; grep -v line poem") == "theirs\nmine\n2\ntheirs\nlater\nmine"


def test_a_commit_of_the_users_is_never_dropped(world, own):
    own.turn("echo 1 > a; git add a; git commit -qm Theirs")
    mine = world.commit(own.dir, "b", "2")
    assert own.undo().checkouts[0].commits_stay
    assert own.sh("git rev-parse HEAD; git status --short") == f"{mine}\nD  a"


def test_a_push_and_other_lasting_effects_are_named(own):
    own.turn("echo 1 > a; git add a; git commit -qm Theirs; git push -q; echo KEY=2 > .env")
    outcome = own.undo()
    assert outcome.checkouts[0].pushed == ["origin/main"]
    assert "git push" in outcome.cannot[0]
    assert outcome.checkouts[0].left == [".env"]


def test_what_no_checkpoint_holds_is_left_alone(own, monkeypatch):
    monkeypatch.setattr(checkpoint, "MAX_NEW_FILES", 20)
    own.sh("truncate -s 5G huge; echo small > grows; echo KEY=1 > .env; echo old > hidden")
    own.turn(
        "truncate -s 30M grows; echo hidden > .gitignore; echo new > hidden; echo 1 > a; mkdir -p web/modules;"
        "for n in $(seq 30); do echo $n > web/modules/$n; done; echo 1 > web/page"
    )
    assert own.undo().checkouts[0].left == [".env", "grows", "hidden"]
    assert own.sh("cat .env hidden; ls web; echo $(wc -c <grows)") == "KEY=1\nnew\nmodules\n31457280"
    assert not (own.dir / "a").exists()
    assert sum(file.stat().st_size for file in own.record.lasting.rglob("*.pack")) < 100_000


def test_line_ends_come_back_as_they_were(world, own):
    world.commit(own.dir, ".gitattributes", "* text=auto\n")
    (own.dir / "dos").write_bytes(b"one\r\ntwo\r\n")
    own.turn("rm dos")
    own.undo()
    assert (own.dir / "dos").read_bytes() == b"one\r\ntwo\r\n"


def test_a_rebase_of_the_agents_is_called_off_and_one_of_the_users_is_not_touched(world, own):
    own.sh("git checkout -qb side; echo side > poem; git commit -qam Side; git checkout -q main; echo main > poem")
    own.sh("git commit -qam Main")
    start = own.state()
    own.turn("git rebase side || true")
    stuck = own.state()
    own.turn("echo both > poem; git add poem; GIT_EDITOR=true git rebase --continue")
    own.undo()
    assert own.state() == stuck
    assert own.undo().checkouts[0].moves == ["the rebase is called off"]
    assert own.state() == start
    own.redo()
    own.sh("echo mine > poem; git add poem")
    with pytest.raises(TessError, match="finish or abort it first"):
        own.undo()
    own.sh("GIT_EDITOR=true git rebase --continue")
    assert own.sh("git branch --show-current; cat poem") == "main\nmine"


def test_a_branch_that_the_turn_went_to_keeps_its_commits(own):
    own.turn("git checkout -qb other; echo 1 > a; git add a; git commit -qm Theirs")
    own.undo()
    assert own.sh("git status -sb | cut -d. -f1; git log -1 --format=%s other") == "## main\nTheirs"


def test_several_repositories_and_a_submodule_go_back_together(world):
    api, library = world.make_repo("api"), world.make_repo("library")
    folder = features.new(world, "both", "--repo", f"{world.repo},{api}")
    session = Session(world, folder, "both", "both")
    session.sh(f"cd api; git -c protocol.file.allow=always submodule -q add {library} lib; git commit -qm Lib")
    start = contents(folder)
    session.turn("echo 1 > app/a; echo 2 > api/b; echo 3 >> api/lib/README.md")
    assert sorted(diff.repo for diff in history.diffs(session.record, False)) == ["api", "app", "lib"]
    session.undo()
    assert contents(folder) == start


def test_a_repository_without_commits(world):
    world.git("init", "-q", world.home / "fresh")
    session = Session(world, world.home / "fresh")
    start = session.state()
    session.turn("echo 1 > a; git add a; git commit -qm First")
    end = session.state()
    session.undo()
    assert session.state() == start
    session.redo()
    assert session.state() == end


def test_another_sessions_turns_in_the_same_folder_stay(world, own):
    other = Session(world, own.dir, "other")
    own.turn("echo 1 > a")
    other.turn("echo 2 > b")
    assert not own.undo().cautions
    assert own.sh("git status --short") == "?? b"
    own.turn("echo 1 > a", ends=False)
    other.turn("echo 3 > c")
    assert "other worked here at the same time" in own.undo(dry_run=True).cautions[0]


def test_a_turn_that_a_crash_cut_off_is_undone_with_copies(own):
    own.turn("echo 1 > a", ends=False)
    own.sh("echo perhaps mine > b")
    assert own.sh(f"cat {own.undo().copies}/b; git status --short") == "perhaps mine"


def test_a_turn_without_changes_offers_the_one_before(world, own):
    own.turn("echo 1 > a")
    own.turn()
    assert "tess undo fix --turns 2" in world.tess("undo", "fix").stdout
    asked = world.tess("undo", "fix", "--turns", "2", code=None)
    assert asked.returncode and "--yes" in asked.stderr and "(1 file)" in asked.stderr
    assert "only 2 turns" in world.tess("undo", "fix", "--turns", "3", code=1).stderr
    assert "nothing to redo" in world.tess("redo", "fix", code=1).stderr
    assert (own.dir / "a").exists()


def test_a_yes_does_not_cover_a_later_turn(own):
    own.turn("echo 1 > a")
    shown = own.undo(dry_run=True)
    own.turn("echo 2 > b")
    with pytest.raises(TessError, match="another turn"):
        undo.undo(own.record, 1, False, shown.through)


def test_a_held_index_changes_nothing_and_undo_can_be_tried_again(own):
    own.turn("echo 1 > a; git add a; git commit -qm Theirs; touch .git/index.lock")
    end = own.state()
    with pytest.raises(TessError, match=r"index\.lock"):
        own.undo()
    assert own.state() == end
    os.unlink(own.dir / ".git/index.lock")
    own.undo()
    assert own.sh("ls; git status --short") == "README.md\npoem"


def test_old_checkpoints_make_room_and_the_rest_stay_whole(own, monkeypatch):
    monkeypatch.setattr(vaults, "TURNS_KEPT", 2)
    monkeypatch.setattr(vaults, "SLACK", 1)
    own.sh(f"echo {time.time()} > mine")
    for number in range(3):
        own.turn(f"echo {number} > a")
    own.turn("rm mine")
    assert log.count(own.record) == 2
    assert len(list(own.record.lasting.rglob("*.pack"))) == 1
    own.undo(2)
    assert own.sh("cat a; ls mine") == "1\nmine"


def test_a_refused_prompt_is_no_turn_and_undone_turns_are_not_called_lost(own):
    own.turn("touch made")
    activity.disown(own.record, "[tess:abc123] something else")
    own.turn(ends=False)
    activity.disown(own.record, "[tess:abc123] do ")
    assert own.undo().turns == ["do touch made"]
    with pytest.raises(TessError, match="tess redo fix brings back"):
        history.diffs(own.record, False)
