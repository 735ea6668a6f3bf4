"""What every request passes first: its Host, its Origin, the process behind it, its token, and the limits."""

import time
from collections.abc import Hashable
from typing import Any
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from ....base.errors import TessError
from ....base.text import shorten
from ....sessions.system.web_page import Served
from . import peers
from .pairing import Pairing

MAX_BYTES = 3_000_000  # a minute of speech
MAX_UNPAIRED_BYTES = 2000
PER_MINUTE = 1200  # requests of one device, or of one address that has no token
PAIR = "/api/pair"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; manifest-src 'self'; "
    "worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types worker"
)
HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "microphone=(self), camera=(), geolocation=()",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Connection(H11Protocol):
    """Gives the requests of one connection a place for what is known of its other end, which is slow to find out."""

    def connection_made(self, transport: Any) -> None:
        self.app_state = {**self.app_state, "peers": {}}
        super().connection_made(transport)


class Rate:
    """How many of something each key has had in this minute."""

    def __init__(self, most: int, what: str) -> None:
        self._most, self._what = most, what
        self._minute, self._counts = 0, dict[Hashable, int]()

    def count(self, key: Hashable) -> None:
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._counts = minute, {}
        self._counts[key] = self._counts.get(key, 0) + 1
        if self._counts[key] > self._most:
            raise HTTPException(429, f"that is over {self._most:,} {self._what} in a minute; wait a moment")


class Gate:
    """The token is no cookie: a browser gives its cookies to every port of a host, so to each agent's dev server."""

    def __init__(self, app: ASGIApp, served: Served, pairing: Pairing) -> None:
        self._app, self._served, self._pairing = app, served, pairing
        self._hosts = {urlsplit(origin).netloc for origin in served.origins}
        self._rate = Rate(PER_MINUTE, "requests")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-store" if scope["path"].startswith("/api/") else "no-cache"
                MutableHeaders(scope=message).update(HEADERS | {"Cache-Control": caching})
            await send(message)

        try:
            await self._admit(scope, Headers(scope=scope))
        except HTTPException as refusal:
            await JSONResponse({"error": refusal.detail}, refusal.status_code)(scope, receive, sending)
        except TessError as error:
            await JSONResponse({"error": str(error)}, 503)(scope, receive, sending)
        else:
            await self._app(scope, receive, sending)

    async def _admit(self, scope: Scope, headers: Headers) -> None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if host.removesuffix(":443") not in self._hosts:
            raise HTTPException(403, f"tess does not answer to {shorten(host, 80)}; if it should, pass it as --url")
        if origin not in self._served.origins and (origin is not None or scope["method"] not in ("GET", "HEAD")):
            raise HTTPException(403, "that request did not come from tess's own page")
        if headers.get("x-forwarded-proto") == "http":
            raise HTTPException(403, "from another machine, tess is served only over https")
        device = self._pairing.device_of(headers.get("authorization", "").removeprefix("Bearer "))
        self._rate.count(device.digest if device else scope["client"][0])
        if agent := await self._agent(scope, headers):
            raise HTTPException(403, f"only the user can use tess's page, and this comes from {agent}")
        if not device and scope["path"].startswith("/api/") and scope["path"] != PAIR:
            raise HTTPException(401, "this device is not paired; run tess serve for a link")
        most = MAX_BYTES if device else MAX_UNPAIRED_BYTES
        if "transfer-encoding" in headers:
            raise HTTPException(411, "a request has to give its length")
        if int(headers.get("content-length", 0)) > most:
            raise HTTPException(413, f"a request takes up to {most:,} bytes")
        scope["state"]["device"] = device

    async def _agent(self, scope: Scope, headers: Headers) -> str:
        known = scope["state"]["peers"]
        if "direct" not in known:
            host, port = scope["client"]
            known["direct"] = await run_in_threadpool(peers.agent_at, host, port, self._served.port)
        if not known["direct"] and (forwarded := headers.get("x-forwarded-for")):
            public = urlsplit(self._served.origins[0]).port or 443
            return await run_in_threadpool(peers.agent_at, forwarded.rpartition(",")[2], None, public)
        return str(known["direct"])
