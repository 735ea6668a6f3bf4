"""A picture of every screen of the web page, at both sizes, light and dark, with real agents on the mock model.

    tests/sandbox python -m tests.support.screens FOLDER

FOLDER/web.png is the one for the manual.
"""

import base64
import sys
from pathlib import Path

from benchmarks.timing import move_into
from tess.sessions.store import records
from tests.support import agents, web
from tests.support.mcp_client import connect
from tests.support.world import World, until

BEFORE = '''"""A cache in front of the orders table."""

import json

TTL = 60


def key_of(order):
    return "order:" + str(order.id)


def fetch(redis, db, order):
    found = redis.get(key_of(order))
    if found:
        return json.loads(found)
    row = db.orders.get(order.id)
    redis.set(key_of(order), json.dumps(row))
    return row
'''
AFTER = (
    BEFORE.replace("TTL = 60", "TTL = 300  # seconds")
    .replace('"order:" + str(order.id)', 'f"order:{order.shop}:{order.id}"')
    .replace("json.dumps(row))", "json.dumps(row), ex=TTL)")
)
TEST = 'from src.cache import key_of\n\n\ndef test_key_has_shop(order):\n    assert key_of(order) == "order:7:1"\n'
SAID = "Entries **never expired**, because `set` was given no `ex`. They now last five minutes."
FLEET = {  # name: agent, what its task reads as, the mock's script
    "redis-fix": ("claude", "Find out why the order cache goes stale, and fix it", f"COST: 41000 ;; SAY: {SAID}"),
    "auth-audit": ("claude", "Audit the sign-in flow", "COST: 9000 ;; RUN: npm install --save-dev zxcvbn"),
    "reports": ("claude", "Store the nightly reports", agents.QUESTION["claude"].replace("db?", "database?")),
    "flaky-login": ("codex", "Fix the flaky login test", "HOLD: never ;; SAY: done"),
}
MANUAL = """<body style="margin:0;padding:24px;display:flex;gap:24px;background:#e4e5e9">
<style>img {{ height: 100%; border-radius: 14px; box-shadow: 0 0 0 1px #0002 }} body {{ height: 552px }}</style>
<img src="data:image/png;base64,{}"><img src="data:image/png;base64,{}">"""


def fill(world):
    """Returns the id of the session that has work to review."""
    world.commit(world.repo, "src/cache.py", BEFORE)
    world.git("push", "-q")
    world.use_github()
    for name, (agent, task, script) in FLEET.items():
        agents.spawn(world, agent, name, script, code=None)
        move_into(world)
        records.update(records.get(name), task=task)
    row = world.await_state("redis-fix", "idle", 120)
    world.write(Path(row["dir"]) / "src/cache.py", AFTER)
    world.write(Path(row["dir"]) / "tests/test_cache.py", TEST)
    for todo in ("Rotate the staging keys", "Write the release notes"):
        world.tess("todo", "add", todo)
    with connect(world, "--token-file", world.json("mcp", "token", "editor")["token_file"]) as client:
        client.call("todo_add", text="Ask about the retry limit")
    until(lambda: world.row("reports")["dialog"], 120)
    return row["id"]


def tour(page, session):
    """Yields the name of each screen while it shows."""

    def go(path):
        page.evaluate("path => location.hash = path", path)

    def press(name):
        page.get_by_role("button", name=name).and_(page.locator(":not([inert] *)")).first.click()

    page.get_by_text("Needs you", exact=True).wait_for()
    yield "fleet"
    press("Deny…")
    yield "deny"
    page.keyboard.press("Escape")
    for name, words in (("status", "status"), ("question", "kill flaky-login")):
        page.locator("#say").fill(words)
        page.keyboard.press("Enter")
        page.locator(".reply", has_text=words).get_by_label("Close").wait_for()
        yield name
    press("No")
    page.locator(".reply", has_text="“no”").or_(page.locator(".reply q", has_text="no")).wait_for()
    page.keyboard.press("Escape")
    for tab in ("", "terminal", "files/src%2Fcache.py", "files", "review"):
        go(f"/s/{session}/{tab}")
        yield {"": "session", "files/src%2Fcache.py": "file"}.get(tab, tab)
    page.locator(".added", has_text="order.shop").click()
    page.get_by_label("Your comment").fill("Keep the old key format, or every entry misses at once.")
    yield "comment"
    press("Add comment")
    yield "commented"
    for button, name in (("Send 1 comment", "comments"), ("All actions", "actions")):
        press(button)
        yield name
        page.keyboard.press("Escape")
    press("Ship")
    page.locator("dialog.asking").wait_for()
    yield "ship"
    press("No")
    page.get_by_label("Dismiss").click()
    for path in ("new", "todos", "resume", "spend", "clients", "activity", "more", "devices"):
        go(f"/{path}")
        yield path
    press("Pair another")
    page.locator(".invitation").wait_for()
    yield "invitation"


def shoot(page, folder, name):
    page.mouse.move(0, 0)
    page.wait_for_timeout(600)  # for cards to settle
    page.locator(".loaded > .spinner").first.wait_for(state="hidden")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        page.screenshot(path=folder / f"{name}-{scheme}.png", animations="disabled")


def main(folder):
    with World() as world, web.chromium(world) as browser:
        world.cwd = world.repo
        agents.use(world, *agents.BOTH)
        server = web.Server(world)
        for size in web.SIZES:
            shoot(web.open_page(browser, server.url, size), folder, f"{size}-pair")
            shoot(web.open_page(browser, server.new_link(), size), folder, f"{size}-empty")
        server.stop()
        session = fill(world)
        server = web.Server(world)
        for size in web.SIZES:
            page = web.open_page(browser, server.new_link(), size)
            for name in tour(page, session):
                shoot(page, folder, f"{size}-{name}")
        manual(browser, folder)


def manual(browser, folder):
    page = browser.new_page(viewport={"width": 1210, "height": 600})
    pictures = (folder / f"{name}.png" for name in ("phone-fleet-light", "desktop-commented-dark"))
    page.set_content(MANUAL.format(*(base64.b64encode(each.read_bytes()).decode() for each in pictures)))
    page.screenshot(path=folder / "web.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
