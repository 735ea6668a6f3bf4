"""The page's calls. All but `pair` come from a paired device, which the gate has seen to."""

import asyncio
import json
import secrets
import socket
import time
import zlib
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from ...base.errors import TessError
from ...intents.table.result import plain
from ...sessions.rights import devices
from ...sessions.rights.devices import Device
from . import orders, speech
from .access import pairing
from .access.gate import Rate
from .board import Board
from .jobs import Job
from .views import actions, panels, review, terminal
from .visitor import Visitor

BEAT_SECONDS = 5
GATHER_SECONDS = 0.02
ORDERS_PER_MINUTE = 300
TERMINAL_SECONDS = 10  # for which a page's call waits for its terminal to change
TERMINAL_PAUSES = (0.15, 1.0)  # the least and the most between two looks


class Api:
    def __init__(self, door: pairing.Pairing) -> None:
        self._door, self._board, self._ears = door, Board(), speech.Ears()
        self._boot = secrets.token_hex(8)
        self._visitors: dict[str, Visitor] = {}
        self._rate = Rate(ORDERS_PER_MINUTE, "actions")
        posts = {"/pair": self._pair, "/link": self._link, "/do": self._do, "/warm/{what}": self._warm}
        posts |= {"/jobs/{job}/answer": self._answer, "/jobs/{job}/cancel": self._cancel}
        self.routes = [
            *(Route(path, call, methods=["POST"]) for path, call in posts.items()),
            Route("/events", self._events),
            Route("/jobs/{job}/speech", self._speech),
            Route("/verbs", _view(lambda _: actions.offered())),
            Route(
                "/panels/{name}", _view(lambda r: panels.of(r.path_params["name"], r.query_params.get("project", "")))
            ),
            Route("/sessions/{id}", _view(lambda r: panels.session(self._board.row(r.path_params["id"])))),
            Route("/sessions/{id}/terminal", self._terminal),
            Route("/sessions/{id}/diff", _view(lambda r: review.changes(r.path_params["id"]))),
            Route("/sessions/{id}/files", _view(lambda r: review.tree(r.path_params["id"]))),
            Route(
                "/sessions/{id}/file", _view(lambda r: review.file(r.path_params["id"], r.query_params.get("path", "")))
            ),
        ]

    def close(self) -> None:
        self._board.close()
        self._ears.close()

    async def _pair(self, request: Request) -> Response:
        given = orders.Code.model_validate_json(await request.body())
        if not (found := await run_in_threadpool(self._door.redeem, given.code, given.name)):
            raise HTTPException(403, "That code is wrong, used or too old. Run tess serve for a new one.")
        return _json({"name": found[0].name, "token": found[1]})

    async def _link(self, request: Request) -> Response:
        link = self._door.link()
        _require_paired(request.state.device)  # revoking it from here on ends the link
        return _json({"link": link, "qr": pairing.qr_rows(link), "minutes": pairing.CODE_SECONDS // 60})

    async def _do(self, request: Request) -> Response:
        order = orders.ORDER.validate_json(await request.body())
        if order.boot != self._boot:
            raise TessError("tess was restarted since that was first sent; see whether it was done, and then try again")
        self._rate.count(request.state.device.digest)
        return _json(self._visitor(request).take(order).view)

    async def _warm(self, request: Request) -> Response:
        self._visitor(request).warm()
        if request.path_params["what"] == "voice":
            await run_in_threadpool(self._ears.open)
        return _json({})

    async def _answer(self, request: Request) -> Response:
        reply = orders.Reply.model_validate_json(await request.body())
        self._job(request).answer(reply.number, reply.answer)
        return _json({})

    async def _cancel(self, request: Request) -> Response:
        self._job(request).cancel()
        return _json({})

    async def _speech(self, request: Request) -> Response:
        sentence = self._job(request).view.get("spoken", "")
        return Response(await run_in_threadpool(speech.sound_of, sentence), media_type="audio/wav")

    async def _terminal(self, request: Request) -> Response:
        """Waits until the screen is another than the one that the page has."""
        pause, end = TERMINAL_PAUSES[0], time.monotonic() + TERMINAL_SECONDS
        session, seen, due = request.path_params["id"], request.query_params.get("seen"), True
        while True:
            await asyncio.sleep(pause if seen else 0)
            if due or not self._board.is_still(session):
                text = await run_in_threadpool(terminal.capture, session)
                _require_paired(request.state.device)
                if (mark := f"{zlib.crc32(text.encode(errors='replace')):x}") != seen:
                    return _json({"mark": mark, "lines": await run_in_threadpool(terminal.lines, text)})
            if time.monotonic() > end or self._board.closed or await request.is_disconnected():
                return _json({"mark": seen})
            pause, due = min(pause * 1.5, TERMINAL_PAUSES[1]), False

    async def _events(self, request: Request) -> Response:
        await run_in_threadpool(devices.touch, request.state.device)
        lines = (f"data: {_dumps(news)}\n\n" async for news in self._news(request.state.device, self._visitor(request)))
        return StreamingResponse(lines, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})

    async def _news(self, device: Device, visitor: Visitor) -> AsyncIterator[dict[str, Any]]:
        """All that is so, and from then on what has changed. An empty message shows that the line is alive."""
        hello = {"boot": self._boot, "device": device.name, "host": socket.gethostname().partition(".")[0]}
        sent: dict[str, Any] = {}
        board, spoke = self._board, 0.0
        with board.watched() as bell:
            while not board.closed:
                bell.clear()
                if not devices.with_digest(device.digest):
                    visitor.dismiss()
                    yield {"revoked": True}
                    return
                if (cards := board.cards) is not None or board.trouble:
                    jobs = {key: job.view for key, job in visitor.jobs.items()}
                    now: dict[str, Any] = {"hello": hello, "trouble": board.trouble, "order": list(cards or ())}
                    news = {key: value for key, value in now.items() if sent.get(key) != value}
                    for kind, items in (("cards", cards or {}), ("jobs", jobs)):
                        if fresh := [item for key, item in items.items() if sent.get(kind, {}).get(key) is not item]:
                            news[kind] = fresh
                    sent = now | {"cards": cards or {}, "jobs": jobs}
                    if news or time.monotonic() - spoke >= BEAT_SECONDS - 1:
                        spoke = time.monotonic()
                        yield news | {"now": time.time()}
                with suppress(TimeoutError):
                    await asyncio.wait_for(bell.wait(), BEAT_SECONDS)
                await asyncio.sleep(GATHER_SECONDS)

    def _visitor(self, request: Request) -> Visitor:
        _require_paired(device := request.state.device)  # again, as a request's body may be long in coming
        if device.digest not in self._visitors:
            self._visitors[device.digest] = Visitor(self._board, self._ears)
        return self._visitors[device.digest]

    def _job(self, request: Request) -> Job:
        if job := self._visitor(request).jobs.get(request.path_params["job"]):
            return job
        raise TessError("that is no longer running")


def _require_paired(device: Device) -> None:
    if not devices.with_digest(device.digest):
        raise HTTPException(401, "this device was revoked")


def _view(look: Callable[[Request], object]) -> Callable[[Request], Response]:
    """Starlette runs it on a thread."""
    return lambda request: _json(look(request))


def _json(value: object) -> Response:
    return Response(_dumps(value), media_type="application/json")


def _dumps(value: object) -> str:
    return json.dumps(value, default=plain, separators=(",", ":"))
