import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from jeepney import MessageType, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

from tess.base.errors import TessError
from tess.sessions.fleet import notifications


def test_the_desktop_gets_its_news_over_the_bus_and_no_command_line(world, monkeypatch):
    where = f"--address=unix:path={world.home}/bus"
    world.start("dbus-daemon", "--session", where, "--print-address", stdout=subprocess.PIPE).stdout.readline()
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(world.home))
    monkeypatch.setenv("PATH", str(world.home))
    with pytest.raises(TessError, match="no program that shows notifications"):
        notifications.desktop("lost")

    with open_dbus_connection(f"unix:path={world.home}/bus") as desktop, ThreadPoolExecutor() as pool:
        desktop.send_and_get_reply(message_bus.RequestName("org.freedesktop.Notifications"))
        sent = pool.submit(notifications.desktop, "fix wants to run a\\n <b>")
        while (call := desktop.receive(timeout=30)).header.message_type is not MessageType.method_call:
            pass
        desktop.send(new_method_return(call, "u", (1,)))
        sent.result()
    assert call.body[3:5] == ("tess", "fix wants to run a\\n &lt;b&gt;")


@pytest.mark.parametrize("address", ["/dev/null", "disabled:", "autolaunch:", ""])
def test_an_address_that_names_no_bus_leaves_it_to_notify_send(world, monkeypatch, address):
    monkeypatch.setenv("PATH", str(world.write("bin/notify-send", '#!/bin/sh\necho "$4" >~/shown\n', 0o755).parent))
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
    notifications.desktop("fix wants to run make", "fix blocked")
    assert (world.home / "shown").read_text() == "fix blocked\n"
