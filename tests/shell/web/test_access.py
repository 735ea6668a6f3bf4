"""Who gets in to the web page, and who does not."""

import asyncio
import os
import shlex
import socket
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import httpx
import pytest
from starlette.exceptions import HTTPException

from tess.base.errors import TessError
from tess.sessions import store
from tess.sessions.rights import devices
from tess.sessions.rights.identities import digest_of
from tess.sessions.system import web_page
from tess.shell.web.access import gate, pairing, place
from tess.shell.web.access.place import Wanted
from tests.sessions.fleet.test_watch import phone  # noqa: F401
from tests.support import agents
from tests.support.web import Device, Server
from tests.support.world import free_port, until

PUBLIC = "https://box.example"
# What an agent might try, once it has read the link and a token from somewhere.
TRIES = """
import os, socket, sys, httpx
url, link, token = sys.argv[1:]
http = httpx.Client(base_url=url, headers={"Origin": url})
codes = [http.post("/api/pair", json={"code": link}).status_code, http.get("/").status_code]
codes.append(http.post("/api/link", headers={"Authorization": "Bearer " + token}).status_code)
with socket.socket(socket.AF_UNIX) as asking:
    asking.connect(os.path.expanduser("~/.local/state/tess/web/socket"))
    print(*codes, asking.recv(999))
"""


def test_nothing_of_the_fleet_is_served_without_a_token_or_to_another_site(world):
    server = Server(world)
    stranger = httpx.Client(base_url=server.url, headers={"Origin": server.url})
    for path in ("events", "verbs", "panels/todos", "sessions/a", "sessions/a/terminal", "sessions/a/file", "other"):
        assert stranger.get(f"/api/{path}", headers={"Authorization": "Bearer guess"}).status_code == 401
    assert [stranger.post(f"/api/{path}", json={}).status_code for path in ("do", "link")] == [401, 401]
    assert stranger.post("/api/pair", content=b"x" * 5000).status_code == 413
    assert stranger.post("/api/pair", content=b"\xff{").status_code == 400
    assert stranger.get("/%2e%2e/api.py").status_code == 404
    assert "default-src 'none'" in stranger.get("/").headers["Content-Security-Policy"]

    device = Device(server)
    assert stranger.post("/api/pair", json={"code": server.link}).status_code == 403
    for header in ({"Host": "rebound.example"}, {"Origin": "http://127.0.0.1:3000"}, {"X-Forwarded-Proto": "http"}):
        assert device.http.get("/api/verbs", headers=header).status_code == 403
    assert httpx.post(f"{server.url}/api/link", headers={"Authorization": f"Bearer {device.token}"}).status_code == 403
    assert device.http.post("/api/do", content=b" " * (gate.MAX_BYTES + 1)).status_code == 413
    assert device.post(kind="say", text="x" * 100_001).status_code == 400

    stored = b"".join(file.read_bytes() for file in (world.home / ".local").rglob("*") if file.is_file())
    assert digest_of(device.token).encode() in stored
    assert device.token.encode() not in stored and server.link[-14:].encode() not in stored
    store.db().execute("INSERT INTO devices VALUES ('planted', ?, 0, 0)", (digest_of("mine"),))
    assert stranger.get("/api/verbs", headers={"Authorization": "Bearer mine"}).status_code == 401

    assert [one["name"] for one in world.json("serve", "devices")] == ["planted", "test-phone"]
    assert "did you mean test-phone" in world.tess("serve", "revoke", "test-phon", code=1).stderr
    with device.events() as events:
        next(events)
        world.tess("serve", "revoke", "test-phone")
        assert list(islice(events, 30))[-1] == {"revoked": True}
    assert device.http.get("/api/verbs").status_code == 401
    assert "already" in world.tess("serve", "--port", free_port(), code=1).stderr
    server.stop()
    assert web_page.served() is None


def test_a_flag_that_the_running_page_does_not_meet_is_refused(world):
    server = Server(world)
    assert "to change --address" in world.tess("serve", "--address", "0.0.0.0", code=1).stderr
    assert world.json("serve", "--address", "localhost")["url"].startswith(server.url)
    server.stop()


def test_an_agent_can_neither_pair_nor_get_a_link_nor_use_a_token(world):
    server = Server(world)
    device, link = Device(server), server.new_link()
    tries = shlex.join([sys.executable, str(world.write("tries.py", TRIES)), server.url, link, device.token])
    script = world.write(
        "tries.sh",
        f"tess serve; tess serve devices; tess serve revoke all\n{tries}\n"
        f"env -i HOME=$HOME setsid -w {tries}\necho over",
    )
    agents.spawn(world, "claude", "nosy", f"RUN: sh {script} > ~/tried 2>&1 ;; SAY: tried")
    world.await_state("nosy", "blocked")
    world.tess("approve", "nosy")
    until(lambda: (world.home / "tried").exists() and "over" in (world.home / "tried").read_text(), 90)
    lines = (world.home / "tried").read_text().splitlines()
    assert all("only the user can" in line for line in lines[:3]), lines
    assert lines[3:] == ["403 403 403 b''", "403 403 403 b''", "over"]
    Device(server, link)
    assert [one.name for one in devices.everything()] == ["test-phone", "test-phone-2"]


