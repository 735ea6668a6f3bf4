"""Judging each request before it leaves. The proxy cannot tell reading from submitting, as https hides that from it."""

import time
from collections import deque
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error

from ..rights import origins
from ..rights.origins import Origin
from ..store.records import Record

READING = ("GET", "HEAD", "OPTIONS")
MAX_NOTED = 20


class Gate:
    def __init__(self, record: Record) -> None:
        self._record = record
        self.allowed: Origin | None = None
        """Where the call that is running has the user's yes to submit."""
        self.submitted = False
        self.stirred = 0.0
        self.refused: deque[tuple[str, str, str]] = deque(maxlen=MAX_NOTED)
        """The method, the address and the reason of each that was refused during the last call."""

    async def watch(self, browser: CDPSession) -> None:
        """For the whole browser. Playwright's routes would miss redirects, and what workers send."""

        async def decide(event: dict[str, Any]) -> None:
            request, paused = event["request"], {"requestId": event["requestId"]}
            is_page = event["resourceType"] == "Document"
            with suppress(Error):  # its page has gone
                if self._passes(request["method"], request["url"], is_page):
                    await browser.send("Fetch.continueRequest", paused)
                else:  # an aborted page leaves the one before it in place
                    reason = "Aborted" if is_page else "BlockedByClient"
                    await browser.send("Fetch.failRequest", paused | {"errorReason": reason})

        browser.on("Fetch.requestPaused", decide)
        await browser.send("Fetch.enable")

    def needs_yes(self, method: str, origin: Origin) -> bool:
        """For submitting there."""
        return origin not in origins.own(self._record) or bool(self._record.guards.readonly and method not in READING)

    def obstacle(self, method: str, url: str) -> str:
        if not (origin := origins.of_url(url)):
            return "only http and https addresses can be opened"
        if obstacle := origins.obstacle(self._record, origin):
            return obstacle
        if method in READING or origin == self.allowed or not self.needs_yes(method, origin):
            return ""
        return f"submitting to {origin} needs the user's yes; repeat the call with sends_to"

    def _passes(self, method: str, url: str, is_page: bool) -> bool:
        self.stirred = time.monotonic()
        if obstacle := self.obstacle(method, url):
            self.refused.append((method, url, obstacle))
        elif origins.of_url(url) == self.allowed and (is_page or method not in READING):
            self.submitted = True
        return not obstacle
