"""The cockpit in real tmux."""

import re
from pathlib import Path

from tess.sessions.rights import callers
from tess.shell.mcp import server
from tests.support.agents import QUESTION, spawn
from tests.support.world import until


class Cockpit:
    def __init__(self, world, size=(80, 24), env=()):
        self.world, self.pane = world, world.terminal("env", *env, "tess", "cockpit", size=size)
        self.sees("? help")

    def press(self, *keys):
        self.world.tmux("send-keys", "-t", self.pane, *keys)

    def sees(self, text):
        return self.world.await_text(self.pane, text)

    def lacks(self, text):
        until(lambda: text not in self.world.screen(self.pane), what=lambda: self.world.screen(self.pane))

    def answer(self, question, text):
        self.sees(question)
        self.press("-l", "--", text)
        self.press("Enter")

    def rests(self):
        until(lambda: re.search(r"^\? help", self.world.screen(self.pane), re.M), what=lambda: self.sees(""))

    def key(self, key):
        self.rests()
        self.press(key)

    def click(self, text):
        row = next(number for number, line in enumerate(self.sees(text).splitlines(), 1) if text in line[:32])
        self.press("-l", f"\x1b[<0;5;{row}M\x1b[<0;5;{row}m")


def test_an_agent_is_started_approved_read_merged_closed_and_reopened_by_keys(world):
    world.use_claude()
    cockpit = Cockpit(world)
    cockpit.key("n")
    cockpit.answer("the task", "RUN: echo 'def greet(): pass' > hello.py")
    cockpit.answer("installed: claude", "")
    cockpit.sees("is blocked")
    cockpit.key("e")
    cockpit.answer("rename", "greeter")
    cockpit.sees("! greeter")
    cockpit.key("m")
    assert "wants to run echo" in cockpit.sees("approve")
    cockpit.press("Enter")
    folder = Path(world.await_state("greeter", "idle")["dir"])

    cockpit.key("f")
    cockpit.sees("+def greet(): pass")
    assert re.search(r"\x1b\[32m(\x1b\[\d+m)*\+def greet", world.tmux("capture-pane", "-p", "-e", "-t", cockpit.pane))
    cockpit.press("rdme")
    cockpit.sees("1 # app")
    cockpit.press("Escape")

    cockpit.key("m")
    cockpit.answer("merge locally", "merge")
    cockpit.answer("Merge greeter", "y")
    cockpit.answer("Commit hello.py", "y")
    cockpit.answer("Tear down greeter", "no")
    until((world.repo / "hello.py").exists, what=lambda: cockpit.sees(""))

    cockpit.key("x")
    cockpit.answer("yes", "")
    cockpit.rests()
    assert folder.exists()
    cockpit.key("x")
    cockpit.answer("yes", "y")
    cockpit.sees("no sessions")
    cockpit.key("r")
    cockpit.answer("search past conversations", "greeter")
    world.await_state("greeter", "idle")
    cockpit.key("q")
    cockpit.sees("[exit 0]")


def test_projects_hiding_the_mouse_and_words_in_a_sidebar_without_colour(world):
    for name in ("alpha", "beta"):
        world.tess("terminal", name, f"printf '\\033[31mfrom %s\\n' {name}", cwd=world.repo)
    other = world.make_repo("other")
    cockpit = Cockpit(world, (34, 30), ["NO_COLOR=1"])
    cockpit.sees("from alpha")
    cockpit.click("○ beta")
    cockpit.sees("from beta")
    assert not re.search(r"\x1b\[(3[0-8]|4[0-8])", world.tmux("capture-pane", "-p", "-e", "-t", cockpit.pane))

    cockpit.press("/")
    cockpit.answer("Enter sends", "kill it")
    cockpit.answer("beta?", "yes")
    world.await_state("beta", "died")
    cockpit.press("Escape")
    cockpit.key("h")
    cockpit.sees("hidden")  # the heading wraps
    cockpit.key("H")
    cockpit.lacks("hidden")

    cockpit.key("p")
    cockpit.answer("folder", str(other))
    cockpit.sees("▸other")
    cockpit.key("P")
    cockpit.lacks("○ alpha")
    cockpit.key("u")
    cockpit.answer("rituals", "terminal-first")
    cockpit.answer("the task", "")
    assert until(lambda: world.row("terminal-first"))["project"] == str(other)

    cockpit.key("s")
    cockpit.answer("settings", "test_cmd")
    cockpit.answer("TESS_TEST_CMD", "make it")
    cockpit.key("l")
    cockpit.sees("saved TESS_TEST_CMD")
    assert (world.home / ".config/tess/config").read_text() == "TESS_TEST_CMD='make it'\n"


