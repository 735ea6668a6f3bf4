import os

from tess.sessions.system import tmux
from tests.support.world import TOOLS, until


def test_the_oldest_tmux_that_doctor_accepts_runs_a_session_and_shows_news(world, monkeypatch):
    world.env["PATH"] = f"{TOOLS}/old-tmux/bin{os.pathsep}{world.env['PATH']}"
    monkeypatch.setenv("PATH", world.env["PATH"])
    assert world.tmux("-V") == "tmux 3.2a"
    world.tess("terminal", "job", cwd=world.repo)
    world.tess("inject", "job", "--raw", "--", "echo $((6 * 7))x")
    until(lambda: "42x" in world.tess("pane", "job").stdout)

    outer = world.terminal("env", "-u", "TMUX", "tess", "attach", "job")
    until(lambda: world.tmux("list-clients"))
    tmux.announce([""], "100% #{pid} news")
    world.await_text(outer, "100% #{pid} news")
    world.tess("rename", "job", "work")
    world.tess("kill", "work")
