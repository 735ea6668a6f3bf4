import json
import socket
from urllib.request import urlopen

import pytest

from tests.support import agents
from tests.support.world import free_port, until

SERVER = "require('http').createServer((_, reply) => reply.end(process.cwd())).listen(process.env.PORT, '127.0.0.1')"


@pytest.fixture
def port(world):
    world.env["TESS_FIRST_PORT"] = str(first := free_port())
    world.commit(world.repo, "server.js", SERVER)
    world.git("push", "-q")
    return first


def answers(port):
    with socket.socket() as line:
        return line.connect_ex(("127.0.0.1", port)) == 0


def test_a_preview_runs_the_trusted_project_on_its_port_and_ends_with_the_session(world, port):
    world.env["BROWSER"] = str(opener := agents.stand_in(world, "opener", '#!/bin/sh\necho "$1" >>"$0.log"\n'))
    [row] = world.json("terminal", "shop")
    assert "run_dev" in world.tess("preview", "shop", code=1).stderr
    world.write(f"{row['dir']}/package.json", json.dumps({"scripts": {"dev": "node server.js"}}))
    assert "--trust" in world.tess("preview", "shop", "--yes", code=None).stderr
    assert not answers(port)

    [started] = world.json("preview", "shop", "--trust")
    assert (started["url"], started["command"]) == (f"http://localhost:{port}/", "npm run dev")
    assert urlopen(started["url"]).read().decode() == row["dir"]
    assert until(lambda: (log := opener.with_suffix(".log")).exists() and log.read_text()) == f"{started['url']}\n"
    assert world.json("preview", "shop") == [started | {"command": ""}]
    world.tess("preview", "shop", "--stop")
    assert not answers(port) and world.row("shop")["state"] != "died"
    assert "no dev server" in world.tess("preview", "shop", "--stop", code=1).stderr

    world.tess("preview", "shop")
    world.tess("done", "shop", "--yes")
    assert not answers(port)
    assert world.tmux("list-sessions", code=None) == ""


def test_a_hook_takes_the_place_of_the_command_and_a_server_that_fails_says_why(world, port):
    world.tess("terminal", "shop")
    hook = world.write(
        world.repo / ".tess/hooks/run_dev", 'echo "no database for $TESS_NAME"; seq 1001 1100; exit 3\n', 0o755
    )
    assert "--trust" in world.tess("preview", "shop", code=None).stderr
    failed = world.tess("preview", "shop", "--trust", code=1)
    assert "no database for shop" in failed.stdout + failed.stderr and "before it answered" in failed.stderr
    assert "1100" in failed.stdout + failed.stderr and "71 more lines" in failed.stdout + failed.stderr

    hook.write_text(f"PORT={(other := free_port())} exec node server.js\n")
    assert "--trust" in world.tess("preview", "shop", code=None).stderr
    hurried = {"TESS_PREVIEW_SECS": "1"}
    until(lambda: f"took port {other}" in world.tess("preview", "shop", "--trust", env=hurried, code=1).stderr)
    assert not answers(other)

    hook.write_text("exec node server.js\n")
    assert "no browser could be opened" in world.tess("preview", "shop", "--trust").stdout
    world.tess("kill", "shop")
    assert not answers(port)
    assert world.tmux("list-sessions", code=None) == ""


def test_a_site_of_plain_files_is_served_without_its_hidden_ones(world, port):
    [row] = world.json("terminal", "shop")
    world.write(f"{row['dir']}/index.html", "Welcome")
    world.write(f"{row['dir']}/.env", "KEY=1")
    [started] = world.json("preview", "shop", "--trust")
    assert urlopen(started["url"]).read() == b"Welcome"
    for hidden in (".env", "%2Eenv"):
        with pytest.raises(OSError, match="404"):
            urlopen(started["url"] + hidden)
