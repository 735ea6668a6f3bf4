"""Which kept work has yet to be backed up or trimmed. Many commands look at this, so it stays light."""

import time

from ... import store
from ...system import service

JOB = "kept"


def add(kept: str, after: float = 0) -> None:
    store.db().execute("REPLACE INTO untidy VALUES (?, ?)", (kept, time.time() + after))


def remove(kept: str) -> None:
    store.db().execute("DELETE FROM untidy WHERE id = ?", (kept,))


def due(within: float = 0) -> list[str]:
    query = "SELECT id FROM untidy JOIN kept USING (id) WHERE due <= ?"
    return [row[0] for row in store.db().execute(query, (time.time() + within,))]


def wake_if_due() -> None:
    if due():
        service.wake(JOB)
