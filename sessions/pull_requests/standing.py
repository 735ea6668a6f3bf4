"""How each session's work stands: its pull request, tests and conflicts. All of it is read from the store."""

import json
import time
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from ...base.text import some
from .. import store
from ..pull import Pull
from ..row import Row
from ..state import Need
from ..store.records import Record
from ..testing import results

T = TypeVar("T")
MAX_WAIT_SECONDS = 3600  # anything due later was stored before the clock was put back
# In a worktree of tess's own, or in a folder where a session still works.
_FOLLOWED = """(path IN (SELECT path FROM worktrees)
    OR EXISTS (SELECT 1 FROM sessions WHERE NOT closed AND substr(dir || '/', 1, length(path) + 1) = path || '/'))"""
_OPEN = f"FROM pulls WHERE state = 'open' AND NOT shelved AND {_FOLLOWED}"
# Pushed by somebody else than tess, such as an agent that may have opened a pull request itself.
_UNSOUGHT = f"""FROM outlooks WHERE published != '' AND {_FOLLOWED}
    AND NOT EXISTS (SELECT 1 FROM pulls WHERE pulls.path = outlooks.path AND NOT shelved
        AND (state = 'open' OR published IN (pushed, json_extract(summary, '$.head'))))
    AND NOT EXISTS (SELECT 1 FROM sought WHERE sought.path = outlooks.path AND sought.published = outlooks.published
        AND (due = 0 OR due > :now))"""


class Standing(NamedTuple):
    pr: Pull | None = None
    tests: str = ""
    conflict: str = ""
    shipping: str = ""
    gave_up: str = ""
    need: Need | None = None
    merged: bool = False
    """All of its work is."""


class _Outlook(NamedTuple):
    head: str
    dirty: bool
    base: str
    conflicts: list[str]


class _Stored(NamedTuple):
    pull: Pull
    branch: str
    pushed: str
    pushed_at: float


class Standings:
    """One reading of the store, for any number of sessions."""

    def __init__(self) -> None:
        db = store.db()
        self._features: dict[str, list[str]] = {}
        for feature, path in db.execute("SELECT feature, path FROM worktrees ORDER BY rowid"):
            self._features.setdefault(feature.lower(), []).append(path)
        pulls = db.execute("SELECT path, summary, branch, pushed, pushed_at FROM pulls WHERE NOT shelved")
        self._pulls = {path: _Stored(Pull.of(json.loads(summary)), *rest) for path, summary, *rest in pulls}
        outlooks = db.execute("SELECT path, head, dirty, base, conflicts FROM outlooks")
        self._outlooks = {row[0]: _Outlook(row[1], row[2], row[3], json.loads(row[4])) for row in outlooks}
        self._tests = results.current()
        self._shipments = {row[0]: (row[1], row[2]) for row in db.execute("SELECT path, stage, note FROM shipments")}

    def of(self, record: Record) -> Standing:
        pulls = {
            path: found
            for path, found in self._own(record, self._pulls).items()
            if record.feature or found.branch == record.branch or found.pushed_at >= record.created
        }
        landed = {path for path, found in pulls.items() if found.pull.state == "merged"}
        pr = min((found.pull for found in pulls.values()), key=_urgency, default=None)
        tests = min(self._own(record, self._tests).values(), key=lambda outcome: not outcome.problem, default=None)
        # git takes a squash of the branch's own commits for a rival; `ship` and `sync` know better.
        outlooks = [found for path, found in self._own(record, self._outlooks).items() if path not in landed]
        conflict = next((f"with {o.base} in {some(o.conflicts)}" for o in outlooks if o.conflicts), "")
        waiting = [found.pull for path, found in pulls.items() if not self._has_more(path, found)]
        live = [pull for pull in waiting if pull.is_open]
        needs = {
            Need.CONFLICT: conflict or any(pull.conflict for pull in live),
            Need.TESTS: tests and tests.problem,
            Need.CHECKS: any(pull.checks == "failed" for pull in live),
            Need.REVIEW: any(found.pull.comments for found in pulls.values()),
        }
        stage, note = next(iter(self._own(record, self._shipments).values()), ("", ""))
        return Standing(
            pr=pr,
            tests=tests.summary if tests else "",
            conflict=conflict,
            shipping=note if stage in ("github", "agent") else "",
            gave_up=note if stage == "stopped" else "",
            need=next((need for need, holds in needs.items() if holds), None),
            merged=bool(pulls) and len(landed) == len(waiting) == len(pulls),
        )

    def _own(self, record: Record, by_path: dict[str, T]) -> dict[str, T]:
        paths = self._features.get(record.feature.lower())
        paths = paths or sorted((path for path in by_path if f"{record.dir}/".startswith(f"{path}/")), key=len)[-1:]
        return {path: by_path[path] for path in paths if path in by_path}

    def _has_more(self, path: str, found: _Stored) -> bool:
        """Whether the worktree has gone on since, so that what GitHub says is of older work."""
        outlook = self._outlooks.get(path)
        if outlook is None:
            return False
        return outlook.head not in (found.pushed, found.pull.head) or (found.pull.state == "merged" and outlook.dirty)


def is_followed(path: str) -> bool:
    return bool(store.db().execute(f"SELECT 1 {_OPEN} AND path = ?", (path,)).fetchone())


def is_awaited(path: str) -> bool:
    """Whether a `ship` waits on that worktree's pull request."""
    query = "SELECT 1 FROM shipments WHERE stage = 'github' AND instr(facts, ?)"
    return bool(store.db().execute(query, (json.dumps(path),)).fetchone())


def any_open(_rows: Sequence[Row] = ()) -> bool:
    return bool(store.db().execute(f"SELECT 1 {_OPEN}").fetchone())


def due_repositories(_rows: Sequence[Row] = ()) -> list[str]:
    now, query = time.time(), f"SELECT DISTINCT repository {_OPEN} AND due NOT BETWEEN ? AND ?"
    return [row[0] for row in store.db().execute(query, (now, now + MAX_WAIT_SECONDS + 60))]


def unsought(_rows: Sequence[Row] = ()) -> list[str]:
    """The worktrees whose pushed branch may have a pull request that tess does not know."""
    return [row[0] for row in store.db().execute(f"SELECT path {_UNSOUGHT}", {"now": time.time()})]


def _urgency(pull: Pull) -> tuple[bool, ...]:
    """Of a feature's several pull requests, a row shows the one that is furthest from merging."""
    calm = (pull.checks != "failed", not pull.conflict, not pull.comments, pull.checks != "pending")
    return (pull.state == "merged", pull.state == "closed", *calm)
