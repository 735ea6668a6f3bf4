"""The key that opens a session's menu from inside its pane, in real tmux."""

from tess.shell.admin import tmux_conf
from tests.support.world import until


def test_the_key_opens_the_menu_of_that_session_and_is_passed_on_elsewhere(world):
    world.tess("terminal", "other", cwd=world.repo)
    [row] = world.json("terminal", "scratch")
    assert "cockpit" not in world.tmux("list-keys", "-T", "root")
    tmux_conf.write()
    world.tmux("source-file", world.home / ".tmux.conf")
    outer = world.terminal("env", "-u", "TMUX", "tmux", "attach", "-t", row["pane"])
    world.await_text(outer, "scratch")

    world.tmux("send-keys", "-t", outer, "M-M")
    world.await_text(outer, "merge locally", 60)
    world.type(outer, "stop its")
    world.await_text(outer, "Kill scratch")
    world.tmux("send-keys", "-t", outer, "Escape")
    world.await_text(outer, "Nothing was done")
    world.tmux("send-keys", "-t", outer, "Escape")
    until(lambda: "Nothing was done" not in world.screen(outer))

    plain = world.terminal("cat", "-v")
    world.tmux("switch-client", "-t", plain)
    world.tmux("send-keys", "-t", outer, "M-M")
    world.await_text(plain, "^[M")
