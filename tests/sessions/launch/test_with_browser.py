import json
import re

import psutil
import pytest

from tests.support import agents, sites
from tests.support.world import free_port, until

PREFIX = {"gemini": "mcp_tessbrowser_", "opencode": "tessbrowser_"}


def visit(agent, path):
    prefix = PREFIX.get(agent, "mcp__tessbrowser__")
    opening = json.dumps({"action": "navigate", "url": path})
    return f"TOOL: {prefix}browser_action {opening} ;; TOOL: {prefix}browser_inspect {{}} ;; SAY: looked at {path}"


def await_seen(world, path, words):
    until(lambda: f"looked at {path}" in world.json("report", "shop")["message"], 120)
    last = json.dumps(agents.requests(world)[-1])
    assert words in last, (re.findall(r"outcome.{0,300}", last), world.screen(world.row("shop")["pane"]).strip())


@pytest.mark.timeout(480)
@pytest.mark.parametrize(
    ("agent", "guard"), [("claude", "--readonly"), *((agent, "--auto") for agent in ("codex", *agents.TYPED))]
)
def test_each_agent_has_the_browser_from_its_first_turn_and_after_reopen(world, agent, guard):
    agents.use(world, agent)
    world.env["TESS_FIRST_PORT"] = str(port := free_port())
    world.tess("terminal", "app", cwd=world.repo)
    with sites.site(port) as site:
        site.pages |= {"/one": "<h1>First heading</h1>", "/two": "<h1>Second heading</h1>"}
        started = world.tess(agent, "shop", visit(agent, "/one"), "--browser", guard, "--join", "app", "--trust")
        assert "no browser" not in started.stdout + started.stderr
        await_seen(world, "/one", "First heading")
        world.tess("kill", "shop")
        profile = f"--user-data-dir={world.home}"
        assert not [p for p in psutil.process_iter(["cmdline"]) if profile in " ".join(p.info["cmdline"] or ())]
        assert not list(world.home.rglob("tess-browser-*"))
        world.tess("reopen", "shop")
        world.tess("tell", "shop", visit(agent, "/two"))
        await_seen(world, "/two", "Second heading")


def test_where_there_can_be_no_browser_nothing_is_started(world):
    world.use_claude()
    assert "cannot give its tools to terminal" in world.tess("terminal", "shop", "--browser", code=1).stderr
    lacking = {"TESS_CHROMIUM": "no-such-browser"}
    assert "no-such-browser" in world.tess("claude", "shop", "--browser", env=lacking, code=1).stderr
    assert "spawn --browser" in world.tess("mcp", "--browser", code=1).stderr
    assert world.json("status") == world.json("wt") == []
