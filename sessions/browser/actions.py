"""What an agent can do to a page. Each call is first made into a plan, which says whether it needs a yes."""

import asyncio
import hashlib
import json
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urljoin, urlsplit

from playwright.async_api import ElementHandle, Error, Page

from ...base.errors import TessError, UsageError
from ...base.text import listed, shorten
from ..rights import origins
from ..rights.origins import Origin
from . import elements, transfers
from .elements import Facts
from .tabs import Tabs

Action = Literal[
    "navigate", "reload", "back", "forward", "close",
    "click", "hover", "type", "press", "select", "scroll", "submit", "upload", "download",
]  # fmt: skip
SCRIPT_SECONDS = 5
MAX_TEXT = 64 << 10
# No key that writes or pastes, which would type a secret unasked.
KEYS = "Enter Space Tab Escape Backspace Delete Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft ArrowRight"
_SCREENS = {"down": 0.8, "up": -0.8, "bottom": 1e6, "top": -1e6}
_SUBMIT = """given => {
  const form = given.form ?? given.closest("form"), fields = Reflect.get(HTMLFormElement.prototype, "elements", form)
  HTMLFormElement.prototype.requestSubmit.call(form, [...fields].find((field) => field.type === "submit"))
}"""


@dataclass(frozen=True)
class Call:
    action: Action | Literal["script"]
    ref: str = ""
    url: str = ""
    text: str = ""
    files: Sequence[str] = ()
    path: str = ""
    sends_to: str = ""
    confirm: bool = False


@dataclass(frozen=True)
class Plan:
    words: str
    """For the user and the receipt. They hold nothing that was typed."""
    run: Callable[[], Awaitable[object]]
    risky: bool = False
    sends_to: Origin | None = None
    standing: object = None
    """What a yes rests on. It holds only if the same call would make a plan with the same words and standing."""
    secret: str = ""


@dataclass(frozen=True)
class Target:
    page: Page
    handle: ElementHandle
    facts: Facts


async def aim(tabs: Tabs, call: Call) -> Target | None:
    """The element that the call is about. Without a reference, that is the page's root."""
    if len(call.text) > MAX_TEXT or len(call.url) > MAX_TEXT:
        raise UsageError(f"a text or an address holds at most {MAX_TEXT:,} characters")
    if call.action in _OF_A_TAB:
        return None
    page = await tabs.opened()
    if call.ref:
        handle = await elements.find(page, call.ref)
    elif call.action in ("scroll", "press", "script"):
        handle = await page.locator(":root").element_handle()
    else:
        raise UsageError(f"{call.action} needs a ref from browser_inspect")
    return Target(page, handle, await elements.facts(handle))


async def plan(tabs: Tabs, call: Call, target: Target | None) -> Plan:
    if target is None:
        if call.sends_to:
            raise UsageError(f"{call.action} takes no sends_to")
        return await _OF_A_TAB[call.action](tabs, call)
    facts, made = target.facts, _OF_AN_ELEMENT[call.action](tabs, call, target)
    if (origin := origins.of_url(facts.origin)) and (obstacle := origins.obstacle(tabs.record, origin)):
        raise TessError(obstacle)
    words = f"{made.words} on {_place(facts, target.page)}"
    if not (url := _destination(tabs, call, facts)):
        return replace(made, words=words, standing=(made.standing, replace(facts, values="")))
    words += f", which submits to {url}"
    return replace(made, words=words, standing=(made.standing, facts), risky=True, sends_to=origins.named(url))


def _destination(tabs: Tabs, call: Call, facts: Facts) -> str:
    """Where the call submits, if that needs a yes."""
    key = call.text.removeprefix("Shift+") if call.action == "press" else ""
    pressed = facts.submits and (call.action in ("click", "download") or key in ("Enter", "Space"))
    if call.sends_to:
        url, method = str(origins.named(call.sends_to)), "POST"
    elif facts.destination and (call.action == "submit" or pressed or (key == "Enter" and facts.is_field)):
        url, method = _bare(facts.destination), facts.method
    else:
        return ""
    if not call.sends_to and not origins.of_url(url):
        raise TessError("this form goes to no http or https address, so it cannot be submitted")
    if obstacle := origins.obstacle(tabs.record, origin := origins.named(url)):
        raise TessError(obstacle)
    return url if tabs.gate.needs_yes(method, origin) else ""


def _place(facts: Facts, page: Page) -> str:
    """A frame that has no address of its own goes by its page's."""
    url = facts.page.partition(" ")[2]
    return _bare(url if origins.of_url(url) else page.url)


