"""The doorway to microphones."""

import json
import os
import select
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...base.errors import TessError
from ...base.program import module_command

if TYPE_CHECKING:
    from .audio import Samples

OPEN_SECONDS = 20
STALL_SECONDS = 3
RETRY_SECONDS = 1


@dataclass(frozen=True)
class Device:
    number: int
    name: str
    rate: int
    channels: int
    default: bool


def card_command(*arguments: str) -> list[str]:
    return [*module_command(f"{__package__}.card"), *arguments]


def devices() -> list[Device]:
    with _card("list") as output:
        return _header(output)


def problem() -> str:
    """Why tess cannot listen, with the remedy; empty when it can."""
    try:
        return "" if devices() else "no microphone was found; plug one in"
    except TessError as error:
        return str(error)


class Microphone:
    """The device with this number or with this in its name, or else the default one."""

    def __init__(self, wanted: str, moved: Callable[[Device | None], None]) -> None:
        """`moved` is told of each device that opens, and of None when it goes away."""
        self._wanted, self._moved = wanted, moved
        self._closed = threading.Event()

    def blocks(self) -> Iterator["Samples"]:
        """Sound until `close`. Only the first opening can fail: after that, any device that exists will do."""
        yield from self._record(self._wanted)
        while not self._closed.is_set():
            for wanted in dict.fromkeys((self._wanted, "")):
                with suppress(TessError):
                    yield from self._record(wanted)
                    break
            self._closed.wait(RETRY_SECONDS)

    def close(self) -> None:
        self._closed.set()

    def _record(self, wanted: str) -> Iterator["Samples"]:
        with _card("record", wanted) as output:
            import numpy as np  # while the device opens

            from .audio import Converter

            [device] = _header(output)
            self._wanted = self._wanted and (device.name if wanted else self._wanted)  # numbers change, names stay
            convert, pending = Converter(device.rate, device.channels), b""
            self._moved(device)
            while not self._closed.is_set() and (data := _read(output, 1 << 16, STALL_SECONDS)):
                pending += data
                whole = len(pending) - len(pending) % (2 * device.channels)
                yield convert(np.divide(np.frombuffer(pending[:whole], np.int16), 1 << 15, dtype=np.float32))
                pending = pending[whole:]
        if not self._closed.is_set():
            self._moved(None)


@contextmanager
def _card(*arguments: str) -> Iterator[int]:
    silent = subprocess.DEVNULL  # ALSA reports every device that it does not find
    command = card_command(*arguments)
    with subprocess.Popen(command, stdin=silent, stdout=subprocess.PIPE, stderr=silent, process_group=0) as process:
        assert process.stdout
        try:
            yield process.stdout.fileno()
        finally:
            process.kill()


def _read(output: int, size: int, seconds: float) -> bytes:
    return os.read(output, size) if select.select([output], [], [], seconds)[0] else b""


def _header(output: int) -> list[Device]:
    line = b""
    while not line.endswith(b"\n"):
        if not (byte := _read(output, 1, OPEN_SECONDS)):
            raise TessError("the sound system does not answer; check that it is running")
        line += byte
    header = json.loads(line)
    if "problem" in header:
        raise TessError(header["problem"])
    return [Device(**device) for device in header["devices"]]
