"""A task's budget. What it gives to a session leaves it, and what a closed session did not spend comes back."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...base.errors import TessError
from .. import store
from ..guards import budgets
from ..store import records
from . import identities
from .identities import Task


def left(task: Task) -> float | None:
    """What the task can still hand out, or None when it has no budget."""
    with store.transaction() as db:
        for rowid, session, usd in db.execute(
            "SELECT rowid, session, usd FROM allowances WHERE task = ?", task[:1]
        ).fetchall():
            record = records.by_id(session)
            if record is None or record.closed:
                db.execute("DELETE FROM allowances WHERE rowid = ?", (rowid,))
                _credit(task, usd - budgets.spent(record or records.Record(session, "", "")))
        if lead := identities.lead_of(task):
            return None if lead.budget is None else max(round(lead.budget - budgets.spent(lead), 6), 0)
        budget = identities.get(task.name).budget
        return None if budget is None else max(round(budget, 6), 0)


def check(task: Task, usd: float | None) -> bool:
    """Whether the task has a budget, in which case these dollars fit in it."""
    if (most := left(task)) is None:
        return False
    if usd is None:
        raise TessError(f"{task.name} has ${most:.2f} left, so each of its sessions needs a budget out of that")
    if usd > most:
        raise TessError(f"{task.name} has only ${most:.2f} left, and cannot give ${usd:.2f}")
    if usd == most and task.led:
        raise TessError(f"{task.name} has ${most:.2f} left, and would stop if it gave all of that")
    return True


@contextmanager
def giving(task: Task, usd: float | None, name: str) -> Iterator[None]:
    """Set dollars aside while the block starts the session of that name. They come back if it does not start."""
    with store.transaction():
        given = (usd or 0) if check(task, usd) else 0
        _credit(task, -given)
    before = {record.id for record in identities.workers(task)}
    try:
        yield
    finally:
        started = [record for record in identities.workers(task) if record.name == name and record.id not in before]
        if started and given and identities.find(task.name):
            store.db().execute("INSERT INTO allowances VALUES (?, ?, ?)", (task.name, started[0].id, given))
        else:
            _credit(task, given)


def _credit(task: Task, usd: float) -> None:
    if lead := identities.lead_of(task):
        store.db().execute("UPDATE sessions SET budget = budget + ? WHERE id = ?", (usd, lead.id))
    else:
        store.db().execute("UPDATE tasks SET budget = budget + ? WHERE name = ?", (usd, task.name))
