"""Which jobs run when, and in whose environment."""

import math
import os
import signal
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from subprocess import Popen
from typing import NamedTuple

from ...sessions.fleet import inbox
from ...sessions.fleet.events import Feed
from ...sessions.row import Row
from . import child, log
from .jobs import Job

Environment = dict[str, str]
TICK_SECONDS = 0.5
FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 2, 300


class Wake(NamedTuple):
    job: str
    """Empty to give the environment to every job, for the keys that have none."""
    key: str
    env: Environment | None
    runs: bool = True
    """False when a service that leaves only hands the environment on."""


@dataclass
class _Slot:
    """One key of one job."""

    env: Environment | None = None  # from the user who woke it
    woken: bool = False
    by_user: bool = False
    process: "Popen[bytes] | None" = None
    failures: int = 0
    ready: float = 0


class Scheduler:
    def __init__(self, jobs: Sequence[Job]) -> None:
        self.jobs = {job.name: job for job in jobs}
        self.troubles: dict[str, str] = {}
        self.lacking = False  # a job goes without a user's environment
        self.pause = TICK_SECONDS
        self._slots: dict[str, dict[str, _Slot]] = {name: {} for name in self.jobs}
        self._feed: Feed | None = None
        self._posted: Feed | None = None
        self._path = os.environ["PATH"]
        self._rows: list[Row] = []
        self._hearing: set[str] = set()
        self._looked = -math.inf

    def wake(self, name: str, key: str, env: Environment | None, runs: bool = True) -> None:
        if not self._feed:
            self._rows = []
        for slots in self._slots.values() if env and not name else ():
            if _lacks(slots):
                slots.setdefault("", _Slot()).env = env
                for slot in slots.values():
                    slot.ready = 0 if slot.failures else slot.ready  # it may have failed for want of one
        if (job := self.jobs.get(name)) and (env or not job.needs_user):
            slot = self._slots[name].setdefault(key, _Slot())
            slot.env = env or slot.env
            if runs and (key or not job.hears):
                slot.woken, slot.by_user = True, bool(env) or (slot.woken and slot.by_user)

    def held(self) -> list[Wake]:
        """What is only in memory, for the service that takes over."""
        return [
            Wake(name, key, slot.env if slot.by_user or not slot.woken else None, slot.woken)
            for name, slots in self._slots.items()
            for key, slot in slots.items()
            if slot.env or slot.woken
        ]

    def tick(self) -> bool:
        """Whether there is anything to stay for."""
        staying: dict[str, Collection[str]] = {}  # with the keys that hear
        for name, job in self.jobs.items():
            with self._guarded(name):
                if (keys := job.hears() if job.hears else ()) or job.stays(self._rows):
                    staying[name] = keys
        with self._guarded("fleet"):
            self._look(staying)
        busy, lacking = bool(staying), False
        for name, job in self.jobs.items():
            with self._guarded(f"starting {name}"):
                if self._advance(job, name in staying):
                    busy = True
                    lacking |= not job.takes_callers and _lacks(self._slots[name])
        self.lacking = lacking
        return busy

    def _look(self, staying: dict[str, Collection[str]]) -> None:
        hearing = {name for name, keys in staying.items() if keys}
        if not staying or hearing - self._hearing:  # a new feed tells what is so already
            self._feed, self._looked = None, -math.inf
        self._hearing = hearing
        pace = min((self.jobs[name].pace() for name in staying), default=math.inf)
        self.pause = min(max(pace, 0.05), TICK_SECONDS)
        if not staying or time.monotonic() - self._looked < pace - self.pause / 2:
            return
        if not self._feed or "fleet" in self.troubles:
            self._path = child.plain_path()
        held = (slot.env.get("PATH", "") for name in staying for slot in self._slots[name].values() if slot.env)
        os.environ["PATH"] = os.pathsep.join([*dict.fromkeys(held), self._path])  # for tmux; no job inherits it
        self._feed = feed = self._feed or Feed(announce=True)
        self._looked = time.monotonic()
        events, self._feed = feed.poll(), None  # so that events which could not be stored come again
        for name in hearing if events or feed.rows is not self._rows else ():
            inbox.post(name, staying[name], feed.rows, events, first=feed is not self._posted)
        self._feed, self._posted, self._rows = feed, feed, feed.rows

    def _advance(self, job: Job, stays: bool) -> bool:
        """Start and gather its runs. Returns whether it has anything left to do."""
        slots, now = self._slots[job.name], time.monotonic()
        due = {*job.due(self._rows), *(inbox.waiting(job.name) if job.hears else ())}
        for key in due - slots.keys():
            slots[key] = _Slot()
        shared = slots[""].env if "" in slots else None
        for key, slot in slots.items():
            if slot.process and slot.process.poll() is not None:
                _gather(job, slot, slot.process)
            env = (slot.env if slot.by_user else None) if slot.woken else slot.env or shared
            if not slot.process and (slot.woken or (key in due and now >= slot.ready)) and (env or not job.needs_user):
                slot.woken, slot.ready = False, now + FIRST_RETRY_SECONDS
                slot.process = child.start(job.name, job.run, key, job.limit, env)
        busy = stays or bool(due) or any(slot.process for slot in slots.values())
        for key, slot in list(slots.items()):
            if not (slot.process or key in due or (busy and (slot.env or now < slot.ready))):
                del slots[key]
        return busy

    @contextmanager
    def _guarded(self, what: str) -> Iterator[None]:
        """One part's failure stops no other, and is logged once while it lasts."""
        try:
            yield
        except Exception as error:
            if self.troubles.get(what) != (trouble := log.described(error)):
                log.error(what, trouble)
            self.troubles[what] = trouble
        else:
            self.troubles.pop(what, None)


def _lacks(slots: dict[str, _Slot]) -> bool:
    """Whether a key has no environment, neither its own nor the one that its job's keys share."""
    return not ("" in slots and slots[""].env) and not (slots and all(slot.env for slot in slots.values()))


def _gather(job: Job, slot: _Slot, process: "Popen[bytes]") -> None:
    if process.returncode == -signal.SIGALRM:
        log.error(job.name, f"it was ended after {job.limit} s")
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    elif process.returncode not in (0, child.FAILED):
        log.error(job.name, f"it ended with status {process.returncode}")
    slot.process, slot.failures = None, min(slot.failures + 1, 20) if process.returncode else 0
    retry = min(FIRST_RETRY_SECONDS * 2 ** (slot.failures - 1), LAST_RETRY_SECONDS) if slot.failures else 0
    slot.ready = time.monotonic() + max(job.rest, retry)
