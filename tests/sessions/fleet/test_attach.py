from tests.support.world import until


def test_the_way_back_is_named_by_the_users_own_keys(world):
    world.write(".tmux.conf", "set -g prefix C-a\nunbind d\nbind q detach\nunbind L\nbind -n M-b switch-client -l\n")
    one, two = (world.json("terminal", name, cwd=world.repo)[0]["pane"] for name in ("one", "two"))
    outer = world.terminal("env", "-u", "TMUX", "tess", "attach", "one")
    world.await_text(outer, "To get back, press Ctrl-a then q.")
    world.type(one, "tess attach two")
    until(lambda: world.tmux("list-clients", "-F", "#{pane_id}") == two)
    world.await_text(outer, "To get back, press Alt-b.")
