# ruff: noqa: F811

from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from tess.sessions.pull_requests.quoting import quoted
from tests.support.features import branches
from tests.support.shipping import files, hub, shipped  # noqa: F401


def test_a_session_works_on_a_contributors_pull_request_and_ships_back_to_it(world, hub):
    world.git("clone", "-q", "--bare", world.origin, fork := world.home / "origins/fork.git")
    world.on_github("stranger/app", fork)
    world.git("clone", "-q", fork, theirs := world.home / "theirs")
    world.commit(theirs, "theirs.txt", "x")
    world.git("push", "-q", cwd=theirs)
    pull = hub.open({"headRefName": "stranger:main", "baseRefName": "main", "title": "Theirs"})

    assert "--trust" in world.tess("terminal", "--pr", "1", code=1).stderr
    assert "would spawn pr-1" in world.tess("terminal", "--pr", "1", "--dry-run").stdout
    assert branches(world) == ["main"]
    [row] = world.json("terminal", "--pr", "1", "--trust")
    assert world.row("pr-1")["pr"]["number"] == 1
    assert "pr-1 already works on" in world.tess("terminal", "again", "--pr", "1", code=1).stderr
    world.commit(Path(row["dir"]), "mine.txt", "x")
    assert shipped(world, hub, name="pr-1") is pull
    assert (files(world, bare=fork), branches(world, world.origin)) == (
        ["README.md", "mine.txt", "theirs.txt"],
        ["main"],
    )

    world.git("pull", "-q", cwd=theirs)
    world.commit(theirs, "conftest.py", "x")
    world.git("push", "-q", cwd=theirs)
    assert "--trust" in world.tess("sync", "pr-1", code=1).stderr
    world.tess("sync", "pr-1", "--trust")
    assert Path(row["dir"], "conftest.py").exists()

    world.env["TESS_AGENT"] = "claude"
    refusals = {
        "--pr 9": "no pull request 9",
        "--issue 9": "no issue 9",
        "--issue 1": "pass --pr 1",
        "--issue 0": "its number",
    }
    for flags, reason in refusals.items():
        assert reason in world.tess("spawn", *flags.split(), code=None).stderr


@given(st.text(st.sampled_from("a@ >\n\r\x0b\x1b\x85\u2028[")) | st.text())
def test_no_text_can_leave_its_quotation_or_name_a_file_to_attach(text):
    lines = quoted(text).splitlines()
    assert all(line.startswith(">") and " @" not in line for line in lines)
