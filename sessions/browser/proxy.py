"""The SOCKS5 proxy that is the browser's only way to the network. It sees each connection, whatever made it."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress

from ..rights import origins
from ..rights.origins import Origin

CONNECT_SECONDS = 15
RECHECK_SECONDS = 0.5
_GREETING, _CONNECT_BY_NAME = b"\5\0", b"\5\1\0\3"  # Chromium sends an address as a name too
_GRANTED, _NOT_ALLOWED, _UNREACHABLE = (bytes([5, code, 0, 1, *bytes(6)]) for code in (0, 2, 5))
_MISHAPS = (OSError, EOFError, ValueError)

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Proxy:
    def __init__(self, obstacle: Callable[[Origin], str]) -> None:
        self._obstacle = obstacle
        self._tunnels: set[asyncio.Task[None]] = set()
        self.port = 0
        self.is_used = False
        """The browser has asked it for its own port, as a test."""
        self.failures: dict[Origin, str] = {}
        """Why the last connection to each failed. The browser only knows that the proxy said no."""

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.port, self.is_used = server.sockets[0].getsockname()[1], False
        try:
            yield
        finally:
            server.close()
            for tunnel in self._tunnels:
                tunnel.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._tunnels.add(tunnel := asyncio.create_task(self._serve(reader, writer)))
        tunnel.add_done_callback(self._tunnels.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(*_MISHAPS):
            origin = await asyncio.wait_for(_handshake(reader, writer), CONNECT_SECONDS)
            self.is_used |= origin == (origins.LOCAL, self.port)
            try:
                if obstacle := self._obstacle(origin):
                    raise PermissionError(obstacle)
                from_server, to_server = await asyncio.wait_for(_connect(origin), CONNECT_SECONDS)
            except OSError as error:
                refused = isinstance(error, PermissionError)
                self.failures[origin] = str(error) if refused else f"nothing answers at {origin}"
                writer.write(_NOT_ALLOWED if refused else _UNREACHABLE)
                return
            self.failures.pop(origin, None)
            with closing(to_server):
                writer.write(_GRANTED)
                await self._relay(origin, (reader, to_server), (from_server, writer))

    async def _relay(self, origin: Origin, *ways: Streams) -> None:
        """Until either end is done, or the lease is."""
        copies = [asyncio.create_task(_copy(*way)) for way in ways]
        try:
            while not (await asyncio.wait(copies, timeout=RECHECK_SECONDS, return_when="FIRST_COMPLETED"))[0]:
                if self._obstacle(origin):
                    return
        finally:
            for copy in copies:
                copy.cancel()


async def _handshake(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Origin:
    await reader.readexactly((await reader.readexactly(2))[1])
    writer.write(_GREETING)
    if await reader.readexactly(4) != _CONNECT_BY_NAME:
        raise ValueError
    host = await reader.readexactly((await reader.readexactly(1))[0])
    return origins.at(host.decode("ascii"), int.from_bytes(await reader.readexactly(2)))


async def _connect(origin: Origin) -> Streams:
    """To the very addresses that were checked, since a name may give others the next time."""
    addresses = list(origins.LOOPBACK)
    if origin.host != origins.LOCAL:
        found = await asyncio.get_running_loop().getaddrinfo(origin.host, origin.port, type=socket.SOCK_STREAM)
        addresses = [str(entry[4][0]) for entry in sorted(found, key=lambda entry: entry[0] != socket.AF_INET)]
    if any(origins.is_tess_page(origins.at(address, origin.port)) for address in addresses):
        raise PermissionError(f"{origin} {origins.TESS_PAGE}")
    for address in addresses:
        with suppress(OSError):
            return await asyncio.open_connection(address, origin.port)
    raise ConnectionRefusedError


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(*_MISHAPS):
        while chunk := await reader.read(1 << 16):
            writer.write(chunk)
            await writer.drain()
