"""The store's queue of messages for agents. Each carries a token, by which its receipt is known."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Literal, NamedTuple

from ...base.errors import TessError
from ...base.files import locked
from ...base.polling import ticks
from .. import store
from .records import Record

# typed: it is in the agent's box or past it. taken: the agent has it, though its model may not yet.
Stage = Literal["waiting", "typed", "taken", "delivered", "refused", "withdrawn"]
KEPT_SECONDS = 7 * 86400
KEYBOARD_SECONDS = 45  # longer than the slowest message takes to type
TOKEN = r"\[tess:[0-9a-f]{6}\]"
_UNREAD = "stage IN ('waiting', 'typed', 'taken')"


class Message(NamedTuple):
    id: int
    token: str
    text: str
    stage: Stage
    staged: float
    launch: str = ""
    reason: str = ""
    submits: int = 0  # how often the key that sends it was pressed
    retypes: int = 0  # how often it went back to waiting
    idle_since: float = 0  # on the monotonic clock: since when its agent has been idle without reading it

    @property
    def is_unread(self) -> bool:
        return self.stage in ("waiting", "typed", "taken")

    @property
    def is_dropped(self) -> bool:
        """The user was told that it will not arrive."""
        return self.stage in ("refused", "withdrawn")


def add(record: Record, text: str, *, urgent: bool = False) -> Message:
    """An urgent message goes before those that wait."""
    token, now, db = _new_token(), time.time(), store.db()
    db.execute(
        f"DELETE FROM messages WHERE session = ? AND staged < ? AND NOT {_UNREAD}", (record.id, now - KEPT_SECONDS)
    )
    columns = "session, token, text, stage, staged, launch, reason, urgent"
    insert = f"INSERT INTO messages ({columns}) VALUES (?, ?, ?, 'waiting', ?, '', '', ?)"
    return Message(
        db.execute(insert, (record.id, token, text, now, urgent)).lastrowid or 0, token, text, "waiting", now
    )


def fresh(message: Message) -> Message:
    return next(iter(_select("id = ?", message.id)), message._replace(stage="refused", reason="its session is gone"))


def unread(record: Record) -> list[Message]:
    """In the order that they will be read."""
    return _select(f"session = ? AND {_UNREAD} ORDER BY stage = 'waiting', urgent DESC, id", record.id)


def everything(record: Record) -> list[Message]:
    return _select("session = ? ORDER BY id", record.id)


def latest(record: Record) -> Message | None:
    """The last one that waits, or else the last that arrived."""
    kept = f"session = ? AND ({_UNREAD} OR stage = 'delivered') ORDER BY {_UNREAD} DESC, id DESC LIMIT 1"
    return next(iter(_select(kept, record.id)), None)


def named_in(record: Record, text: str) -> list[Message]:
    """Those whose token stands in the text."""
    tokens = dict.fromkeys(re.findall(TOKEN, text))
    return [message for token in tokens for message in _select("session = ? AND token = ?", record.id, token)]


def without_tokens(text: str) -> str:
    """They mean nothing to a reader."""
    return re.sub(f"{TOKEN} ?", "", text) if "[tess:" in text else text


def unread_counts() -> dict[str, int]:
    return dict(
        map(tuple, store.db().execute(f"SELECT session, count(*) FROM messages WHERE {_UNREAD} GROUP BY session"))
    )


def move(record: Record, message: Message, stage: Stage, reason: str = "") -> bool:
    """Move it on, unless a hook or another tess has moved it since it was read."""
    return _change(message, stage=stage, staged=time.time(), launch=record.launch.mark, reason=reason, idle_since=0)


def put_back(message: Message) -> bool:
    """Have it typed afresh. It gets a new token, as the old one may stand in something that was sent."""
    return _change(message, stage="waiting", token=_new_token(), submits=0, retypes=message.retypes + 1, idle_since=0)


def count_submit(message: Message) -> bool:
    return _change(message, submits=message.submits + 1, idle_since=0)


def seconds_ignored(message: Message, idle: bool) -> float:
    """For how long its agent has now been idle without reading it. Setting the time of day does not change this."""
    now = time.monotonic()
    if idle != bool(message.idle_since):
        _change(message, idle_since=now if idle else 0)
    return now - message.idle_since if idle and message.idle_since else 0


@contextmanager
def keyboard(record: Record, *, for_hook: bool = False) -> Iterator[None]:
    """Held by whoever types into a session's pane. A hook takes it too, so that no dialog opens under the keys.

    A hook gets it first, and waits for as long as its agent lets it.
    """
    for _ in ticks(KEYBOARD_SECONDS, 0.03):
        with locked(record.folder / "keyboard.lock", wait=for_hook) as held:
            if held:
                yield
                return
    raise TessError(f"another tess has been typing into {record.name}'s pane for over {KEYBOARD_SECONDS} s")


def steering(record: Record, *, wait: bool = True) -> AbstractContextManager[int]:
    """Held from before an answer or an interrupt until its words are queued, so that no other message gets between."""
    return locked(record.folder / "answer.lock", wait=wait)


def _new_token() -> str:
    return f"[tess:{os.urandom(3).hex()}]"


def _select(condition: str, *values: object) -> list[Message]:
    query = f"SELECT {', '.join(Message._fields)} FROM messages WHERE {condition}"
    return [Message(*row) for row in store.db().execute(query, values)]


def _change(message: Message, **values: object) -> bool:
    change = f"UPDATE messages SET {', '.join(f'{column} = ?' for column in values)} WHERE id = ? AND stage = ?"
    return store.db().execute(change, (*values.values(), message.id, message.stage)).rowcount > 0
