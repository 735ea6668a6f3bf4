"""A command that runs in the service's warm process, for a thin client that holds the terminal."""

import io
import socket
import sys
import threading
from collections.abc import Iterable
from typing import Any

from ...base import privacy
from ...intents import table
from ...intents.table import Reach, Risk, Trait, Verb
from ...intents.table.step import Step, only_reads
from ...sessions.system import warm


class Gone(BaseException):
    """The client was interrupted or killed."""


class Visit:
    """What it prints is held until its steps are admitted, so that handing it back repeats nothing."""

    current: "Visit | None" = None

    def __init__(self, line: socket.socket, *, holding: bool) -> None:
        self._line, self._turn = line, threading.Lock()
        self._held: list[tuple[int, bytes]] | None = [] if holding else None

    def send(self, *message: object) -> None:
        try:
            with self._turn:
                warm.send(self._line, *message)
        except OSError:
            raise Gone from None

    def write(self, number: int, data: bytes) -> None:
        self.send("write", number, data) if self._held is None else self._held.append((number, data))

    def read(self, size: int) -> bytes:
        if self._held is not None:
            raise warm.HandBack
        self.send("read", size)
        try:
            return bytes(warm.receive(self._line)[0])
        except OSError:
            raise Gone from None

    def release(self) -> None:
        held, self._held = self._held or [], None
        for number, data in held:
            self.write(number, data)

    def stream(self, number: int, terminal: bool) -> io.TextIOWrapper:
        """The client's standard input, output or error."""
        raw = _Stream(self, number, terminal)
        buffer = io.BufferedWriter(raw) if number else io.BufferedReader(raw)
        return io.TextIOWrapper(buffer, "utf-8", line_buffering=number == 2)


class _Stream(io.RawIOBase):
    def __init__(self, visit: Visit, number: int, terminal: bool) -> None:
        self._visit, self._number, self._terminal, self.name = visit, number, terminal, number

    def isatty(self) -> bool:
        return self._terminal

    def readable(self) -> bool:
        return not self._number

    def writable(self) -> bool:
        return bool(self._number)

    def write(self, data: Any) -> int:
        if Visit.current is self._visit:
            self._visit.write(self._number, bytes(data))
        return len(data)

    def readinto(self, buffer: Any) -> int:
        data = self._visit.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def suits(verb: Verb) -> bool:
    """A client's tool has shown that it needs no terminal and bears a process that stays."""
    return verb.has(Trait.WARM) or (verb.risk is Risk.READ and Reach.MCP in verb.reach and not verb.wait_slot)


def admit(steps: Iterable[Step]) -> None:
    """Go on here only if these are all that the command will run, and each only reads."""
    if Visit.current:
        if not all(map(_fits, steps)):
            raise warm.HandBack
        Visit.current.release()


def _fits(step: Step) -> bool:
    """On a terminal, a verb that delegates goes on to a picker and to what was picked."""
    verb = table.verbs()[step.verb]
    picks = verb.has(Trait.DELEGATES) and sys.stdin.isatty() and sys.stdout.isatty()
    return suits(verb) and only_reads(step) and not picks and not step.host


def hide_arguments(title: str) -> None:
    Visit.current.send("title", title) if Visit.current else privacy.hide_arguments(title)
