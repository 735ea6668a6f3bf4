"""What the store knows of a session's turns, and of the undos that can be reversed."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from .. import store
from ..store.records import Record, storable

MAX_RAN = 20_000


class Turn(NamedTuple):
    id: int
    prompt: str
    began: float
    ended: float
    aside: bool  # the user did not ask for it, so it counts only if it changed something
    blurred: bool  # no hook marked its end, so `after` may hold what others did since
    undone: int  # the undo that took it back
    trouble: str  # why it has no checkpoint
    ran: str  # its commands that reach beyond the checkout, one a line
    before: str
    after: str

    @property
    def is_open(self) -> bool:
        return bool(self.before and not self.after)


class Undo(NamedTuple):
    id: int
    before: str
    after: str


def begin(record: Record, prompt: str, aside: bool = False) -> None:
    insert = "INSERT INTO turns (session, prompt, began, aside) VALUES (?, ?, ?, ?)"
    store.db().execute(insert, (record.id, storable(prompt), time.time(), aside))


def latest(record: Record) -> Turn | None:
    return next(iter(_select("session = ? ORDER BY id DESC LIMIT 1", record.id)), None)


def standing(record: Record) -> list[Turn]:
    """Those that are not undone, the last first."""
    return _select("session = ? AND NOT undone ORDER BY id DESC", record.id)


def still_open(record: Record) -> list[Turn]:
    return _select("session = ? AND before != '' AND after = ''", record.id)


def undone_by(undo: Undo) -> list[Turn]:
    return _select("undone = ? ORDER BY id DESC", undo.id)


def wrote_between(record: Record, began: float, ended: float) -> bool:
    return bool(
        _select("session = ? AND before != '' AND began < ? AND (after = '' OR ended > ?)", record.id, ended, began)
    )


def update(turn: Turn, **values: object) -> None:
    columns = ", ".join(f"{name} = ?" for name in values)
    store.db().execute(f"UPDATE turns SET {columns} WHERE id = ?", (*values.values(), turn.id))


def add_command(turn: Turn, command: str) -> None:
    change = "UPDATE turns SET ran = ran || ? WHERE id = ? AND length(ran) < ?"
    store.db().execute(change, (storable(command) + "\n", turn.id, MAX_RAN))


def add_undo(record: Record, before: str, after: str) -> Undo:
    added = store.db().execute("INSERT INTO undos VALUES (NULL, ?, ?, ?)", (record.id, before, after))
    return Undo(added.lastrowid or 0, before, after)


def mark_undone(turns: Iterable[Turn], undo: Undo) -> None:
    with store.transaction():
        for turn in turns:
            update(turn, undone=undo.id)


def last_undo(record: Record) -> Undo | None:
    query = "SELECT id, before, after FROM undos WHERE session = ? ORDER BY id DESC"
    return next((Undo(*row) for row in store.db().execute(query, (record.id,)).fetchall()), None)


def drop_undo(undo: Undo) -> None:
    with store.transaction() as db:
        db.execute("UPDATE turns SET undone = 0 WHERE undone = ?", (undo.id,))
        db.execute("DELETE FROM undos WHERE id = ?", (undo.id,))


def count(record: Record) -> int:
    return int(store.db().execute("SELECT count(*) FROM turns WHERE session = ?", (record.id,)).fetchone()[0])


def moments(record: Record) -> list[str]:
    query = "SELECT before, after FROM turns WHERE session = ? UNION SELECT before, after FROM undos WHERE session = ?"
    return [text for row in store.db().execute(query, (record.id, record.id)) for text in row]


def forget_all_but(record: Record, turns: int, undos: int) -> None:
    with store.transaction() as db:
        for table, kept in (("turns", turns), ("undos", undos)):
            older = f"SELECT id FROM {table} WHERE session = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
            db.execute(f"DELETE FROM {table} WHERE id IN ({older})", (record.id, kept))


def _select(condition: str, *values: object) -> list[Turn]:
    return [
        Turn(*row)
        for row in store.db().execute(f"SELECT {', '.join(Turn._fields)} FROM turns WHERE {condition}", values)
    ]
