import psutil

from tests.support.world import until


def test_an_editor_outlasts_the_terminal_session_that_opened_it(world):
    world.env["TESS_EDITOR"] = str(world.write("bin/code", '#!/bin/sh\necho $$ "$1" >~/opened; exec sleep 99\n', 0o755))
    [row] = world.json("terminal", "one", "tess open one", cwd=world.repo)
    world.await_text(row["pane"], "[exit 0]")
    pid, folder = until(lambda: (world.home / "opened").exists() and (world.home / "opened").read_text().split())
    world.tess("kill", "one", "--yes")
    assert folder == row["dir"] and psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