def _bare(url: str) -> str:
    """Without a password or a query, which may be secret."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{shorten(parts.path, 80)}" if parts.netloc else url[:20]


async def _navigate(tabs: Tabs, call: Call) -> Plan:
    url = call.url.strip() or "/"
    if re.match(r"[\w.-]+:\d+(/|$)", url):
        url = f"http://{url}"
    elif not re.match(r"[a-zA-Z][\w+.-]*:", url):
        if not (own := origins.own(tabs.record)):
            raise TessError(f"{tabs.record.name} has no worktree, and so no port of its own; give a whole address")
        url = urljoin(f"http://{origins.LOCAL}:{own[0].port}/", url)
    if obstacle := tabs.gate.obstacle("GET", url):
        raise TessError(obstacle)

    async def run() -> object:
        page = await tabs.page()
        try:
            response = await page.goto(url, wait_until="domcontentloaded")
        except Error:
            stopped = [why for _, _, why in tabs.gate.refused]
            if why := stopped[0] if stopped else tabs.why_failed("GET", url):
                raise TessError(why) from None
            raise
        return {"status": response.status} if response else None

    return Plan(f"open {_bare(url)}", run)


async def _travel(tabs: Tabs, call: Call) -> Plan:
    if not tabs.pages:
        await tabs.opened()
    page = tabs.pages[-1]
    go = {"reload": page.reload, "back": page.go_back, "forward": page.go_forward}.get(call.action)

    async def run() -> None:
        await (go(wait_until="domcontentloaded") if go else page.close())

    return Plan({"close": "close the tab", "reload": "reload"}.get(call.action, f"go {call.action}"), run)


def _click(tabs: Tabs, call: Call, target: Target) -> Plan:
    return Plan(f"{call.action} {target.facts}", target.handle.hover if call.action == "hover" else target.handle.click)


def _type(tabs: Tabs, call: Call, target: Target) -> Plan:
    secret = call.text if target.facts.is_secret or elements.is_secret(tabs.record, call.text) else ""
    words = f"type {'a secret ' * bool(secret)}into {target.facts}"
    return Plan(words, lambda: target.handle.fill(call.text), bool(secret), secret=secret)


def _press(tabs: Tabs, call: Call, target: Target) -> Plan:
    if call.text.removeprefix("Shift+") not in KEYS.split():
        raise UsageError(f"press takes as its text {listed(KEYS.split(), 'or')}, perhaps after Shift+")
    if not call.ref:
        return Plan(f"press {call.text}", lambda: target.page.keyboard.press(call.text))
    return Plan(f"press {call.text} in {target.facts}", lambda: target.handle.press(call.text))


def _select(tabs: Tabs, call: Call, target: Target) -> Plan:
    return Plan(f"select in {target.facts}", lambda: target.handle.select_option(call.text.split("\n")))


def _scroll(tabs: Tabs, call: Call, target: Target) -> Plan:
    if call.ref and not call.text:
        return Plan(f"scroll to {target.facts}", target.handle.scroll_into_view_if_needed)
    if (way := call.text or "down") not in _SCREENS:
        raise UsageError(f"scroll takes as its text {listed(_SCREENS, 'or')}")
    script = "(box, screens) => (box.parentElement ? box : window).scrollBy(0, screens * innerHeight)"
    return Plan(f"scroll {way}", lambda: target.handle.evaluate(script, _SCREENS[way]))


def _submit(tabs: Tabs, call: Call, target: Target) -> Plan:
    if target.facts.submits:
        return _click(tabs, replace(call, action="click"), target)
    if not target.facts.destination:
        raise TessError(f"{call.ref} is in no form; click what sends it")
    return Plan(f"submit the form of {target.facts}", lambda: target.handle.evaluate(_SUBMIT))


def _upload(tabs: Tabs, call: Call, target: Target) -> Plan:
    if not call.files:
        raise UsageError("upload needs files")
    payloads = transfers.read(tabs.record, call.files)

    async def run() -> None:
        if target.facts.takes_files:
            return await target.handle.set_input_files(payloads)
        tabs.uploads = True
        async with target.page.expect_file_chooser() as chooser:
            await target.handle.click()
        return await (await chooser.value).set_files(payloads)

    names = listed(transfers.shown(tabs.record, name) for name in call.files)
    contents = [hashlib.sha256(payload["buffer"]).hexdigest() for payload in payloads]
    return Plan(f"upload {names} with {target.facts}", run, True, standing=contents)


def _download(tabs: Tabs, call: Call, target: Target) -> Plan:
    transfers.free(tabs.record, call.path)
    name = transfers.shown(tabs.record, call.path)

    async def run() -> object:
        tabs.downloads = True
        async with target.page.expect_download() as started:
            await target.handle.click()
        download = await started.value
        try:
            file = await download.path()
            if transfers.shown(tabs.record, call.path) != name:
                raise TessError(f"{call.path} has come to mean another file")
            return {"path": name, "bytes": transfers.save(file, transfers.free(tabs.record, call.path))}
        finally:
            await download.cancel()
            await download.delete()

    source = f" from {_bare(target.facts.link)}" if origins.of_url(target.facts.link) else ""
    return Plan(f"download {name}{source} with {target.facts}", run, True)


def _script(tabs: Tabs, call: Call, target: Target) -> Plan:
    if not call.text.strip():
        raise UsageError("the script is empty")

    async def run() -> object:
        try:
            return await asyncio.wait_for(target.page.evaluate(call.text), SCRIPT_SECONDS)
        except TimeoutError:
            await target.page.close()  # nothing else ends all that it has set going
            raise TessError(f"the script ran for over {SCRIPT_SECONDS} s, so its tab was closed") from None

    return Plan(f"run the script {json.dumps(call.text)}", run, True)  # escaped, so that its line ends show


_OF_A_TAB = {"navigate": _navigate, **dict.fromkeys(("reload", "back", "forward", "close"), _travel)}
_OF_AN_ELEMENT = {
    "click": _click,
    "hover": _click,
    "type": _type,
    "press": _press,
    "select": _select,
    "scroll": _scroll,
    "submit": _submit,
    "upload": _upload,
    "download": _download,
    "script": _script,
}
