import os
import random
import shutil
import subprocess

import pytest

from tess.sessions.system.git import refs, status_cache, work
from tests.support.features import new, run

EDITS = (
    "printf '# APP\\n' > README.md && touch -r ../stamp README.md",  # the same size and time
    "git checkout -q README.md",
    "echo 1 > empty/deep/new.txt",
    "echo 2 >> build/tracked.txt",
    "git add -A",
    "git commit -qm More",
    "git reset -q --soft HEAD~",
    "git commit -qm Again",
    "chmod +x README.md",
    "git config core.fileMode false",
    "echo a > a.tmp && echo b > b.bak && echo c > c.old",
    "echo '*.tmp' >> $(git rev-parse --git-common-dir)/info/exclude",
    "mkdir -p ~/.config/git && echo '*.bak' > ~/.config/git/ignore",
    "echo '*.old' > ~/ignored && git config --global core.excludesFile '~/ignored'",
    ": > ~/ignored",
    ": > cache/.gitignore",
    "git init -q inner && git -C inner commit -q --allow-empty -m One && git add inner 2>&1 && git commit -qm Inner",
    "echo dirt > inner/file",
    "git checkout -q --detach",
)


@pytest.fixture
def folder(world, monkeypatch):
    monkeypatch.setattr(status_cache, "SETTLED_SECONDS", 0)
    world.commit(world.repo, "build/tracked.txt", "1\n")
    world.commit(world.repo, ".gitignore", "build/\nlogs/\n")
    folder = new(world)
    (folder / "empty/deep").mkdir(parents=True)
    for name, text in (("logs/a", "1"), ("cache/.gitignore", "*\n"), ("cache/kept", "1")):
        world.write(folder / name, text)
    shutil.copy2(folder / "README.md", folder.parent / "stamp")
    return folder


def test_wt_says_what_git_says_after_every_kind_of_change(world, folder):
    for edit in EDITS:
        run(world, "wt")
        world.run("sh", "-c", edit, cwd=folder)
        [row] = run(world, "wt").data
        expected = world.git("status", "--porcelain", "--untracked-files=all", cwd=folder).splitlines()
        assert row["uncommitted"] == len(expected), edit
        assert row["ahead"] == int(world.git("rev-list", "--count", "main..HEAD", cwd=folder)), edit
    assert row["trouble"] == "detached"


def test_git_is_asked_again_only_about_what_changed_or_had_only_just(world, folder, monkeypatch):
    asked, status = [], work.status
    monkeypatch.setattr(work, "status", lambda *args, **options: asked.append(args) or status(*args, **options))
    run(world, "wt")
    world.write(folder / "logs/b", "2")
    run(world, "wt")
    assert len(asked) == 1
    monkeypatch.setattr(status_cache, "SETTLED_SECONDS", 3600)
    os.utime(folder / "README.md")
    run(world, "wt"), run(world, "wt")
    assert len(asked) == 3


@pytest.mark.parametrize("damage", ["", "[1]", '{"FOLDER": 1}', '{"FOLDER": ["a", {}]}'])
def test_a_damaged_cache_is_no_trouble(world, folder, damage):
    world.write(".cache/tess/statuses.json", damage.replace("FOLDER", str(folder)))
    world.write(folder / "inner/.git", "")
    world.write(folder / "new.txt", "")
    assert run(world, "wt").data[0]["uncommitted"] == 1


def test_one_walk_counts_as_git_does_in_a_tangled_history(world):
    chance, script = random.Random(3), ""
    for number in range(1, 41):
        parents = chance.sample(range(max(1, number - 8), number), min(number - 1, chance.choice((1, 1, 2))))
        script += f"commit refs/heads/b{number}\nmark :{number}\ncommitter A <a@b> {1000 - number} +0000\ndata 0\n"
        script += "".join(f"{word} :{parent}\n" for word, parent in zip(("from", "merge"), parents, strict=False))
    subprocess.run(["git", "fast-import", "--quiet"], cwd=world.repo, input=script.encode(), check=True)
    local = refs.branches(world.repo).local
    for names in (["b40", "b39", "b37", "b33", "b30"], ["b40", "b12", "main"]):
        counts = refs.Counts(world.repo, tips := [local[name] for name in names])
        for _ in range(10):
            tip, *without = chance.choices(tips, k=chance.choice((2, 3)))
            assert counts(tip, *without) == refs.count(world.repo, tip, *without)
