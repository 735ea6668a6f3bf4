"""Keeping up with the fleet for long, cheaply: a session is looked at again only when something of it has stirred."""

import os
import time
from typing import NamedTuple

from .. import store
from ..state import State
from ..store import records
from ..store.records import Record
from ..system import tmux
from . import observe
from .observe import Look

SETTLE_SECONDS = 2  # tmux dates output in whole seconds, and a status file can trail the screen
PULSE_SECONDS = 0.9  # the least time between two questions to tmux while nothing stirs
ASLEEP_SECONDS = 3.9  # the same, once nothing has stirred for that long and no session is at work
TIMED_SECONDS = 3  # a working session can change state by staying silent


class _Known(NamedTuple):
    signs: tuple[Record, str | None]
    stirred: float
    looked: float
    look: Look


class Poller:
    def __init__(self) -> None:
        self._version: tuple[int, int] | None = None
        self._fleet: list[Record] = []
        self._known: dict[str, _Known] = {}
        self._asked = self._stirred = 0.0

    def poll(self) -> list[Look] | None:
        """Every session's look, or None when nothing can have changed."""
        now, db = time.monotonic(), store.db()
        version = (db.execute("PRAGMA data_version").fetchone()[0], db.total_changes)
        if written := version != self._version:
            self._fleet = records.open_sessions()
        elif now - self._stirred > SETTLE_SECONDS and (now - self._asked < PULSE_SECONDS or self._sleeps(now)):
            return None
        pulses = {
            socket: tmux.pulse(socket)
            for socket in {record.launch.socket for record in self._fleet if record.launch.mark}
        }
        signs = {
            record.id: (record, pulses.get(record.launch.socket, {}).get(record.launch.pane)) for record in self._fleet
        }
        due = [record for record in self._fleet if self._is_due(signs[record.id], now)]
        for look in observe.many(due):
            key, before = look.record.id, self._known.get(look.record.id)
            stirred = before.stirred if before and before.signs == signs[key] else now
            self._known[key], self._stirred = _Known(signs[key], stirred, now, look), max(self._stirred, stirred)
        self._known = {key: self._known[key] for key in signs}
        self._version, self._asked = version, now
        return [known.look for known in self._known.values()] if due or written else None

    def stirred(self, session: str) -> float:
        """When a poll last found that its record had changed or its pane had written, by the monotonic clock."""
        return known.stirred if (known := self._known.get(session)) else 0

    def _sleeps(self, now: float) -> bool:
        """A pane's end shows in its process, and an agent's hook in the store, without a question to tmux."""
        if not now - self._asked < ASLEEP_SECONDS < now - self._stirred:
            return False
        looks = [known.look for known in self._known.values()]
        try:
            for look in looks:
                if look.pane and not look.pane.dead:
                    os.kill(look.pane.pid, 0)
        except OSError:
            return False
        return all(look.state is not State.WORKING for look in looks)

    def _is_due(self, signs: tuple[Record, str | None], now: float) -> bool:
        known = self._known.get(signs[0].id)
        if known is None or known.signs != signs or known.looked - known.stirred <= SETTLE_SECONDS:
            return True
        return known.look.state is State.WORKING and now - known.looked > TIMED_SECONDS
