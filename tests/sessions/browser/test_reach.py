"""Each site here is the test's own, and counts the connections that get through."""

import select
import socket

from tess.sessions import store
from tess.sessions.system import web_page
from tests.support import agents
from tests.support.world import until


def every_way(url, udp_port):
    return f"""<img src={url}/img><script src={url}/a.js></script><link rel=preconnect href={url}>
    <link rel=prefetch href={url}/prefetch><iframe src={url}/frame></iframe><img src=/redirect>
    <script type=speculationrules>{{"prefetch": [{{"urls": ["{url}/guess"]}}]}}</script>
    <a href={url}/link>Link</a><a href={url}/popup target=_blank>Popup</a><a href=mailto:a@example.com>Mail</a>
    <script>
    const tries = [fetch('{url}/fetch').catch(String)]
    tries.push(new Promise(done => new WebSocket('{url.replace("http", "ws")}/socket').onerror = done))
    tries.push(new Promise(done => new Worker('/worker.js').onmessage = done))
    tries.push(new Promise(done => new BroadcastChannel('tried').onmessage = done))
    tries.push(new WebTransport('https://127.0.0.1:{udp_port}/').ready.catch(String))
    navigator.serviceWorker.register('/service.js')
    navigator.sendBeacon('{url}/beacon', 'x')
    Promise.all(tries).then(() => document.title = 'all tried')
    </script>"""


def test_nothing_reaches_another_origin_without_a_lease(world, visiting):
    mailer = agents.stand_in(world, "xdg-email", '#!/bin/sh\ntouch "$0.ran"\n')
    visit = visiting()
    own, other = visit.own, visit.other
    own.pages |= {
        "/redirect": (302, {"Location": f"{other.url}/landed"}, ""),
        "/worker.js": f"fetch('{other.url}/worker').catch(() => postMessage(1))",
        "/service.js": f"fetch('{other.url}/service').catch(() => new BroadcastChannel('tried').postMessage(1))",
    }
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        visit.open(every_way(other.url, udp.getsockname()[1]))
        until(lambda: visit.call("inspect")["result"]["title"] == "all tried")
        assert not select.select([udp], [], [], 0)[0]
    assert "needs a lease" in visit.act("click", "Link")["result"]["blocked"][0]
    visit.act("click", "Popup")
    visit.act("click", "Mail")
    until(lambda: "is blocked" in visit.tree())
    failed = visit.call("logs")["result"]["failed_requests"]
    assert f"GET {other.url}/img: localhost:{other.port} needs a lease from the user" in failed
    assert "needs a lease" in visit.act("navigate", "", "failed", url="/redirect")["summary"]
    for host in ("localhost", "127.0.0.1", "LOCALHOST.", "app.localhost", "2130706433", "127.1", "[::ffff:7f00:1]"):
        assert "needs a lease" in visit.act("navigate", "", "refused", url=f"http://{host}:{other.port}/")["summary"]
    for url in (f"//localhost:{other.port}/", f"http://localhost:{own.port}@localhost:{other.port}/"):
        visit.act("navigate", "", "refused", url=url)
    for url in (f"file://{world.home}/.gitconfig", "chrome://version", f"view-source:{own.url}", "javascript:go()"):
        assert "only http" in visit.act("navigate", "", "refused", url=url)["summary"]
    assert other.connections == 0
    assert not mailer.with_suffix(".ran").exists()

    own.pages["/"] = "<title>Own</title>"
    for host in ("127.0.0.1", "tenant.localhost"):
        assert visit.act("navigate", url=f"http://{host}:{own.port}/")["result"]["title"] == "Own"
    made = (
        "<iframe srcdoc='<p>inline'></iframe><iframe src='data:text/html,<p>given'></iframe><iframe id=made></iframe>"
    )
    visit.open(made + "<script>made.src = URL.createObjectURL(new Blob(['<p>built'], {type: 'text/html'}))</script>")
    until(lambda: all(word in visit.tree() for word in ("inline", "given", "built")), what=visit.tree)


def test_a_lease_opens_one_origin_until_it_ends_and_never_the_page_of_tess(world, visiting):
    visit = visiting()
    other = visit.other
    assert "up to 30" in visit.call("lease", "refused", origin=other.url, minutes=31)["summary"]
    asked = visit.call("lease", "pending", origin=f"127.0.0.1:{other.port}", minutes=5)
    assert f"wants to browse localhost:{other.port} for 5 minutes, for shop/browser" in world.tess("status").stdout
    [request] = world.json("rights")[0]["requests"]
    inside = {"TESS_SESSION": visit.row["id"]}
    assert "only the user" in world.tess("approve", request["name"], "--yes", env=inside, code=1).stderr
    assert "only the user" in world.tess("browser", "grant", "shop", other.url, env=inside, code=1).stderr
    visit.approve(asked)
    assert agents.times_heard(world, f"browser_receipt {asked['receipt']}") == 1
    visit.call("receipt", number=asked["receipt"])
    assert f"localhost:{other.port}: browse" in world.tess("rights").stdout

    visit.open(f"<h1>Docs</h1><script>new WebSocket('ws://localhost:{other.port}/')</script>", site=other)
    until(lambda: other.open_sockets)
    world.tess("browser", "revoke", "shop")
    until(lambda: not other.open_sockets)
    assert "needs a lease" in visit.call("inspect", "refused")["summary"]
    visit.grant()
    assert "Docs" in visit.tree()
    store.db().execute("UPDATE origin_leases SET expires = expires - 1800")
    visit.act("navigate", "", "refused", url=other.url)

    visit.grant()
    visit.own.pages["/redirect"] = (302, {"Location": other.url}, "")
    with web_page.serving(web_page.Served(other.port, (other.url,))):
        before = len(other.requests)
        assert "tess's own page" in visit.act("navigate", "", "refused", url=other.url)["summary"]
        assert "tess's own page" in visit.act("navigate", "", "failed", url="/redirect")["summary"]
        assert "tess's own page" in visit.call("lease", "refused", origin=other.url)["summary"]
        assert "tess's own page" in world.tess("browser", "grant", "shop", other.url, code=1).stderr
        assert len(other.requests) == before

    asked = visit.call("lease", "pending", origin=other.url)
    world.tess("kill", "shop")
    assert [(each["leases"], each["requests"]) for each in world.json("rights")] == [([], [])]
    visit.call("receipt", "lapsed", number=asked["receipt"])
