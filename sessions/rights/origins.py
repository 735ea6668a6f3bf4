"""Where a session's browser may go: its own ports, what the user has leased to it, and never tess's own page."""

import ipaddress
import json
import re
import socket
import time
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from ...base.errors import TessError, UsageError
from ...base.text import shorten
from .. import store
from ..store import records
from ..store.records import Record
from ..system import web_page
from ..worktrees import feature
from . import leases, receipts

SERVER = "tessbrowser"  # the MCP server's name. Agents rewrite or misread one with a - or a _
LOCAL = "localhost"
LOOPBACK = ("127.0.0.1", "::1")
TESS_PAGE = "is tess's own page, which no agent may reach"
_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}


class Origin(NamedTuple):
    """A host and a port. One server is behind them, whether it is spoken to as http, https or a WebSocket."""

    host: str
    port: int

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return {80: f"http://{host}", 443: f"https://{host}"}.get(self.port, f"{host}:{self.port}")


def at(host: str, port: int) -> Origin:
    """With one spelling for each host."""
    host = host.lower().removesuffix(".")
    with suppress(OSError, ValueError):
        host = socket.inet_ntoa(socket.inet_aton(host)) if re.fullmatch(r"[0-9a-fx.]+", host) else host
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        host = str(getattr(address, "ipv4_mapped", None) or address)
    return Origin(LOCAL if host in LOOPBACK or host.endswith(f".{LOCAL}") else host, port)


def of_url(url: str) -> Origin | None:
    """None for what is no web address, such as a file's."""
    with suppress(ValueError):
        parts = urlsplit(url.replace("\\", "/"))
        host = (parts.hostname or "").encode("idna").decode()
        if parts.scheme in _PORTS and re.fullmatch(r"[\w.:-]{1,253}", host) and parts.port != 0:
            return at(host, parts.port or _PORTS[parts.scheme])
    return None


def named(text: str) -> Origin:
    """As someone gives it. A bare host means https."""
    text = text.strip()
    if not text.isdigit() and (origin := of_url(text if "://" in text else f"https://{text}")):
        return origin
    raise UsageError(f'"{shorten(text, 60)}" is no origin; give one such as https://example.com or localhost:3000')


def has_browser(record: Record) -> bool:
    return SERVER in json.loads(record.options.extras).get("mcp", ())


def holder(record: Record) -> str:
    """The name on its browser's receipts, which no client can have."""
    return f"{record.name.lower()}/browser"


def own(record: Record) -> list[Origin]:
    """One for each of its worktrees. Every request of a page asks, so only the store is read."""
    home = feature.stored(record.feature) if record.feature else None
    return [Origin(LOCAL, tree.port) for tree in home.worktrees] if home else []


def obstacle(record: Record, origin: Origin) -> str:
    """Why its browser may not reach an origin now, or nothing."""
    if is_tess_page(origin):
        return f"{origin} {TESS_PAGE}"
    return "" if origin in own(record) or origin in leased(record) else f"{origin} needs a lease from the user"


def is_tess_page(origin: Origin) -> bool:
    """Give it the address too that a name turns out to have."""
    if not (served := web_page.served()):
        return False
    known = [Origin(LOCAL, served.port), *filter(None, map(of_url, served.origins))]
    return origin in known or (any(origin.port == each.port for each in known) and _is_this_machine(origin.host))


def check_terms(origin: Origin, minutes: float) -> None:
    leases.terms((), minutes)
    if is_tess_page(origin):
        raise TessError(f"{origin} {TESS_PAGE}")


def grant(record: Record, origin: Origin, minutes: float) -> float:
    """Returns when the lease ends. It replaces any on that origin."""
    if not has_browser(record):
        raise TessError(f"{record.name} has no browser; tess spawn --browser gives a session one")
    check_terms(origin, minutes)
    expires = time.time() + minutes * 60
    store.db().execute("REPLACE INTO origin_leases VALUES (?, ?, ?, ?)", (record.id, *origin, expires))
    return expires


def revoke(record: Record, origin: Origin) -> None:
    store.db().execute("DELETE FROM origin_leases WHERE session = ? AND host = ? AND port = ?", (record.id, *origin))


def leased(record: Record) -> dict[Origin, float]:
    """Each with the time at which its lease ends."""
    query = "SELECT host, port, expires FROM origin_leases WHERE session = ? AND expires > ? ORDER BY expires"
    return {Origin(host, port): ends for host, port, ends in store.db().execute(query, (record.id, time.time()))}


def asker(receipt: receipts.Receipt) -> Record | None:
    """The session, if this is a waiting request of a browser."""
    return records.by_id(json.loads(receipt.call or "{}").get("browser", ""))


def requests_of(record: Record) -> list[receipts.Receipt]:
    return [receipt for receipt in receipts.pending() if (found := asker(receipt)) and found.id == record.id]


def end(record: Record) -> None:
    """Its leases and its requests, when its agent is stopped."""
    store.db().execute("DELETE FROM origin_leases WHERE session = ?", (record.id,))
    for receipt in requests_of(record):
        receipts.move(receipt, "lapsed", f"{record.name} was stopped")


def _is_this_machine(host: str) -> bool:
    """Only an address of its own can be bound."""
    try:
        family, kind, _, _, address = socket.getaddrinfo(host, 0, flags=socket.AI_NUMERICHOST)[0]
        with socket.socket(family, kind) as probe:
            probe.bind(address)
    except (OSError, ValueError):
        return host == LOCAL
    return True
