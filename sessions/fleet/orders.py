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
_SET_OFF = "set off"
Stage = Literal["waiting", "running", "done", "failed", "cancelled", "lapsed"]
WORDING = {
    "finishes": "{} finishes",
    "blocked": "{} is blocked",
    "checks-pass": "{}'s checks pass",
    "checks-fail": "{}'s checks fail",
    "merged": "{} is merged",
    "limit-resets": "{}'s limit resets",
}
_VERDICTS = {"waiting": "still waits", "done": "was carried out", "cancelled": "was cancelled"}


class Order(NamedTuple):
    id: int
    session: str
    name: str
    event: str
    past: str  # the occurrence that was already there when it was made, or _SET_OFF once its event has come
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
    def headline(self) -> str:
        return f"order {self.id} {_VERDICTS.get(self.state, self.state)}"

    @property
    def sentence(self) -> str:
        verdict = _VERDICTS.get(self.state, self.state)
        return f"order {self.id} ({self.wording}) {verdict}" + (f": {self.outcome}" if self.outcome else "")


def occurrence(event: str, row: Row) -> str:
    """Names this time that the event holds; empty while it does not."""
    record = records.by_id(row.id)
    if record is None:
        return ""
    if event == "finishes":
        return _finish(record, row) if not row.queued else ""
    if event == "blocked":
        return f"{row.dialog} {row.needs}" if row.state is State.BLOCKED else ""
    if event == "limit-resets":
        return "reset" if 0 < record.reported.resets_at <= time.time() and row.state is not State.DIED else ""
    return next((news.moment(kind, row) for kind in news.KINDS if kind == event), "")


def past(record: Record, event: str, row: Row) -> str:
    """What is so already and must not set off a new order. Some things count at once, as they may never happen again.

    New work will get checks of its own. A message that hides the last finish may yet be taken back.
    """
    if event in ("merged", "limit-resets") or (event == "checks-pass" and row.state is not State.WORKING):
        return ""
    return _finish(record, row) if event == "finishes" and row.turns else occurrence(event, row)


def is_over(order: Order, row: Row) -> bool:
    """What was so when it was made has ended, and the next time may look the same. A counted turn never does."""
    if order.past == _SET_OFF:
        return False
    return bool(order.past) and not occurrence(order.event, row) and not (order.event == "finishes" and row.turns)


def has_come(order: Order, row: Row) -> str:
    """The occurrence that sets it off, if there is one."""
    if order.past == _SET_OFF:
        return _SET_OFF
    return "" if (now := occurrence(order.event, row)) == order.past else now


def set_off(order: Order, row: Row) -> None:
    """Mark all the orders that this occurrence sets off. The first may end it, as `tell` ends a finish."""
    with store.transaction() as db:
        for each in _select("session = ? AND event = ? AND state = 'waiting'", order.session, order.event):
            if has_come(each, row):
                db.execute("UPDATE orders SET past = ? WHERE id = ?", (_SET_OFF, each.id))


def is_behind(order: Order) -> bool:
    """Whether it is set off, and an earlier order on its event has yet to end."""
    ahead = "session = ? AND event = ? AND id < ? AND past = ? AND state IN ('waiting', 'running')"
    return bool(_select("id = ? AND past = ?", order.id, _SET_OFF)) and bool(
        _select(ahead, order.session, order.event, order.id, _SET_OFF)
    )


def hindrance(order: Order, row: Row) -> str:
    """Why it still waits although a turn has ended, which would otherwise go unnoticed for ever."""
    if order.event != "finishes" or row.ended not in ("asked", "stopped") or row.queued:
        return ""
    return storable(f"{row.name} {row.detail}" if row.ended == "asked" else f"{row.name} stopped: {row.detail}")


def _finish(record: Record, row: Row) -> str:
    return f"{record.launch.mark} {row.turns}" if row.ended == "finished" else ""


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
        or (
            (row := live.get(order.session))
            and not is_behind(order)
            and (has_come(order, row) or is_over(order, row) or hindrance(order, row) != order.outcome)
        )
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
    store.db().execute("UPDATE orders SET past = '' WHERE id = ? AND past = ?", (order.id, order.past))


def mark_told(order: Order) -> None:
    store.db().execute("UPDATE orders SET told = 1 WHERE id = ?", (order.id,))


def settled() -> list[Order]:
    """Those that ended by themselves."""
    return _select("state IN ('done', 'failed', 'lapsed')")


def _select(condition: str, *values: object) -> list[Order]:
    query = f"SELECT {', '.join(Order._fields)} FROM orders WHERE {condition} ORDER BY id"
    return [Order(*row) for row in store.db().execute(query, values)]
