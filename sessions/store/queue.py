"""The store's queue of messages for agents. Each carries a token, by which its receipt is known."""

import os
import time
from contextlib import AbstractContextManager
from typing import Literal, NamedTuple

from ...base.files import locked
from .. import store
from .records import Record

# typed: it is in the agent's box or past it. taken: the agent has it, though its model may not yet.
Stage = Literal["waiting", "typed", "taken", "delivered", "refused"]
KEPT_SECONDS = 7 * 86400
_UNREAD = "stage IN ('waiting', 'typed', 'taken')"
_SELECT = "SELECT id, token, text, stage, staged, launch, reason FROM messages"


class Message(NamedTuple):
    id: int
    token: str
    text: str
    stage: Stage
    staged: float
    launch: str
    reason: str


def add(record: Record, text: str) -> Message:
    token, now, db = f"[tess:{os.urandom(3).hex()}]", time.time(), store.db()
    db.execute(
        f"DELETE FROM messages WHERE session = ? AND staged < ? AND NOT {_UNREAD}", (record.id, now - KEPT_SECONDS)
    )
    insert = "INSERT INTO messages (session, token, text, stage, staged, launch, reason) VALUES (?, ?, ?, ?, ?, '', '')"
    number = db.execute(insert, (record.id, token, text, "waiting", now)).lastrowid
    return Message(number or 0, token, text, "waiting", now, "", "")


def fresh(message: Message) -> Message:
    row = store.db().execute(f"{_SELECT} WHERE id = ?", (message.id,)).fetchone()
    return Message(*row) if row else message._replace(stage="refused", reason="its session is gone")


def unread(record: Record) -> list[Message]:
    return [
        Message(*row)
        for row in store.db().execute(f"{_SELECT} WHERE session = ? AND {_UNREAD} ORDER BY id", (record.id,))
    ]


def unread_counts() -> dict[str, int]:
    return dict(
        map(tuple, store.db().execute(f"SELECT session, count(*) FROM messages WHERE {_UNREAD} GROUP BY session"))
    )


def move(record: Record, message: Message, stage: Stage, reason: str = "") -> bool:
    """Move it on, unless a hook or another tess has moved it since it was read."""
    change = "UPDATE messages SET stage = ?, staged = ?, launch = ?, reason = ? WHERE id = ? AND stage = ?"
    values = (stage, time.time(), record.launch.mark, reason, message.id, message.stage)
    return store.db().execute(change, values).rowcount > 0


def keyboard(record: Record) -> AbstractContextManager[int]:
    """Held by whoever types into a session's pane. A hook takes it too, so that no dialog opens under the keys."""
    return locked(record.folder / "keyboard.lock")
