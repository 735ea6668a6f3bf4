"""What the page is given to show: text that stays text, and files that stay in the worktree."""

import asyncio
import os
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base.errors import TessError
from tess.base.text import printable
from tess.sessions.row import Row
from tess.sessions.state import Need, State
from tess.shell.web.board import Board
from tess.shell.web.orders import Comment
from tess.shell.web.views import actions, cards, markup, review, terminal
from tests.support.world import until

PIECES = [
    "\x1b[",
    "38;",
    "48;",
    "5;",
    "2;",
    "300",
    "1",
    "m",
    "4:3",
    ";",
    "a",
    " ",
    "\n",
    "\x1b]8;;x\x07",
    "\x07",
    "\u202e",
]


def text_of(spans):
    return "".join(text for _, text in spans)


@pytest.fixture
def session(world):
    world.commit(world.repo, "app.py", "".join(f"x = {number}\n" for number in range(1, 21)))
    world.commit(world.repo, "docs/guide.md", "guide\n")
    world.commit(world.repo, ".gitignore", "secret\n")
    world.git("push", "-q")
    [row] = world.json("terminal", "fix")
    return row["id"], Path(row["dir"])


def test_markup_in_a_message_stays_text_and_only_web_links_are_links():
    said = "<img src=x onerror=go()> [a](javascript:go()) [b](/api/do) ![c](https://x.example/t.png) &#x202e;`<b>`"
    [[tag, _, *parts]] = markup.markdown(said)
    assert tag == "p"
    assert [part for part in parts if not isinstance(part, str)] == [
        ["a", "https://x.example/t.png", "c"],
        ["code", "", "<b>"],
    ]
    assert "".join(part for part in parts if isinstance(part, str)).startswith("<img src=x onerror=go()> ")
    assert all(part.isprintable() for part in parts if isinstance(part, str))
    assert markup.markdown(">" * 5000 + "*a " * 500)


@given(st.lists(st.text("ab\"'#\t (﻿ ", max_size=8), max_size=6), st.sampled_from(["a.py", "a.sh", "a.json"]))
def test_colouring_changes_no_line(lines, name):
    assert list(map(text_of, markup.coloured(lines, markup.lexer_for(name)))) == lines


def test_a_terminal_keeps_its_colours_across_lines():
    assert terminal.lines("\x1b[1;31mred\nstill\x1b[22;38;5;196;48;2;1;2;3m more \x1b[0m  \n\n\n\x1b[94mend\n\n") == [
        [("red", "1", "", "b")],
        [("still", "1", "", "b"), (" more", "#ff0000", "#010203", "")],
        [],
        [("end", "12", "", "")],
    ]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_a_terminal_gives_only_printable_text_and_plain_colours(pieces):
    for text, front, back, _ in (run for line in terminal.lines("".join(pieces)) for run in line):
        assert printable(text) == text
        assert all(set(colour) <= set("#0123456789abcdef") for colour in (front, back))


def test_a_diff_has_each_lines_own_number_and_shows_what_would_hide(world, session):
    key, top = session
    world.write(top / "app.py", (top / "app.py").read_text().replace("x = 10\n", "y = 'é\u202e'\r\n@@ -1 +1 @@\n"))
    world.write(top / 'sp ace/"q".txt', "no end")
    world.write(top / "picture.png", b"\0\1")
    (top / "docs/guide.md").unlink()
    (top / "docs/guide.md").symlink_to("../app.py")
    files = {file["path"]: file for file in review.changes(key)["files"]}
    changed = {
        path: [(*row[:3], text_of(row[3])) for row in file["rows"] if row[0] in "+-"] for path, file in files.items()
    }
    assert changed == {
        "app.py": [("-", 10, 0, "x = 10"), ("+", 0, 10, "y = 'é�'"), ("+", 0, 11, "@@ -1 +1 @@")],
        "docs/guide.md": [("-", 1, 0, "guide"), ("+", 0, 1, "../app.py")],
        'sp ace/"q".txt': [("+", 0, 1, "no end")],
        "picture.png": [],
    }
    assert files["app.py"]["rows"][-1] == (" ", 13, 14, [("", "x = "), ("n", "13")])
    assert files["picture.png"]["note"] == "Binary file"


def test_a_review_says_what_became_of_each_file_and_the_tree_has_no_deleted_one(world, session):
    key, top = session
    (top / "README.md").unlink()
    (top / "app.py").chmod(0o755)
    (top / "docs/guide.md").unlink()
    (top / "docs/guide.md").symlink_to("../app.py")
    world.write(top / "empty", "")
    world.write(top / ".gitignore", "new mode 100755\n")
    assert {file["path"]: file["fate"] for file in review.changes(key)["files"]} == {
        "README.md": "deleted",
        "app.py": "now executable",
        "docs/guide.md": "changed type",
        "empty": "new",
        ".gitignore": "",
    }
    assert review.tree(key)["paths"] == [".gitignore", "app.py", "docs/guide.md", "empty"]


def test_the_file_view_cannot_leave_the_worktree(world, session):
    key, top = session
    outside = world.write("outside/guide.md", "private")
    for name in ("secret", ".env"):
        world.write(top / name, "private")
    (top / "link").symlink_to(outside)
    (top / "docs").rename(top / "moved")
    (top / "docs").symlink_to(outside.parent)
    (top / "README.md").unlink()
    os.mkfifo(top / "README.md")
    ways_out = [str(outside), os.path.relpath(outside, top), "link", "docs/guide.md", "moved/../link"]
    for path in (*ways_out, ".git", "secret", ".env", "README.md", "", "a\0"):
        with pytest.raises(TessError):
            review.file(key, path)
    assert text_of(review.file(key, "moved/guide.md")["rows"][0][3]) == "guide"
    assert not {"secret", ".env"} & set(review.tree(key)["paths"])


def test_comments_become_one_message_with_file_and_line():
    comments = [
        Comment(path="b.py", line=7, removed=True, code="  old()", text="Keep this.\nIt is used."),
        Comment(path="a.py", line=3, outdated=True, text="Why?"),
    ]
    assert review.message(comments, "Thanks").split("\n\n")[1:] == [
        "a.py:3 (a line that has changed since)\nWhy?",
        "b.py:7 (a line that you removed)\n> old()\nKeep this.\nIt is used.",
        "Thanks",
    ]


@pytest.mark.parametrize("need", Need)
@pytest.mark.parametrize("state", [State.IDLE, State.DIED])
def test_each_need_has_replies_that_are_whole_steps(need, state):
    row = Row("fix", "claude", state, "asks: which?", id="1", needs=need, turns=1, host="build")
    card = cards.of(row)
    for replies in (card["need"]["replies"], card["buttons"]):
        assert {actions.step(one["verb"], one["slots"], row).host for one in replies} == {"build"}


def test_a_session_is_still_until_its_pane_writes(world):
    [row] = world.json("terminal", "job", cwd=world.repo)

    async def watch():
        with closing(Board()) as board, board.watched():
            until(lambda: board.cards and board.is_still(row["id"]))
            world.tmux("send-keys", "-t", row["pane"], "x")
            until(lambda: not board.is_still(row["id"]))

    asyncio.run(watch())
