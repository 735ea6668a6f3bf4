"""The doorway to ssh: a line of JSON messages to another host's `tess relay`, on a shared connection."""

import json
import os
import select
import subprocess
import tempfile
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from ...base import paths, settings, timeouts
from ...base.errors import TessError
from ...base.text import shorten
from .hosts import Host

MARK = "tess-relay "  # sets a message apart from whatever a login script prints
CONNECT_SECONDS = 10
MAX_MESSAGE_BYTES = 64_000_000
NOT_FOUND = 127
_OPTIONS = (
    *("ControlMaster=auto", "ControlPersist=10m", "BatchMode=yes", "RemoteCommand=none", "LogLevel=ERROR"),
    *(f"ConnectTimeout={CONNECT_SECONDS}", "ServerAliveInterval=5", "ServerAliveCountMax=3"),
)


class Unreachable(TessError):
    def __init__(self, host: Host, reason: str) -> None:
        super().__init__(f"{host.name} is unreachable: {reason}")
        self.reason = reason


def command(host: Host, ticket: str = "", terminal: bool = False) -> list[str]:
    """Runs `tess relay TICKET` in a login shell, whose PATH and keys the agents need. sh, zsh and fish all read it."""
    config = settings.path("SSH_CONFIG")
    # Not ssh's own %C, whose forty characters can make the path too long for a socket.
    name = f"{zlib.crc32(os.fsencode(f'{config} {host.destination}')):08x}"
    socket = str(paths.private(paths.cache_dir() / "ssh") / name).replace("%", "%%")
    relay = f"""exec "$SHELL" -l -c 'exec env PATH="$PATH:$HOME/.local/bin" tess relay {ticket}'"""
    flags = [*(["-F", str(config)] if config else []), "-t" if terminal else "-T", "-S", socket]
    hello = "" if ticket else f"echo '{MARK}[]'; "
    return ["ssh", *flags, *(f"-o{option}" for option in _OPTIONS), "--", host.destination, hello + relay]


class Link:
    def __init__(self, host: Host, process: "subprocess.Popen[bytes]", errors: IO[bytes]) -> None:
        assert process.stdin and process.stdout
        self.host, self._process, self._errors = host, process, errors
        self._to, self._from, self._buffer = process.stdin, process.stdout, bytearray()

    def send(self, message: object) -> None:
        try:
            self._to.write(json.dumps(message).encode() + b"\n")
            self._to.flush()
        except BrokenPipeError:
            raise Unreachable(self.host, self._ending()) from None

    def receive(self, seconds: float | None) -> Any:
        deadline, mark = time.monotonic() + (seconds or 0), MARK.encode()
        while True:
            while (end := self._buffer.find(b"\n")) < 0:
                left = None if seconds is None else max(deadline - time.monotonic(), 0)
                if left == 0 or not select.select([self._from], [], [], left)[0]:
                    raise Unreachable(self.host, f"no answer in {seconds:g} s")
                if not (chunk := os.read(self._from.fileno(), 1 << 20)):
                    raise Unreachable(self.host, self._ending())
                self._buffer += chunk
                if len(self._buffer) > MAX_MESSAGE_BYTES:
                    raise Unreachable(self.host, f"its answer is over {MAX_MESSAGE_BYTES // 1_000_000} MB")
            _, marked, message = self._buffer[:end].partition(mark)
            del self._buffer[: end + 1]
            if marked:
                return json.loads(message)

    def close(self) -> None:
        """The other end stops when its input does. An ssh still connecting goes on, for the next call's sake."""
        with suppress(OSError):
            self._to.close()
        threading.Thread(target=self._reap, daemon=True).start()

    def _reap(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2 * CONNECT_SECONDS)
        timeouts.end(self._process)
        self._from.close()

    def _ending(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            if self._process.wait(1) == NOT_FOUND:
                return "tess is not installed there"
        self._errors.seek(0)
        said = self._errors.read(100_000).decode(errors="replace").strip().rpartition("\n")[2].removeprefix("ssh: ")
        unready = "Host key verification" in said or "Permission denied" in said
        step = f"; see that ssh {self.host.destination} works without a question" if unready else ""
        return (shorten(said, 160).rstrip(".") or "the connection closed") + step


@contextmanager
def link(host: Host, seconds: float = CONNECT_SECONDS) -> Iterator[Link]:
    """A link to a host that has answered within `seconds`, and whose tess is ready."""
    with tempfile.TemporaryFile() as errors:
        words, pipe = command(host), subprocess.PIPE
        try:
            process = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=errors, start_new_session=True)
        except FileNotFoundError:
            raise Unreachable(host, "ssh is not installed here") from None
        opened = Link(host, process, errors)
        try:
            opened.receive(seconds)
            opened.receive(max(seconds, CONNECT_SECONDS))
            yield opened
        finally:
            opened.close()
