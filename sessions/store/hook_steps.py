"""What must happen once for each call of a hook. A call is run again from its start if the warm process dies in it."""

import time

from .. import store

KEPT_SECONDS = 3600


def is_first(call: str, step: str) -> bool:
    """Ask in the transaction that takes the step, so that both happen or neither does. No call is always new."""
    if not call:
        return True
    db, now = store.db(), time.time()
    db.execute("DELETE FROM hook_steps WHERE at < ?", (now - KEPT_SECONDS,))
    return db.execute("INSERT OR IGNORE INTO hook_steps VALUES (?, ?, ?)", (call, step, now)).rowcount > 0
