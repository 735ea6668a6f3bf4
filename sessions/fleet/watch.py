"""Turning the fleet's events into notifications: as a job of the service, or in a terminal.

The file `on` holds the service's orders. A watcher in a terminal holds `lock` and reads `orders`, and the service
stands back for it. The watcher of 0.1.0 does the same.
"""

import json
import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ...base import files, paths
from ...base.errors import TessError, explain
from ...base.polling import ticks
from ...base.text import listed, shorten
from ..panes import delivery
from ..system import service, web_page
from . import inbox, notifications
from .events import Event, Feed
from .inbox import Notice

JOB = "watch"
TICK_SECONDS = 0.5
START_SECONDS = 30
STOP_SECONDS = 60  # it first sends what it has begun
MOST_AT_ONCE = 5  # more come as one notification, as when tmux ends and every session with it
MAX_CHARACTERS = 300
_CHANNELS = ("desktop", "tmux", "phone")


@dataclass(frozen=True)
class Orders:
    phone: bool = False
    interval: float = TICK_SECONDS

    @property
    def channels(self) -> Sequence[str]:
        return _CHANNELS if self.phone else _CHANNELS[:-1]


@dataclass(frozen=True)
class Status:
    running: bool = False
    pid: int = 0
    phone: bool = False
    interval: float = TICK_SECONDS
    troubles: dict[str, str] = field(default_factory=dict)
    """Why each channel, or the look at the fleet, failed when it was last tried."""


def status() -> Status:
    if _in_a_terminal():
        return Status(True, **_read("orders"), pid=_read("health").get("pid", 0), troubles=_troubles())
    if not (stored := _read("on")):
        return Status()
    for _ in ticks(START_SECONDS):
        if answer := service.ask({}):
            return Status(True, answer["pid"], **stored, troubles=_troubles() | answer["troubles"])
    raise TessError("the service that watches did not start; run tess doctor to see why")


def start(orders: Orders) -> Status:
    """Have the service watch, or give whoever watches these orders."""
    _prepare(orders)
    with suppress(TessError), _noting("desktop"):
        notifications.check_desktop()
    _write("on", asdict(orders))
    if _in_a_terminal():
        _write("orders", asdict(orders))
    service.wake(JOB)
    return status()


def stop() -> bool:
    """Whether anything was watching."""
    was = _in_a_terminal() or is_on()
    for name in ("on", "orders"):
        _file(name).unlink(missing_ok=True)
    for _ in ticks(STOP_SECONDS):
        with files.locked(_file("lock"), wait=False) as free:
            if free and not (inbox.waiting(JOB) and service.running()):
                inbox.take(notice for channel in _CHANNELS for notice in inbox.read(JOB, channel))
                return was
    raise TessError("the watcher has not stopped; run tess doctor to see why")


def is_on() -> bool:
    return _file("on").exists()


def standing() -> Orders | None:
    """The orders that the service is to follow now."""
    return Orders(**stored) if (stored := _read("on")) and not _in_a_terminal() else None


def send(channel: str) -> None:
    """The job: send what waits for one channel. A notification that fails is not tried again."""
    with files.locked(_file(f"{channel}.sending")):
        if notices := inbox.read(JOB, channel):
            with _noting(channel):
                _send(channel, notices)


def _send(channel: str, notices: list[Notice]) -> None:
    try:
        sender = notifications.channel(channel)
    except TessError:
        if not service.is_plain():  # else the setting that it lacks may come with the user's next command
            inbox.take(notices)
        raise
    failures = []
    for group in _groups(notices):
        kind, names = group[0].kind, listed(notice.name for notice in group)
        text = group[0].sentence if len(group) == 1 else f"{kind}: {names}"
        link = web_page.link_to("" if group[1:] else group[0].session) if channel == "phone" else ""
        # Only SIGKILL can come between sending and taking, and the notices are then still there.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGTERM, signal.SIGHUP))
        try:
            sender(f"{shorten(text, MAX_CHARACTERS)}\n{link}".strip(), shorten(f"{names} {kind}", MAX_CHARACTERS))
        except TessError as error:
            failures.append(error)
        finally:
            inbox.take(group)
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
    if failures:
        raise failures[-1]


def follow(orders: Orders, seen: Callable[[Event], None]) -> None:
    """Watch in this terminal until `stop`."""
    with _watching(orders) as look:
        looked = -float("inf")
        while stored := _read("orders"):
            orders = Orders(**stored)
            if time.monotonic() - looked >= orders.interval:
                looked = time.monotonic()
                for event in look(orders):
                    seen(event)
            time.sleep(min(max(orders.interval, 0.05), TICK_SECONDS))


def once(orders: Orders) -> tuple[list[Event], dict[str, str]]:
    """What had not been announced yet, and what failed."""
    with _watching(orders) as look:
        events = look(orders)
        time.sleep(TICK_SECONDS)  # the feed reports some states only when it sees them twice
        events += look(orders)
    return events, _troubles()


@contextmanager
def _watching(orders: Orders) -> Iterator[Callable[[Orders], list[Event]]]:
    feed, senders = Feed(announce=True), {name: ThreadPoolExecutor(1) for name in _CHANNELS}

    def look(orders: Orders) -> list[Event]:
        events: list[Event] = []
        with suppress(Exception), _noting("fleet"):
            news = feed.poll()
            events = inbox.post(JOB, orders.channels, feed.rows, news)
            for channel in inbox.waiting(JOB):
                senders[channel].submit(send, channel)
        return events

    for _ in ticks(0.5):  # `status` holds the lock for a moment
        with files.locked(_file("lock"), wait=False) as alone:
            if not alone or is_on():
                continue
            _prepare(orders)
            _adopt_told()
            _write("health", {"pid": os.getpid()})
            _write("orders", asdict(orders))
            delivery.send_later()
            try:
                yield look
            finally:
                for sender in senders.values():
                    sender.shutdown()
                _file("orders").unlink(missing_ok=True)
            return
    raise TessError("a watcher is already running; tess watch off stops it")


def _groups(notices: list[Notice]) -> list[list[Notice]]:
    if len(notices) <= MOST_AT_ONCE:
        return [[notice] for notice in notices]
    return [[n for n in notices if n.kind == kind] for kind in dict.fromkeys(n.kind for n in notices)]


def _prepare(orders: Orders) -> None:
    if orders.phone:
        notifications.phone()
    paths.private(_file("on").parent)
    for name in _troubles():
        _file(f"{name}.trouble").unlink(missing_ok=True)


def _in_a_terminal() -> bool:
    if _file("orders").exists():
        with files.locked(_file("lock"), wait=False) as free:
            if not free:
                return True
            _adopt_told()
            _file("orders").unlink(missing_ok=True)
    return False


def _adopt_told() -> None:
    """0.1.0 kept what it had announced in a file."""
    if told := _read("told"):
        inbox.remember(JOB, told)
        _file("told").unlink(missing_ok=True)


@contextmanager
def _noting(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if _read(f"{what}.trouble") != (trouble := {what: str(explain(error))}):
            _write(f"{what}.trouble", trouble)
        raise
    _file(f"{what}.trouble").unlink(missing_ok=True)


def _troubles() -> dict[str, str]:
    return {what: why for name in ("fleet", *_CHANNELS) for what, why in _read(f"{name}.trouble").items()}


def _file(name: str) -> Path:
    return paths.state_dir() / "watcher" / name


def _read(name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(_file(name).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _write(name: str, values: dict[str, Any]) -> None:
    files.write_text(_file(name), json.dumps(values))
