"""The index of a large new worktree is refreshed once, and nothing that an agent does there is lost or refused."""

import os

import pytest

from tess.sessions.store import records
from tess.sessions.system.git import layout, racy_index
from tess.sessions.worktrees import changes
from tests.support.features import new


@pytest.fixture
def tree(world, monkeypatch):
    """Its index is no newer than its file."""
    monkeypatch.setattr(racy_index, "LEAST_FILES", 0)
    monkeypatch.setattr(os, "nice", lambda _: 0)
    tree = new(world)
    written = (tree / "README.md").stat().st_mtime_ns
    os.utime(index(tree), ns=(written, written))
    return tree


def index(tree):
    return layout.at(tree).git_dir / "index"


def job_rewrites_index(folder):
    before = index(folder).stat().st_mtime_ns
    changes.refresh(folder)
    changes.expire(folder)
    changes.refresh_all(str(folder))
    return index(folder).stat().st_mtime_ns != before


def test_it_is_refreshed_once_and_no_lock_is_left(tree):
    assert job_rewrites_index(tree)
    assert index(tree).stat().st_mtime >= (tree / "README.md").stat().st_mtime + 1
    assert [*index(tree).parent.rglob("index*")] == [index(tree)]
    os.utime(tree / "README.md")
    assert not job_rewrites_index(tree)


def test_an_edit_in_the_second_of_the_checkout_still_shows(world, tree):
    before = (file := tree / "README.md").stat()
    file.write_text(file.read_text().upper())
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert job_rewrites_index(tree)
    assert world.git("-c", "core.trustctime=false", "diff", "--name-only", cwd=tree) == "README.md"


@pytest.mark.parametrize("meanwhile", ["git add new.txt", "touch $(git rev-parse --git-dir)/index.lock"])
def test_what_git_does_meanwhile_stands(world, tree, meanwhile):
    world.write(tree / "new.txt", "new")
    found, looks = layout.at(tree), []

    def at_rest():
        if looks:
            world.run("sh", "-c", meanwhile, cwd=tree)
        looks.append({file.name: file.stat().st_ino for file in found.git_dir.glob("index*")})
        return True

    racy_index.refresh_once(found, at_rest)
    assert looks[0] != looks[1] == {file.name: file.stat().st_ino for file in found.git_dir.glob("index*")}


def test_it_waits_for_the_end_of_an_agents_turn(world, tree):
    world.tess("terminal", "shell", cwd=tree)
    record = records.update_reported(records.update(records.get("shell"), dir=str(tree)), in_turn=True)
    assert not job_rewrites_index(tree)
    records.update_reported(record, in_turn=False)
    assert job_rewrites_index(tree)


@pytest.mark.parametrize("command", ["bisect start", "update-index --split-index", "sparse-checkout set api"])
def test_an_unusual_one_is_left_alone(world, tree, command):
    world.git(*command.split(), cwd=tree)
    os.utime(tree / "README.md", (1, 1))
    assert not job_rewrites_index(tree)


def test_the_users_own_checkout_is_left_alone(world, tree):
    os.utime(world.repo / "README.md", (1, 1))
    assert not job_rewrites_index(world.repo)
