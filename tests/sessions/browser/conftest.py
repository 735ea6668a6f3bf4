"""A session with --browser, its real `tess mcp --browser` with real Chromium, and two sites: its own and another."""

import re
from contextlib import ExitStack

import pytest

from tess.sessions.store import records
from tests.support import agents, mcp_client, sites
from tests.support.world import free_port


class Visit:
    def __init__(self, world, stack, *flags):
        world.env["TESS_FIRST_PORT"] = str(free_port())
        self.world, self.row = world, agents.spawn(world, "claude", "shop", "--browser", *flags)
        self.own = stack.enter_context(sites.site(world.json("wt")[0]["port"]))
        self.other = stack.enter_context(sites.site())
        inside = {"TESS_SESSION": records.get("shop").id, "SHOP_API_KEY": "not-for-any-page"}
        self.connection = stack.enter_context(mcp_client.connect(world, "--browser", env=inside))

    def call(self, tool, outcome="done", /, **arguments):
        reply = self.connection.call(f"browser_{tool}", **arguments)
        assert reply["outcome"] == outcome, reply
        return reply

    def act(self, action, name="", outcome="done", /, **arguments):
        """On the element of that name."""
        return self.call("action", outcome, action=action, **({"ref": self.ref(name)} if name else {}), **arguments)

    def open(self, html, path="/", site=None):
        (site or self.own).pages[path] = html
        return self.act("navigate", url=site.url + path if site else path)

    def tree(self):
        return self.call("inspect")["result"]["tree"]

    def ref(self, name):
        tree = self.tree()
        found = re.search(rf'"{name}".*\[ref=(\w+)\]', tree)
        assert found, tree
        return found[1]

    def approve(self, pending, code=0):
        return self.world.tess("approve", f"request-{pending['receipt']}", "--yes", code=code)

    def grant(self, origin=None):
        self.world.tess("browser", "grant", "shop", origin or self.other.url)


@pytest.fixture
def visiting(world):
    with ExitStack() as stack:
        yield lambda *flags: Visit(world, stack, *flags)
