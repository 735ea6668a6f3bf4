"""`tess mcp --browser`: the browser tools of the session that it runs in."""

import base64
import signal
from collections.abc import Awaitable, Callable, Mapping
from typing import Annotated, Any

import anyio
from mcp import types

from ...base.errors import TessError, explain, unknown
from ...base.text import printable
from ...intents.dispatch.clients import offer
from ...intents.table.slots import Arg, slots_of
from ...sessions.browser.actions import KEYS, Action, Call
from ...sessions.browser.calls import Browser, Reply
from ...sessions.launch import with_browser
from ...sessions.rights import leases, origins
from ...sessions.store.records import Record
from . import stdio, tools

Ref = Annotated[str, Arg("an element's reference from browser_inspect, such as e7")]
SendsTo = Annotated[str, Arg("the leased origin that the page's own code will submit to; it asks the user")]
Text = Annotated[
    str,
    Arg(
        f"type: the field's new text. press: one of {KEYS}, perhaps after Shift+. select: an option's label or value, "
        "one a line. scroll: down, up, top or bottom"
    ),
]


async def browser_inspect(browser: Browser, ref: Ref = "") -> Reply:
    """The open page's address, title, and tree of roles, names, states and references. With ref, only that part."""
    return await browser.inspect(ref)


async def browser_action(
    browser: Browser,
    action: Annotated[Action, Arg("from click on, each takes a ref; press and scroll may go without")],
    ref: Ref = "",
    url: Annotated[str, Arg("navigate: a path on your own port, such as /login, or a whole address")] = "",
    text: Text = "",
    files: Annotated[list[str] | None, Arg("upload: files in your worktree")] = None,
    path: Annotated[str, Arg("download: the new file in your worktree")] = "",
    sends_to: SendsTo = "",
    confirm: Annotated[bool, Arg("accept a confirm dialog that this opens")] = False,
) -> Reply:
    """Open or use a page. Typing a secret, uploading, downloading, and submitting beyond your own port only ask the
    user: the outcome is then pending."""
    return await browser.act(Call(action, ref, url, text, files or (), path, sends_to, confirm))


async def browser_screenshot(
    browser: Browser,
    ref: Ref = "",
    full_page: Annotated[bool, Arg("all of the page, not just what is in view")] = False,
) -> Reply:
    """A picture of the open page, or of one element."""
    return await browser.screenshot(ref, full_page)


async def browser_logs(browser: Browser) -> Reply:
    """Console errors and warnings, uncaught exceptions, and failed or blocked requests, since the last call of this."""
    return browser.logs()


async def browser_script(
    browser: Browser,
    script: Annotated[str, Arg("a JavaScript expression or function, of about 1,500 characters at most")],
    sends_to: SendsTo = "",
) -> Reply:
    """Ask the user to let a script run in the open page, for up to 5 s. browser_receipt then gives its value."""
    return await browser.act(Call("script", text=script, sends_to=sends_to))


async def browser_lease(
    browser: Browser,
    origin: Annotated[str, Arg("such as https://example.com or localhost:3000")],
    minutes: Annotated[float, Arg("how long, up to 30", positive=True)] = leases.MAX_MINUTES,
) -> Reply:
    """Ask the user to let this browser reach an origin other than your own port."""
    return browser.lease(origin, minutes)


async def browser_receipt(browser: Browser, number: Annotated[int, Arg("the receipt of a pending call")]) -> Reply:
    """Wait up to 45 s for the user to answer a pending call, and give what came of it."""
    return await browser.outcome(number)


_READING = (browser_inspect, browser_screenshot, browser_logs, browser_receipt)
_HANDLERS: tuple[Callable[..., Awaitable[Reply]], ...] = (*_READING, browser_action, browser_script, browser_lease)
_TOOLS = {handler.__name__: handler for handler in _HANDLERS}


async def serve(record: Record) -> None:
    browser = Browser(record)
    listing = [
        types.Tool(
            name=name,
            description=" ".join((handler.__doc__ or "").split()),
            input_schema=tools.schema(slots_of(handler)),
            annotations=types.ToolAnnotations(read_only_hint=handler in _READING),
        )
        for name, handler in _TOOLS.items()
    ]

    async def call(name: str, arguments: Mapping[str, object]) -> types.CallToolResult:
        with anyio.CancelScope(shield=name != browser_receipt.__name__):  # what has begun gets its receipt
            reply = await _reply(browser, name, arguments)
        return _result(browser, reply)

    async def close_when_ended() -> None:
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGHUP) as signals:
            number = await anext(signals)
            await browser.close()
        signal.raise_signal(number)

    async with anyio.create_task_group() as group:
        group.start_soon(close_when_ended)
        try:
            await stdio.serve(origins.SERVER, with_browser.BRIEF, listing, lambda: with_browser.connect(record), call)
        finally:
            await browser.close()
            group.cancel_scope.cancel()


async def _reply(browser: Browser, name: str, arguments: Mapping[str, object]) -> Reply:
    try:
        if not (handler := _TOOLS.get(name)):
            raise unknown("tool", name, _TOOLS)
        values = offer.values(name, slots := slots_of(handler), arguments)
        if lacking := [slot.name for slot in slots.values() if slot.required and slot.name not in values]:
            raise TessError(f"{name} needs {lacking[0]}")
        return await handler(browser, **values)
    except Exception as error:
        return Reply("refused", str(explain(error)))


def _result(browser: Browser, reply: Reply) -> types.CallToolResult:
    content: dict[str, Any] = {"outcome": reply.outcome, "summary": reply.summary}
    content |= ({"receipt": reply.receipt} if reply.receipt else {}) | ({"result": reply.data} if reply.data else {})
    result = tools.plain(tools.with_texts(content, lambda text: printable(browser.without_secrets(text))))
    if reply.image:  # an agent that finds structured content drops the rest
        image = types.ImageContent(type="image", data=base64.b64encode(reply.image).decode(), mime_type="image/png")
        return types.CallToolResult(content=[*result.content, image])
    return result
