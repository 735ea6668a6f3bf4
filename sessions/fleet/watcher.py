"""The one process that turns the fleet's events into notifications: `python -m tess.sessions.fleet.watcher`.

It reads its orders from a file at every tick, so that it is changed or stopped without a signal to a stored pid.
"""

import json
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ...base import files, paths, program
from ...base.errors import TessError, explain
from ...base.polling import ticks
from ...base.text import listed, shorten
from ..panes import delivery, environment
from ..row import Row
from . import notifications
from .events import Event, Feed

TICK_SECONDS = 0.5
COURIER_SECONDS = 5
START_SECONDS = 30
STOP_SECONDS = 60  # it first sends what it has begun
MOST_AT_ONCE = 5  # more come as one notification, as when tmux ends and every session with it
MAX_CHARACTERS = 300


@dataclass(frozen=True)
class Orders:
    phone: bool = False
    interval: float = TICK_SECONDS


@dataclass(frozen=True)
class Status:
    running: bool = False
    pid: int = 0
    phone: bool = False
    interval: float = TICK_SECONDS
    troubles: dict[str, str] = field(default_factory=dict)
    """Why each channel, or the look at the fleet, failed when it was last tried."""


def status() -> Status:
    with files.locked(_file("lock"), wait=False) as free:
        return Status() if free else Status(True, **_read("orders"), **_read("health"))


def start(orders: Orders) -> Status:
    """Start one in the background, or give the running one these orders."""
    if orders.phone:
        notifications.phone()
    with files.locked(_file("starting")):
        _write("orders", asdict(orders))
        if not status().running:
            _file("health").unlink(missing_ok=True)
            program.detach("tess.sessions.fleet.watcher", env=environment.inherited())
        for _ in ticks(START_SECONDS):
            if _read("health") and (now := status()).running:
                return now
    raise TessError("the watcher did not start; run tess watch to see why")


def stop() -> bool:
    """Whether one was running."""
    with files.locked(_file("starting")):
        was = status()
        _file("orders").unlink(missing_ok=True)
        if all(status().running for _ in ticks(STOP_SECONDS)):
            raise TessError(f"the watcher has not stopped; end process {was.pid}")
    return was.running


def follow(orders: Orders | None, seen: Callable[[Event], None]) -> None:
    """Be the watcher until `stop`. Without orders, the stored ones hold."""
    with _watching(orders) as watcher:
        looked = sent = -float("inf")
        while stored := _read("orders"):
            orders, now = Orders(**stored), time.monotonic()
            if now - looked >= orders.interval:
                looked = now
                for event in watcher.look(orders):
                    seen(event)
            if now - sent >= COURIER_SECONDS:
                sent = now
                watcher.attempt("messages", delivery.deliver_queued)
            time.sleep(min(max(orders.interval, 0.05), TICK_SECONDS))


def once(orders: Orders) -> tuple[list[Event], dict[str, str]]:
    """What had not been announced yet, and what failed."""
    with _watching(orders) as watcher:
        events = watcher.look(orders)
        time.sleep(TICK_SECONDS)  # the feed reports some states only when it sees them twice
        events += watcher.look(orders)
        watcher.attempt("messages", delivery.deliver_queued)
    return events, watcher.troubles


class _Watcher:
    def __init__(self) -> None:
        self.troubles: dict[str, str] = {}
        self._feed, self._told, self._noting = Feed(announce=True), _read("told"), threading.Lock()
        # A thread each, so that a slow one holds up no other.
        self.channels = {name: ThreadPoolExecutor(1) for name in ("desktop", "tmux", "phone")}

    def look(self, orders: Orders) -> list[Event]:
        events: list[Event] = []
        self.attempt("fleet", lambda: events.extend(self._news()))
        senders = {"desktop": notifications.desktop, "tmux": notifications.in_tmux}
        senders |= {"phone": _to_phone} if orders.phone else {}
        for text in _texts(events):
            for name, send in senders.items():
                self.channels[name].submit(self.attempt, name, send, text)
        return events

    def attempt(self, what: str, action: Callable[..., object], *values: str) -> None:
        trouble = {}
        try:
            action(*values)
        except Exception as error:
            trouble = {what: str(explain(error))}
        with self._noting, suppress(OSError):
            if self.troubles.get(what) != trouble.get(what):
                self.troubles = {name: why for name, why in self.troubles.items() if name != what} | trouble
                self.report()

    def report(self) -> None:
        _write("health", {"pid": os.getpid(), "troubles": self.troubles})

    def _news(self) -> list[Event]:
        """What was announced is stored, so that the next watcher does not announce it again."""
        events = self._feed.poll()
        still = {row.id: _moment(row) for row in self._feed.rows if self._told.get(row.id) == _moment(row)}
        events = [event for event in events if event.row.id not in still]
        if (told := still | {event.row.id: _moment(event.row) for event in events}) != self._told:
            self._told = told
            with suppress(OSError):  # a full disk must not cost the news
                _write("told", told)
        return events


@contextmanager
def _watching(orders: Orders | None) -> Iterator[_Watcher]:
    if orders and orders.phone:
        notifications.phone()
    for _ in ticks(0.5):  # `status` holds the lock for a moment
        with files.locked(_file("lock"), wait=False) as alone:
            if not alone:
                continue
            if orders:
                _write("orders", asdict(orders))
            watcher = _Watcher()
            watcher.report()
            try:
                yield watcher
            finally:
                for channel in watcher.channels.values():
                    channel.shutdown()
            return
    raise TessError("a watcher is already running; tess watch off stops it")


def _to_phone(text: str) -> None:
    notifications.phone()(text)


def _texts(events: Sequence[Event]) -> list[str]:
    if len(events) <= MOST_AT_ONCE:
        return [shorten(event.sentence, MAX_CHARACTERS) for event in events]
    kinds = dict.fromkeys(event.kind for event in events)
    groups = (f"{kind}: {listed(event.row.name for event in events if event.kind == kind)}" for kind in kinds)
    return [shorten(group, MAX_CHARACTERS) for group in groups]


def _moment(row: Row) -> str:
    return f"{row.state} {row.dialog or row.turns}"


def _file(name: str) -> Path:
    return paths.state_dir() / "watcher" / name


def _read(name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(_file(name).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _write(name: str, values: dict[str, Any]) -> None:
    files.write_text(_file(name), json.dumps(values))


if __name__ == "__main__":
    follow(None, lambda _: None)