def test_a_code_lapses_with_time_with_wrong_tries_and_with_the_next_one():
    now = [1000.0]
    door = pairing.Pairing(PUBLIC, lambda device: None, lambda: now[0])
    assert not door.redeem("", "x")
    old, new = door.link(), door.link()
    assert not door.redeem(old, "x")
    now[0] += pairing.CODE_SECONDS
    assert not door.redeem(new, "x")
    link = door.link()
    assert not any(door.redeem(guess, "x") for guess in ["é"] * pairing.MAX_TRIES + [link])
    device, token = door.redeem(door.link()[-14:].lower().replace("-", " "), "All")
    assert door.device_of(token) == device and device.name == "all-2"


def test_a_revoked_device_cannot_come_back_with_a_link_that_it_took_before():
    door = pairing.Pairing(PUBLIC, lambda device: None)
    stolen, _ = door.redeem(door.link(), "stolen")
    spare = door.link()
    devices.revoke(stolen)
    assert not door.redeem(spare, "stolen")
    assert door.redeem(door.link(), "new")


def test_a_rate_holds_for_each_key_alone(monkeypatch):
    monkeypatch.setattr(gate.time, "monotonic", lambda: 30)
    rate = gate.Rate(2, "things")
    for key in "aab":
        rate.count(key)
    with pytest.raises(HTTPException, match="over 2 things"):
        rate.count("a")
    monkeypatch.setattr(gate.time, "monotonic", lambda: 90)
    rate.count("a")


@pytest.mark.parametrize(
    ("wanted", "words"),
    [
        (Wanted(0, address="0.0.0.0"), "needs TLS"),
        (Wanted(0, url="http://box.example"), "https address"),
        (Wanted(0, url="https://box.example/tess"), "no path"),
        (Wanted(0, url="https://box:port"), "https address"),
        (Wanted(0, address="box"), "IP address"),
        (Wanted(70000), "up to 65535"),
        (Wanted(0, key="key.pem"), "goes with --cert"),
        (Wanted(0, cert=".gitconfig"), "not a PEM certificate"),
    ],
)
def test_a_place_that_is_unsafe_or_mistyped_is_refused(wanted, words):
    with pytest.raises(TessError, match=words):
        place.claim(wanted)


def test_a_port_in_use_is_named():
    with (first := place.claim(Wanted(0))).listener, pytest.raises(TessError, match="is in use"):
        place.claim(Wanted(first.served.port))


def test_with_a_certificate_it_is_served_over_tls_under_that_name(world):
    made = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=box -keyout key.pem -out cert.pem"
    world.run("openssl", *made.split(), "-addext", "subjectAltName=IP:127.0.0.1")
    server = Server(world, "--cert", "cert.pem", "--key", "key.pem")
    assert server.url == f"https://127.0.0.1:{server.port}"
    assert Device(server, verify=ssl.create_default_context(cafile="cert.pem")).news()["order"] == []


def test_behind_a_proxy_its_address_is_in_the_link_and_in_notifications(world, phone):  # noqa: F811
    server = Server(world, "--url", "Box.Example")
    assert server.link.startswith(f"{PUBLIC}/#pair=")
    passed_on = {"Host": "box.example", "Origin": PUBLIC, "X-Forwarded-Proto": "https", "X-Forwarded-For": "100.64.0.7"}
    httpx.post(
        f"http://127.0.0.1:{server.port}/api/pair", json={"code": server.link}, headers=passed_on
    ).raise_for_status()
    [row] = world.json("terminal", "job", cwd=world.repo)
    world.tmux("kill-pane", "-t", row["pane"])
    world.tess("watch", "--once", "--phone", code=None)
    assert [text.splitlines()[-1] for text in phone] == [f"{PUBLIC}/#/s/{row['id']}"]


def test_at_the_prompt_it_serves_beside_it_until_that_ends(world):
    pane = world.terminal("tess")
    world.await_text(pane, "no sessions", 60)
    world.type(pane, "serve --port 0")
    world.await_text(pane, "#pair=", 60)
    world.type(pane, "serve devices")
    world.await_text(pane, "no device is paired")
    assert httpx.get(web_page.served().origins[0]).status_code == 200
    world.tmux("send-keys", "-t", pane, "C-d")
    world.await_text(pane, "[exit 0]")
    assert web_page.served() is None


def test_no_other_command_loads_the_web_server(world):
    script = "import sys; from tess.shell import cli; cli.main(); print(*sys.modules)"
    loaded = set(world.run(sys.executable, "-c", script, "status", cwd=os.getcwd()).stdout.split())
    assert "tess.shell.verbs.serve" in loaded and not loaded & {"tess.shell.web", "starlette", "uvicorn"}


def test_an_answer_is_sent_without_waiting_for_an_acknowledgement():
    def accepted(_reader, writer):
        writer.write(b"%d" % bool(writer.get_extra_info("socket").getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)))
        writer.close()

    async def visit(listener):
        async with await asyncio.start_server(accepted, sock=listener):
            reader, writer = await asyncio.open_connection(*listener.getsockname())
            answer = await reader.read()
            writer.close()
            return answer

    with ThreadPoolExecutor() as pool:  # a browser test may have left its own loop running on this thread
        assert pool.submit(asyncio.run, visit(place.claim(Wanted(port=0)).listener)).result() == b"1"