def test_jumping_from_outside_tmux_hands_the_terminal_over_and_comes_back(world):
    world.tess("terminal", "alpha", cwd=world.repo)
    cockpit = Cockpit(world, env=["-u", "TMUX"])
    cockpit.sees("alpha idle")
    cockpit.press("Enter")
    cockpit.lacks("? help")
    until(lambda: "alpha" in world.tmux("list-clients"))
    world.tmux("detach-client", "-t", world.tmux("list-clients", "-F", "#{client_name}"))
    cockpit.key("?")
    cockpit.sees("add a project")


def test_a_lease_is_granted_and_revoked_and_a_request_approved_from_the_menu(world):
    world.tess("terminal", "alpha", cwd=world.repo)
    client = callers.of_token(Path(world.json("mcp", "token", "ci")["token_file"]).read_text())
    cockpit = Cockpit(world)
    cockpit.sees("alpha idle")
    cockpit.key("m")
    cockpit.answer("grant a lease", "grant")
    cockpit.answer("lease alpha to", "ci")
    cockpit.answer("ci may", "finish")
    cockpit.sees("may read, steer and finish alpha")

    assert server.call(client, "kill", {"session": "alpha"}).structured_content["outcome"] == "pending"
    cockpit.click("! request-")
    cockpit.key("m")
    cockpit.answer("approve", "")
    cockpit.answer("Allow it?", "yes")
    cockpit.lacks("! request-")
    world.await_state("alpha", "died")

    cockpit.click("✗ alpha")
    cockpit.key("m")
    cockpit.answer("revoke the lease of ci", "revoke")
    cockpit.sees("its lease on alpha")
    assert world.json("rights")[0]["leases"] == []


def test_a_changed_file_shows_its_own_diff_and_no_namesakes(world):
    world.tess("terminal", "alpha", cwd=world.repo)
    for name, text in (("a.txt", "on top\n"), ("docs/a.txt", "below\n"), ('é "quoted"', "odd\n")):
        world.write(Path(world.row("alpha")["dir"]) / name, text)
    cockpit = Cockpit(world)
    cockpit.sees("alpha idle")
    cockpit.key("f")
    assert "+below" not in cockpit.sees("+on top")
    cockpit.press("quoted")
    cockpit.sees("+odd")


def test_without_a_terminal_it_points_to_status(world):
    assert "tess status" in world.tess("cockpit", code=1).stderr


def test_a_question_too_long_for_the_line_is_shown_whole(world):
    for name in ("alpha", "beta"):
        world.tess("terminal", name, cwd=world.repo)
    cockpit = Cockpit(world, size=(40, 30))
    cockpit.key("/")
    cockpit.answer("▸", "kill alpha and then tell beta to " + "look at it once more " * 9)
    assert "? Kill alpha" in cockpit.sees("your answer")
    cockpit.answer("your answer", "just kill alpha")
    cockpit.answer("? Kill alpha?", "y")
    world.await_state("alpha", "died")


def test_the_menu_approves_for_good(world):
    folder = Path(spawn(world, "claude", "one", "RUN: touch a")["dir"])
    cockpit = Cockpit(world, size=(110, 30))
    cockpit.sees("d deny")
    cockpit.key("m")
    cockpit.answer("always approve this", "always")
    cockpit.answer('Always means "Yes, and', "y")
    cockpit.sees("✓ approve one   wants to run touch a · Yes, and")
    until((folder / "a").exists)


def test_keys_deny_approve_answer_interrupt_undo_and_give_an_order(world):
    folder = Path(spawn(world, "claude", "one", "RUN: touch wrong")["dir"])
    cockpit = Cockpit(world, size=(110, 30))
    cockpit.sees("d deny")
    cockpit.key("d")
    cockpit.answer("why, or just Enter", "RUN: touch right")
    cockpit.sees("wants to run touch right")
    cockpit.key("y")
    until(
        lambda: (
            cockpit.press("Enter") if "approve one" in world.screen(cockpit.pane)[:40] else (folder / "right").exists()
        )
    )
    world.await_state("one", "idle")

    cockpit.key("z")
    cockpit.answer("Undo one's last turn (1 file)", "y")
    cockpit.sees("one was told")
    assert not (folder / "right").exists()
    cockpit.key("Z")
    cockpit.answer("undone work (1 file)?", "y")
    until((folder / "right").exists)

    world.tess("tell", "one", QUESTION["claude"])
    cockpit.sees("y yes")
    cockpit.key("y")
    cockpit.answer("2. Postgres", "post")
    cockpit.sees("✓ choose one   Postgres")

    world.tess("tell", "one", "SLEEP: 100 ;; SAY: slow")
    cockpit.key("O")
    cockpit.answer("when one is merged", "merged")
    cockpit.answer("such as ship", "tell it thanks")
    cockpit.sees("✓ order 1")
    cockpit.key("i")
    until(lambda: world.row("one")["ended"] == "interrupted")
    cockpit.key("w")
    cockpit.sees("send a message")
