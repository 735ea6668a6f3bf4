"""The live fleet for every open page. With no page open, nothing is looked at."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import cycle

from ...base import settings
from ...base.errors import TessError, explain
from ...sessions import store
from ...sessions.fleet import snapshot
from ...sessions.fleet.events import Feed
from ...sessions.panes.poller import SETTLE_SECONDS
from ...sessions.row import Row
from ...sessions.state import State
from ...sessions.worktrees import changes
from .views import cards
from .views.cards import Card

STORE_SECONDS = 0.05  # asking whether anything was written costs next to nothing
QUICK_SECONDS = 0.1  # between looks just after that, as a screen trails its agent's hook
QUICK_FOR_SECONDS = 0.7
USUAL_SECONDS = 1
HOSTS_SECONDS = 5
CHANGES_SECONDS = 10  # between counts of a working session's changed lines
RESTING_ROUNDS = 6  # the others' are counted in one of this many; the end of a turn has its own count


class Board:
    def __init__(self) -> None:
        self.cards: dict[str, Card] | None = None
        """By id, the most urgent first. None until the fleet has been seen for the pages that are open now."""
        self.trouble = ""
        self.rows: dict[str, Row] = {}
        self._remote: list[Row] = []
        self._pages: set[Callable[[], object]] = set()
        self._watched, self._closed = threading.Event(), threading.Event()
        self._stirred, self._feed = 0.0, Feed()
        for follow in (self._follow, self._follow_hosts):
            threading.Thread(target=follow, name="board", daemon=True).start()

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    def close(self) -> None:
        self._closed.set()
        self._watched.set()
        self.ring()

    def row(self, session: str) -> Row:
        """By its id."""
        row = self.rows.get(session) or next((row for row in snapshot.take() if row.id == session), None)
        if row is None:
            raise TessError("that session or request has gone")
        return row

    def stir(self) -> None:
        """Something may have changed that the store does not show."""
        self._stirred = time.monotonic()

    def is_still(self, session: str) -> bool:
        """Nothing suggests that its screen has changed lately."""
        return time.monotonic() - max(self._stirred, self._feed.poller.stirred(session)) > SETTLE_SECONDS

    def ring(self) -> None:
        """Have every page look for what is new to it. Any thread may."""
        for wake in list(self._pages):
            with suppress(RuntimeError):  # its loop has ended
                wake()

    @contextmanager
    def watched(self) -> Iterator[asyncio.Event]:
        bell = asyncio.Event()
        self._pages.add(wake := partial(asyncio.get_running_loop().call_soon_threadsafe, bell.set))
        self._watched.set()
        try:
            yield bell
        finally:
            self._pages.discard(wake)
            if not self._pages and not self.closed:
                self._watched.clear()

    def _follow(self) -> None:
        while self._watched.wait() and not self.closed:
            feed = self._feed = Feed()
            version, looked, measured = None, -float("inf"), -float("inf")
            rounds = cycle(range(RESTING_ROUNDS))
            while self._watched.is_set() and not self.closed:
                now = time.monotonic()
                try:
                    if version != (version := store.db().execute("PRAGMA data_version").fetchone()[0]):
                        self.stir()
                        self.ring()  # a device may have been revoked
                    if now - looked >= (QUICK_SECONDS if now - self._stirred < QUICK_FOR_SECONDS else USUAL_SECONDS):
                        feed.poll()
                        looked = now
                        self._publish([*feed.rows, *self._remote])
                    if now - measured > CHANGES_SECONDS:
                        measured, everyone = now, next(rounds) == 0
                        due = (row for row in feed.rows if everyone or row.state is State.WORKING)
                        changes.refresh_later(row.dir for row in due if row.dir)
                except Exception as error:
                    self.trouble = str(explain(error))
                    self.ring()
                    time.sleep(USUAL_SECONDS)
                time.sleep(STORE_SECONDS)
            self.cards = None

    def _publish(self, found: list[Row]) -> None:
        rows, before, shown = {row.id: row for row in found if row.id}, self.rows, self.cards or {}
        if self.cards is None or self.trouble or rows != before:
            self.cards = {
                key: shown[key] if key in shown and before[key] == row else cards.of(row) for key, row in rows.items()
            }
            self.rows, self.trouble = rows, ""
            self.ring()

    def _follow_hosts(self) -> None:
        while settings.get("HOSTS") and self._watched.wait() and not self.closed:
            from ...intents.dispatch import all_hosts

            with suppress(TessError):
                self._remote = [row for row in all_hosts.rows() if row.host]
            self._closed.wait(HOSTS_SECONDS)
