import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tess.sessions.fleet import notifications
from tests.support import agents
from tests.support.world import free_port, until

RECORDER = f"""#!{sys.executable}
import json, os, sys
print(json.dumps(sys.argv[1:]), file=open(os.path.expanduser("~/shown"), "a"))
"""


@pytest.fixture
def desktop(world):
    agents.stand_in(world, "notify-send", RECORDER)
    file = world.write("shown", "")
    return lambda: [json.loads(line)[-1] for line in file.read_text().split("\n")[:-1]]


@pytest.fixture
def phone(world):
    got = []

    class Service(BaseHTTPRequestHandler):
        def do_POST(self):
            got.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"])
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        world.env["TESS_NOTIFY_CONTACT"] = f"json://127.0.0.1:{server.server_port}/"
        yield got
        server.shutdown()


def crash(world, name):
    world.tmux("kill-pane", "-t", world.row(name)["pane"])


def test_each_state_ends_a_wait_and_raises_one_notification(world, desktop, phone):
    world.use_claude()
    first = world.json("watch", "on", "--phone")
    assert world.json("watch", "on", "--phone")["pid"] == first["pid"]
    assert "already running" in world.tess("watch", code=1).stderr

    agents.spawn(world, "claude", "fix", "RUN: touch made; until [ -e go ]; do sleep 0.1; done ;; SAY: all set")
    assert "touch made" in world.tess("wait", "fix", code=2).stdout
    until(desktop)
    world.tess("approve", "fix")
    [row] = world.json("wait", "all", "--timeout", "0.5", code=3)
    world.write(f"{row['dir']}/go", "")
    world.tess("wait", "fix")
    until(lambda: desktop()[1:])
    crash(world, "fix")
    world.tess("wait", "fix", code=4)
    until(lambda: phone[2:] and desktop()[2:])

    world.tess("watch", "off")
    assert [text.split(":")[0] for text in phone] == ["fix is blocked", "fix finished", "fix died"]
    assert "touch made" in phone[0]
    assert desktop() == ["fix blocked", "fix finished", "fix died"], "other users can read a command line"
    assert not world.json("watch", "status")["running"]
    assert world.json("watch", "--once") == []


def test_the_watcher_outlives_tmux_and_reaches_its_clients(world, desktop):
    world.tess("terminal", "old", cwd=world.repo)
    pid = world.json("watch", "on")["pid"]
    world.tmux("kill-server")
    until(lambda: desktop() == ["old died"], what=desktop)

    world.tess("terminal", "later")
    inner = world.tmux("new-session", "-dP", "cat")
    pane = world.terminal("env", "-u", "TMUX", "tmux", "attach", "-t", inner)
    until(lambda: world.tmux("list-clients"))
    crash(world, "later")
    world.await_text(pane, "tess: later died")
    assert world.json("watch", "status")["pid"] == pid

    notifications.in_tmux("100%d #{pid} #(touch ~/ran) ;")
    world.await_text(pane, "tess: 100%d #{pid} #(touch ~/ran) ;")


def test_a_phone_that_cannot_be_reached_is_reported_without_its_secret(world, desktop):
    assert "TESS_NOTIFY_CONTACT" in world.tess("watch", "on", "--phone", code=1).stderr
    world.tess("terminal", "job", cwd=world.repo)
    crash(world, "job")
    closed = {"TESS_NOTIFY_CONTACT": f"json://me:secret@127.0.0.1:{free_port()}/"}
    done = world.tess("watch", "--once", "--phone", env=closed, code=1)
    assert "job died" in done.stdout and "did not take the message" in done.stdout
    assert "secret" not in done.stdout + done.stderr
    assert len(desktop()) == 1


def test_on_macos_the_text_is_quoted_in_a_script_that_ps_does_not_show(world, monkeypatch):
    agents.stand_in(world, "osascript", '#!/bin/sh\n{ echo "$@"; head -1; } >> ~/shown\n')
    monkeypatch.setenv("PATH", world.env["PATH"])
    monkeypatch.setenv("TESS_NOTIFY_CONTACT", "+15550100")
    monkeypatch.setattr(sys, "platform", "darwin")
    notifications.desktop('say "hi"'), notifications.phone()('say "hi"')
    banner, message = r'set argv to {"say \"hi\""}', r'set argv to {"say \"hi\"", "+15550100"}'
    assert (world.home / "shown").read_text().splitlines() == ["-", banner, "-", message]


def test_a_desktop_without_a_notifier_is_named_as_the_trouble(world, monkeypatch):
    monkeypatch.setenv("PATH", str(world.home))
    with pytest.raises(Exception, match="notify-send is not installed"):
        notifications.desktop("news")


def test_watch_on_says_at_once_that_there_is_no_desktop(world):
    world.env["PATH"] = os.path.dirname(sys.executable)
    assert "desktop: nothing will show there" in world.tess("watch", "on").stdout
    agents.stand_in(world, "notify-send", RECORDER)
    assert "desktop" not in world.json("watch", "on")["troubles"]
