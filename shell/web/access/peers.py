"""Who is at the other end of a connection. An agent runs as the user, so a secret that it has read must not help it."""

import ipaddress
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import psutil

from ....sessions.reserved import SESSION_VARIABLE
from ....sessions.rights import callers
from ....sessions.system import processes

GONE = "a program that has hung up"


def agent_at(host: str, port: int | None, to_port: int) -> str:
    """Names the session that holds the connection from `host` and `port` to `to_port`. Empty if none of tess's does.

    A proxy gives no port, and then any such connection counts.
    """
    if not _is_this_machine(source := _plain(host)):
        return ""
    holders = [
        pid
        for pid, link in _connections()
        if link.status == psutil.CONN_ESTABLISHED
        and link.raddr.port == to_port
        and port in (None, link.laddr.port)
        and _plain(link.laddr.ip) == source
    ]
    if port and not holders and sys.platform == "linux":  # elsewhere, those of other users cannot be seen
        return GONE
    return next(filter(None, map(_session_of, filter(None, holders))), "")


def _session_of(pid: int) -> str:
    """The sign of an agent that tess did not start is left out: a browser keeps that of whatever first opened it."""
    return callers.agent_behind(pid, {SESSION_VARIABLE: processes.environment_of(pid).get(SESSION_VARIABLE, "")})


def _connections() -> Iterator[tuple[int | None, Any]]:
    if sys.platform == "linux":
        yield from ((link.pid, link) for link in psutil.net_connections("tcp"))
    else:  # where only root may list them all
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                yield from [(process.pid, link) for link in process.net_connections("tcp")]


def _is_this_machine(address: str) -> bool:
    own = {_plain(each.address) for found in psutil.net_if_addrs().values() for each in found}
    return bool(address) and (ipaddress.ip_address(address).is_loopback or address in own)


def _plain(host: str) -> str:
    """One spelling for each address, and none for what is not one."""
    try:
        address = ipaddress.ip_address(host.strip().partition("%")[0])
    except ValueError:
        return ""
    return str(getattr(address, "ipv4_mapped", None) or address)
