"""Exact answers about a day, or another period: what was started, shipped and torn down."""

from typing import Any

from ...base.text import count, listed, shorten
from ...sessions.fleet import orders
from ...sessions.pull_requests import pushes
from ...sessions.state import State
from ...sessions.store import records
from ..table.result import Result
from . import work
from .asked import Asked

MOST_ORDERS = 3


def started(asked: Asked) -> Result[Any]:
    names = _started(asked)
    which = f": {listed(names)}" if names else ""
    return work.Answer([f"tess has a record of {count(len(names), 'session')} started {asked.when}{which}."]).result()


def deeds(asked: Asked) -> Result[Any]:
    lines = _events(asked) or [f"tess has no record of starting, shipping or tearing down anything {asked.when}."]
    done = [order for order in orders.everything() if order.state in ("done", "failed")] if _sees_all() else []
    if latest := sorted(done, key=lambda order: order.id)[-MOST_ORDERS:]:
        lines += ["Its latest standing orders, of any day:", *(f"  {shorten(each.sentence, 300)}" for each in latest)]
    return work.Answer([*lines, "Other steps, such as messages, approvals and test runs, are not listed."]).result()


def standup(asked: Asked) -> Result[Any]:
    lines = _events(asked) if not asked.named else []
    for row in asked.rows if asked.named else asked.fleet:
        state = "not running" if row.state is State.DIED else str(row.state)
        state += f": it {shorten(row.detail, 120)}" if row.state is State.BLOCKED else ""
        facts = (state, row.changes, row.tests and f"tests {row.tests}", row.pr.words if row.pr else "")
        task = f" ({shorten(row.task, 100)})" if row.task else ""
        lines.append(f"{row.name}{task} is now {'; '.join(filter(None, facts))}.")
    return work.Answer(lines or [f"No session is open, and tess has no record of one {asked.when}."]).result()


def _events(asked: Asked) -> list[str]:
    shipped = pushes.between(asked.since, asked.until) if _sees_all() else []
    events = {
        "Started": _started(asked),
        "Shipped": [f"{branch} ({pull.words})" for branch, pull in shipped],
        "Torn down": [record.name for record in _closed() if asked.since <= record.closed < asked.until],
    }
    return [f"{what} {asked.when}: {listed(names)}." for what, names in events.items() if names]


def _started(asked: Asked) -> list[str]:
    known = sorted([*records.open_sessions(), *_closed()], key=lambda record: record.created)
    return [record.name for record in known if asked.since <= record.created < asked.until]


def _closed() -> list[records.Record]:
    return records.closed_sessions() if _sees_all() else []


def _sees_all() -> bool:
    """A client sees only its own sessions."""
    return records.visible.get() is None
