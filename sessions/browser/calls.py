"""An agent's calls to its browser, one at a time: each is run or put to the user, and an action gets a receipt."""

import asyncio
import hashlib
import json
import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from playwright.async_api import Error

from ...base.errors import TessError, explain
from ...base.text import shorten
from ..panes import delivery
from ..rights import origins, receipts
from ..rights.receipts import Receipt, Stage
from ..store import records
from ..store.records import Record
from . import actions, elements, requests, tree
from .actions import Call, Plan, Target
from .tabs import Tabs

CALL_SECONDS, WAIT_SECONDS, POLL_SECONDS = 50, 45, 0.1
MAX_IMAGE_BYTES, MAX_VALUE = 4 << 20, 60_000
SHORTEST_HIDDEN = 6
_OBSTACLE = r"- (element is (?:not|outside) .*|did not find some options|.* intercepts pointer events)$"


@dataclass(frozen=True)
class Reply:
    outcome: str
    summary: str
    receipt: int = 0
    data: dict[str, Any] = field(default_factory=dict)
    image: bytes = b""


@dataclass
class _Asked:
    receipt: Receipt
    call: Call | None = None  # none for a lease
    target: Target | None = None
    digest: str = ""
    reply: Reply | None = None
    waiters: int = 0


class Browser:
    def __init__(self, record: Record) -> None:
        self._record, self._tabs, self._turn = record, Tabs(record), asyncio.Lock()
        self._asked: dict[int, _Asked] = {}
        self._following: set[asyncio.Task[None]] = set()
        self._salt = os.urandom(16)
        self._secrets: set[str] = set()

    async def close(self) -> None:
        for task in self._following:
            task.cancel()
        for asked in self._asked.values():
            receipts.move(asked.receipt, "lapsed", "its browser has closed")
        await self._tabs.close()

    def without_secrets(self, text: str) -> str:
        """A page may show what was typed into it."""
        for secret in self._secrets:
            text = text.replace(secret, tree.HIDDEN)
        return text

    async def inspect(self, ref: str) -> Reply:
        async with self._in_turn():
            text, cut = await tree.of(await self._tabs.opened(), ref)
            summary = "The tree is cut short; inspect a part by its ref." if cut else "The page's tree."
            return Reply("done", summary, data=await self._state() | {"tree": text})

    async def screenshot(self, ref: str, whole: bool) -> Reply:
        async with self._in_turn():
            page = await self._tabs.opened()
            handle = await elements.find(page, ref) if ref else None
            image = await (handle.screenshot() if handle else page.screenshot(full_page=whole))
            if len(image) > MAX_IMAGE_BYTES:
                raise TessError(f"the screenshot is over {MAX_IMAGE_BYTES >> 20} MiB; take one of a part, by its ref")
            return Reply("done", "A screenshot.", data=await self._state(), image=image)

    def logs(self) -> Reply:
        data = {"console": list(self._tabs.console), "failed_requests": list(self._tabs.failed)}
        self._tabs.console.clear()
        self._tabs.failed.clear()
        return Reply("done", "What went wrong since the last call of browser_logs.", data=data)

    async def act(self, call: Call) -> Reply:
        holder, receipt = origins.holder(records.fresh(self._record)), None
        try:
            async with self._in_turn(starts=call.action == "navigate"):
                plan = await actions.plan(self._tabs, call, target := await actions.aim(self._tabs, call))
                if plan.risky:
                    digest = self._digest(call, plan)
                    request = requests.for_call(self._record, plan.words, digest)
                    return self._pending(_Asked(request, call, target, digest))
                return await self._run(call, plan, receipt := receipts.add(holder, plan.words, "running"))
        except TessError as error:
            return self._ended(receipt or receipts.add(holder, call.action, "running"), bool(receipt), error)

    def lease(self, named: str, minutes: float) -> Reply:
        if (origin := origins.named(named)) in origins.own(self._record) and not origins.is_tess_page(origin):
            return Reply("done", f"{origin} is this session's own, and needs no lease.")
        return self._pending(_Asked(requests.for_lease(self._record, origin, minutes)))

    async def outcome(self, number: int) -> Reply:
        """What became of a request, after waiting a while for the user."""
        if not (asked := self._asked.get(number)):
            raise TessError(f"this browser has made no request {number}")
        asked.waiters += 1
        try:
            for _ in range(round(WAIT_SECONDS / POLL_SECONDS)):
                if asked.reply:
                    break
                await asyncio.sleep(POLL_SECONDS)
        finally:
            asked.waiters -= 1
        return asked.reply or self._pending(asked)

    @asynccontextmanager
    async def _in_turn(self, starts: bool = False) -> AsyncIterator[None]:
        """Whatever goes wrong within comes out as a TessError."""
        async with self._turn:
            try:
                if starts:
                    await self._tabs.page()
                async with asyncio.timeout(CALL_SECONDS):
                    yield
            except TimeoutError:
                await self._tabs.close()
                raise TessError(f"the page hung for {CALL_SECONDS} s, so the browser was closed") from None
            except Error as error:
                raise _OfThePage(shorten(_reason(error), 500)) from None
            except Exception as error:
                raise explain(error) from None

    async def _run(self, call: Call, plan: Plan, receipt: Receipt) -> Reply:
        if len(plan.secret) >= SHORTEST_HIDDEN:
            self._secrets.add(plan.secret)
        async with self._tabs.acting(plan.sends_to):
            self._tabs.confirms = call.confirm
            value = await plan.run()
        receipts.move(receipt, "done", "approved by the user" * plan.risky)
        text = json.dumps(value, default=str)
        data = {} if value is None else {"value": json.loads(text) if len(text) <= MAX_VALUE else text[:MAX_VALUE]}
        if blocked := [f"{method} {shorten(url, 200)}: {why}" for method, url, why in self._tabs.gate.refused]:
            data["blocked"] = blocked
        summary = f"Done: {shorten(plan.words, 200)}." + " Some of its requests were blocked." * bool(blocked)
        return Reply("done", summary, receipt.id, await self._state() | data)

    def _ended(self, receipt: Receipt, began: bool, error: TessError, unbegun: Stage = "refused") -> Reply:
        state = "failed" if began else unbegun
        receipts.move(receipt, state, "the page raised an error" if isinstance(error, _OfThePage) else str(error))
        return Reply(state, str(error), receipt.id, self._notes())

    async def _state(self) -> dict[str, Any]:
        state: dict[str, Any] = {"tabs": len(self._tabs.pages)}
        with suppress(Error, TessError):  # there is none, or it is on its way to the next
            page = await self._tabs.opened()
            state["url"] = shorten(page.url, 2000)
            state["title"] = shorten(await page.title(), 200)
        return state | self._notes()

    def _notes(self) -> dict[str, Any]:
        notes = list(self._tabs.notes)
        self._tabs.notes.clear()
        return {"notes": notes} if notes else {}

    def _digest(self, call: Call, plan: Plan) -> str:
        return hashlib.sha256(self._salt + ascii((call, plan.words, plan.standing)).encode()).hexdigest()

    def _pending(self, asked: _Asked) -> Reply:
        receipt = asked.receipt
        if receipt.id not in self._asked:
            self._asked[receipt.id] = asked
            self._following.add(task := asyncio.create_task(self._follow(asked)))
            task.add_done_callback(self._following.discard)
        summary = (
            f"Nothing was done yet: {receipt.name} waits for the user's yes to {shorten(receipt.action, 200)}. Leave "
            "the page as it is. Wait with browser_receipt, or end your turn: a message will bring the answer."
        )
        return Reply("pending", summary, receipt.id)

    async def _follow(self, asked: _Asked) -> None:
        while (receipt := receipts.find(asked.receipt.id) or asked.receipt).state == "pending":
            await asyncio.sleep(POLL_SECONDS)
        if receipt.state == "running":
            asked.reply = await self._run_approved(asked, receipt)
        else:
            asked.reply = Reply(receipt.state, f"{shorten(receipt.action, 200)}: {receipt.outcome}", receipt.id)
        asked.call = asked.target = None
        if not asked.waiters and receipt.state != "lapsed":
            news = f"tess: the user has answered {receipt.name}. browser_receipt {receipt.id} gives the outcome."
            with suppress(TessError):
                await asyncio.to_thread(delivery.tell, records.fresh(self._record), news)

    async def _run_approved(self, asked: _Asked, receipt: Receipt) -> Reply:
        """Only while the element, its page, its form and the files are as they were when the user was asked."""
        call, target, began = asked.call, asked.target, False
        assert call and target
        try:
            async with self._in_turn():
                plan = None
                with suppress(Error):
                    now = replace(target, facts=await elements.facts(target.handle))
                    plan = await actions.plan(self._tabs, call, now)
                if not plan or self._digest(call, plan) != asked.digest:
                    raise TessError("the page, or a file, has changed since the user was asked")
                began = True
                return await self._run(call, plan, receipt)
        except TessError as error:
            return self._ended(receipt, began, error, "lapsed")


def _reason(error: Error) -> str:
    """Playwright says that it timed out, and only in its log what it was waiting for."""
    message, _, log = error.message.partition("\nCall log")
    message = re.sub(r"^\w+\.\w+: ", "", message).strip()
    obstacles = re.findall(_OBSTACLE, log, re.MULTILINE)
    return f"{message} What held it up: {obstacles[-1]}" if obstacles else message


class _OfThePage(TessError):
    """Its words may be the page's, so no receipt gets them."""
