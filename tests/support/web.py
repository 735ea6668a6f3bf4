"""`tess serve` in a World, with Debian's Chromium or a plain HTTP client as its device."""

import json
import re
import subprocess
import uuid
from contextlib import contextmanager

import httpx
from playwright.sync_api import expect, sync_playwright

from tess.sessions.system.chromium import find
from tests.support.world import until

SIZES = {
    "phone": {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True},
    "desktop": {"viewport": {"width": 1440, "height": 900}},
}
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


class Server:
    def __init__(self, world, *flags, port=0):
        self.world, self.log = world, world.home / "tmp" / f"serve-{uuid.uuid4().hex}"
        with self.log.open("w") as out:
            self.process = world.start("tess", "serve", "--port", port, *flags, stdout=out, stderr=subprocess.STDOUT)
        found = until(lambda: re.search(r"Open ((\S+)/#pair=\S+)", self.log.read_text()), 60, self.log.read_text)
        self.link, self.url = found[1], found[2]
        self.port = json.loads((world.home / ".local/state/tess/web/served").read_text())[0]

    def new_link(self):
        return self.world.json("serve")["link"]

    def stop(self):
        self.process.kill()
        self.process.wait()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()


class Device:
    """Makes the page's calls without a browser."""

    def __init__(self, server, link="", **options):
        self.http = httpx.Client(base_url=server.url, headers={"Origin": server.url}, timeout=60, **options)
        paired = (
            self.http.post("/api/pair", json={"code": link or server.link, "name": "Test phone"})
            .raise_for_status()
            .json()
        )
        self.token = paired["token"]
        self.http.headers["Authorization"] = f"Bearer {self.token}"
        self.boot = self.news()["hello"]["boot"]

    @contextmanager
    def events(self):
        with self.http.stream("GET", "/api/events") as stream:
            yield (json.loads(line.removeprefix("data: ")) for line in stream.iter_lines() if line)

    def news(self):
        with self.events() as events:
            return next(events)

    def card(self, name):
        return next((card for card in self.news().get("cards", ()) if card["name"] == name), None)

    def post(self, **order):
        return self.http.post("/api/do", json={"id": uuid.uuid4().hex, "boot": self.boot, "kind": "verb"} | order)

    def do(self, **order):
        """The job, once it has ended or asks something, with its lines as `text`."""
        return self.settled(self.post(**order).raise_for_status().json()["id"])

    def settled(self, key, after=0):
        with self.events() as events:
            jobs = (job for news in events for job in news.get("jobs", ()) if job["id"] == key)
            job = next(
                job for job in jobs if not job["running"] or (job.get("question") or {}).get("number", 0) > after
            )
        return job | {"text": "\n".join("".join(text for _, text in line) for line in job["lines"])}


@contextmanager
def chromium(world, *flags):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find(), args=["--no-proxy-server", *flags], env=world.env)
        yield browser
        browser.close()


def open_page(browser, link, size, **options):
    """A new device. `page.faults` gathers its errors, what its content policy refused, and calls to other places."""
    page = browser.new_context(**SIZES[size] | options).new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.faults, origin = [], link.partition("/#")[0]
    page.on("pageerror", lambda error: page.faults.append(error.stack))
    page.on("console", lambda said: re.search("Content Security|Trusted", said.text) and page.faults.append(said.text))
    page.on("request", lambda call: call.url.startswith(origin) or page.faults.append(call.url))
    page.goto(link)
    return page
