"""One running browser: its tabs, and what happens in them besides what was asked."""

import asyncio
import json
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.parse import urldefrag

from playwright.async_api import BrowserContext, ConsoleMessage, Dialog, Download, Error, Page, Request, Response

from ...base.errors import TessError
from ...base.text import shorten
from ..rights import origins
from ..rights.origins import Origin
from ..store.records import Record
from ..system import chromium
from .gate import Gate
from .proxy import Proxy

ACTION_SECONDS, LOAD_SECONDS = 15, 40  # a dev server may compile a page when it is first asked for
QUIET_SECONDS, SETTLE_SECONDS, SUBMIT_SECONDS = 0.2, 2, 5
MAX_TABS, MAX_LOGGED, MAX_LINE = 10, 100, 500
_FORMS = Path(__file__).with_name("forms.js").read_text("utf-8")


class Tabs:
    """The newest tab is the one in use. The browser starts when it is first needed, and again if it has died."""

    def __init__(self, record: Record) -> None:
        self.record, self.gate = record, Gate(record)
        self.proxy = Proxy(partial(origins.obstacle, record))
        self.console, self.failed, self.notes = (deque[str](maxlen=MAX_LOGGED) for _ in range(3))
        self.confirms = self.downloads = self.uploads = False  # what the call that is running may do
        self._context: BrowserContext | None = None
        self._running = AsyncExitStack()

    @property
    def pages(self) -> list[Page]:
        return self._context.pages if self._context else []

    async def page(self) -> Page:
        if not (self._context and self._context.browser and self._context.browser.is_connected()):
            await self._start()
        assert self._context
        return self.pages[-1] if self.pages else await self._context.new_page()

    async def opened(self) -> Page:
        """The tab in use, if it shows something that the session may still see."""
        if not self.pages:
            raise TessError("no page is open; navigate with browser_action first")
        page = self.pages[-1]
        if (origin := origins.of_url(page.url)) and (obstacle := origins.obstacle(self.record, origin)):
            raise TessError(obstacle)
        return page

    async def close(self) -> None:
        self._context = None
        with suppress(Exception):  # Playwright raises a bare one when its driver has died
            await self._running.aclose()

    @asynccontextmanager
    async def acting(self, sends_to: Origin | None) -> AsyncIterator[None]:
        """Around an action, and until the page has come to rest. For that long it may submit to `sends_to`."""
        gate = self.gate
        gate.refused.clear()
        gate.allowed, gate.submitted = sends_to, False
        try:
            await self._tell_forms(sends_to, True)
            yield
            began = gate.stirred = time.monotonic()
            while (now := time.monotonic()) - began < (SUBMIT_SECONDS if sends_to else SETTLE_SECONDS):
                if now - gate.stirred > QUIET_SECONDS and (gate.submitted or not sends_to):
                    break
                await asyncio.sleep(0.05)
            if sends_to and not gate.submitted:
                self.notes.append(f"nothing was submitted to {sends_to}")
            for page in self.pages[-1:]:
                with suppress(Error):
                    await page.wait_for_load_state("domcontentloaded", timeout=SETTLE_SECONDS * 1000)
        finally:
            gate.allowed, self.confirms, self.downloads, self.uploads = None, False, False, False
            await self._tell_forms(sends_to, False)

    def why_failed(self, method: str, url: str) -> str:
        """If tess knows better than the browser."""
        origin = origins.of_url(url)
        refused = (why for how, where, why in self.gate.refused if (how, where) == (method, urldefrag(url).url))
        unreached = self.proxy.failures.get(origin, "") if origin else ""
        return next(refused, "") or self.gate.obstacle(method, url) or unreached

    async def _tell_forms(self, sends_to: Origin | None, allowed: bool) -> None:
        script = "allowed => { window[Symbol.for('tess.allowed')] = allowed }"
        told = [frame.evaluate(script, allowed) for page in self.pages if sends_to for frame in page.frames]
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*told, return_exceptions=True), SETTLE_SECONDS)

    async def _start(self) -> None:
        await self.close()
        await self._running.enter_async_context(self.proxy.serving())
        context = await self._running.enter_async_context(chromium.launch(self.record.folder, self.proxy.port))
        assert context.browser
        trial = await context.new_page()
        with suppress(Error):
            await trial.goto(f"http://127.0.0.1:{self.proxy.port}/", timeout=LOAD_SECONDS * 1000)
        if not self.proxy.is_used:
            await self.close()
            raise TessError("this browser ignores tess's proxy, perhaps by a policy; name another in TESS_CHROMIUM")
        await self.gate.watch(await context.browser.new_browser_cdp_session())
        ports = [origin.port for origin in origins.own(self.record)]
        await context.add_init_script(f"({_FORMS})({json.dumps(ports)})")
        self._listen(context)
        earlier = context.pages
        await context.new_page()
        for page in earlier:
            await page.close()
        self._context = context

    def _listen(self, context: BrowserContext) -> None:
        context.set_default_timeout(ACTION_SECONDS * 1000)
        context.set_default_navigation_timeout(LOAD_SECONDS * 1000)
        context.on("page", self._on_page)
        context.on("dialog", self._on_dialog)
        context.on("console", self._on_console)
        context.on("weberror", lambda raised: self._log(f"uncaught {raised.error.stack or raised.error.message}"))
        context.on("requestfailed", self._on_failure)
        context.on("response", self._on_response)

    async def _on_page(self, page: Page) -> None:
        page.on("download", self._on_download)
        page.on("filechooser", self._on_chooser)
        page.on("crash", self._on_crash)
        if len(self.pages) > MAX_TABS:
            self.notes.append(f"a new tab was closed, as {MAX_TABS} are open")
            await page.close()

    def _on_chooser(self, _: object) -> None:
        if not self.uploads:
            self.notes.append("a file chooser opened: use upload")

    async def _on_crash(self, page: Page) -> None:
        self.notes.append("a tab crashed, and was closed")
        await page.close()

    async def _on_download(self, download: Download) -> None:
        if not self.downloads:
            self.notes.append(f"the download of {shorten(download.suggested_filename, 80)} was dropped: use download")
            with suppress(Error):
                await download.cancel()
                await download.delete()

    async def _on_dialog(self, dialog: Dialog) -> None:
        accepted = self.confirms or dialog.type in ("alert", "beforeunload")
        how = "accepted" if accepted else "dismissed, as the call had no confirm"
        self.notes.append(f'the {dialog.type} "{shorten(dialog.message, 200)}" was {how}')
        with suppress(Error):
            await (dialog.accept() if accepted else dialog.dismiss())

    def _on_console(self, message: ConsoleMessage) -> None:
        if message.text.startswith("tess: "):  # from forms.js
            self.notes.append(f"the page says: {shorten(message.text, MAX_LINE)}")
        elif message.type in ("error", "warning", "assert") and not message.text.startswith("Failed to load resource"):
            where = message.location
            self._log(
                f"{message.type}: {message.text}" + f" ({where['url']}:{where['lineNumber'] + 1})" * bool(where["url"])
            )

    def _on_failure(self, request: Request) -> None:
        self._failed(request, self.why_failed(request.method, request.url) or request.failure or "failed")

    def _on_response(self, response: Response) -> None:
        if response.status >= 400:
            self._failed(response.request, f"status {response.status}")

    def _failed(self, request: Request, why: str) -> None:
        self.failed.append(f"{request.method} {shorten(request.url, 200)}: {why}")

    def _log(self, line: str) -> None:
        self.console.append(shorten(line[: 4 * MAX_LINE], MAX_LINE))
