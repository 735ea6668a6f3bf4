"""Standing orders: what is stored of each, and when it is due.

An order is judged by how its session is now, never by an event that might be missed. So it is still due after the
service was killed, or the machine was off.
"""

import time
from collections.abc import Sequence
from typing import Literal, NamedTuple

from .. import store
from ..pull_requests import news
from ..row import Row
from ..state import State
from ..store import records
from ..store.records import Record, storable

JOB = "orders"
SETTLED_KEPT = 50
Stage = Literal["waiting", "running", "done", "failed", "cancelled", "lapsed"]
WORDING = {
    "finishes": "{} finishes",
    "blocked": "{} is blocked",
    "checks-pass": "{}'s checks pass",
    "checks-fail": "{}'s checks fail",
    "merged": "{} is merged",
    "limit-resets": "{}'s limit resets",
}


class Order(NamedTuple):
    id: int
    session: str
    name: str
    event: str
    past: str  # the occurrence that was already there when it was made
    step: str  # with its yes
    action: str  # that step in words
    cwd: str
    agrees: bool  # it was given with --yes, which also answers what comes up on its way
    state: Stage
    outcome: str
    told: bool  # a notification has said what became of it

    @property
    def wording(self) -> str:
        return f"when {WORDING[self.event].format(self.name)}, {self.action}"

    @property
    def sentence(self) -> str:
        verdict = {"done": "was carried out", "cancelled": "was cancelled"}.get(self.state, self.state)
        return f"order {self.id} ({self.wording}) {verdict}" + (f": {self.outcome}" if self.outcome else "")


def occurrence(event: str, row: Row) -> str:
    """Names this time that the event holds; empty while it does not."""
    record = records.by_id(row.id)
    if record is None:
        return ""
    if event == "finishes":
        return f"{record.launch.mark} {row.turns}" if row.ended == "finished" and not row.queued else ""
    if event == "blocked":
        return f"{row.dialog} {row.needs}" if row.state is State.BLOCKED else ""
    if event == "limit-resets":
        return "reset" if 0 < record.reported.resets_at <= time.time() and row.state is not State.DIED else ""
    return next((news.moment(kind, row) for kind in news.KINDS if kind == event), "")


def counts_at_once(event: str, row: Row) -> bool:
    """Whether being so already is enough, as it may never happen again. New work will get checks of its own."""
    return event in ("merged", "limit-resets") or (event == "checks-pass" and row.state is not State.WORKING)


def add(record: Record, event: str, past: str, step: str, action: str, cwd: str, agrees: bool) -> Order:
    values = (record.id, record.name, event, past, step, storable(action), storable(cwd), agrees)
    with store.transaction() as db:
        older = "SELECT id FROM orders WHERE told ORDER BY id DESC LIMIT -1 OFFSET ?"
        db.execute(f"DELETE FROM orders WHERE id IN ({older})", (SETTLED_KEPT,))
        columns = Order._fields[1 : len(values) + 1]
        added = db.execute(f"INSERT INTO orders ({', '.join(columns)}) VALUES ({', '.join('?' * len(values))})", values)
    return Order(added.lastrowid or 0, *values, "waiting", "", False)


def find(number: int) -> Order | None:
    return next(iter(_select("id = ?", min(number, 2**62))), None)


def everything() -> list[Order]:
    """Oldest first."""
    ids = records.visible.get()
    return [order for order in _select("1") if ids is None or order.session in ids]


def unfinished(_rows: Sequence[Row] = ()) -> list[Order]:
    return _select("NOT told")


def due(rows: Sequence[Row]) -> list[str]:
    """Those that should run, and those whose record has to be brought up to date."""
    live = {row.id: row for row in rows}
    return [
        str(order.id)
        for order in unfinished()
        if order.state != "waiting"
        or (order.session in live and occurrence(order.event, live[order.session]) != order.past)
    ]


def move(order: Order, state: Stage, outcome: str = "") -> bool:
    """False if another process moved it first. The move outlasts a power cut, so that no order runs twice."""
    db = store.db()
    db.execute("PRAGMA synchronous = FULL")
    change = "UPDATE orders SET state = ?, outcome = ?, told = ? WHERE id = ? AND state = ?"
    moved = db.execute(change, (state, storable(outcome), state == "cancelled", order.id, order.state)).rowcount
    db.execute("PRAGMA synchronous = NORMAL")
    return moved > 0


def forget_past(order: Order) -> None:
    """What was so when it was made is over, so the next time counts even if it looks the same."""
    store.db().execute("UPDATE orders SET past = '' WHERE id = ?", (order.id,))


def mark_told(order: Order) -> None:
    store.db().execute("UPDATE orders SET told = 1 WHERE id = ?", (order.id,))


def settled() -> list[Order]:
    """Those that ended by themselves."""
    return _select("state IN ('done', 'failed', 'lapsed')")


def _select(condition: str, *values: object) -> list[Order]:
    query = f"SELECT {', '.join(Order._fields)} FROM orders WHERE {condition} ORDER BY id"
    return [Order(*row) for row in store.db().execute(query, values)]
