"""Receipts: one for each change that a client tries, and for each change to its rights. A pending one is a request."""

import re
import time
from typing import Literal, NamedTuple

from ...base.errors import TessError
from ...base.text import shorten
from .. import store
from ..reserved import REQUEST
from ..row import Row
from ..state import Need, State
from ..store import records

Stage = Literal["pending", "running", "done", "failed", "refused", "denied", "lapsed"]
PENDING_SECONDS = 12 * 3600
MAX_PENDING = 10  # for each client
MAX_CHARACTERS = 2000


class Receipt(NamedTuple):
    id: int
    identity: str
    by_user: bool  # the user changed the client's rights; otherwise the call was the client's
    action: str
    state: Stage
    outcome: str
    created: float
    settled: float
    call: str  # of a request: the exact call, and how its sessions stood

    @property
    def name(self) -> str:
        """What the user approves or denies it by."""
        return f"{REQUEST}-{self.id}"


def number_in(name: str) -> int | None:
    found = re.fullmatch(rf"{REQUEST}-([0-9]{{1,15}})", name, re.IGNORECASE)
    return int(found[1]) if found else None


def add(identity: str, action: str, state: Stage, outcome: str = "", call: str = "", by_user: bool = False) -> Receipt:
    now = time.time()
    values = (
        identity,
        by_user,
        _clip(action),
        state,
        _clip(outcome),
        now,
        0 if state in ("pending", "running") else now,
        call,
    )
    number = store.db().execute("INSERT INTO receipts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid
    return Receipt(number or 0, *values)


def request(identity: str, action: str, call: str) -> Receipt:
    """Asking again for what is pending gives the same request. Asking after its sessions changed replaces it."""
    with store.transaction():
        for other in pending(identity):
            if other.call == call:
                return other
            if other.action == action:
                move(other, "lapsed", "it was asked again after a change")
        if len(pending(identity)) >= MAX_PENDING:
            raise TessError(
                f"{identity} has {MAX_PENDING} requests waiting; ask again when the user has answered those"
            )
        return add(identity, action, "pending", call=call)


def move(receipt: Receipt, state: Stage, outcome: str = "") -> Receipt | None:
    """None if another tess has moved it since it was read, so that a request runs at most once."""
    outcome, settled = _clip(outcome), 0 if state == "running" else time.time()
    change = "UPDATE receipts SET state = ?, outcome = ?, settled = ?, call = '' WHERE id = ? AND state = ?"
    moved = store.db().execute(change, (state, outcome, settled, receipt.id, receipt.state)).rowcount
    return receipt._replace(state=state, outcome=outcome, settled=settled) if moved else None


def withdraw(identity: str, why: str) -> None:
    for receipt in pending(identity):
        move(receipt, "lapsed", why)


def find(number: int) -> Receipt | None:
    return next(iter(_select("id = ?", min(number, 2**62))), None)


def latest(identity: str, count: int) -> list[Receipt]:
    """Oldest first. With no client, everyone's."""
    count = min(count, 2**62)
    if identity:
        return _select("task = ? ORDER BY id DESC LIMIT ?", records.storable(identity), count)[::-1]
    return _select("1 ORDER BY id DESC LIMIT ?", count)[::-1]


def pending(identity: str = "") -> list[Receipt]:
    found = _select("state = 'pending' AND created > ? ORDER BY created", time.time() - PENDING_SECONDS)
    return [receipt for receipt in found if identity in ("", receipt.identity)]


def rows() -> list[Row]:
    """Each request as a blocked row, so that it reaches the user, and is answered, as an agent's dialog is."""
    found = pending()
    details = (f"wants to {receipt.action}, for {receipt.identity}" for receipt in found)
    return [
        Row(
            r.name,
            REQUEST,
            State.BLOCKED,
            detail,
            detail,
            dialog=r.name,
            id=r.name,
            owner=r.identity,
            needs=Need.APPROVAL,
        )
        for r, detail in zip(found, details, strict=True)
    ]


def _clip(text: str) -> str:
    return shorten(text[: 4 * MAX_CHARACTERS], MAX_CHARACTERS)


def _select(condition: str, *values: object) -> list[Receipt]:
    stored = store.db().execute(f"SELECT * FROM receipts WHERE {condition}", values)
    found = (Receipt(*row)._replace(by_user=bool(row["by_user"])) for row in stored)
    return [
        receipt._replace(state="lapsed", outcome="the user did not answer in time", settled=deadline)
        if receipt.state == "pending" and (deadline := receipt.created + PENDING_SECONDS) <= time.time()
        else receipt
        for receipt in found
    ]
