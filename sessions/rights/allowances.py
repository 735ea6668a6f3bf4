"""A client's budget. What it gives to a session leaves it, and what a closed session did not spend comes back."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...base.errors import TessError
from ...base.text import dollars
from .. import store
from ..guards import budgets
from ..store import records
from . import identities
from .identities import Identity


def left(identity: Identity) -> float | None:
    """What the client can still hand out, or None when it has no budget."""
    with store.transaction() as db:
        for rowid, session, usd in db.execute(
            "SELECT rowid, session, usd FROM allowances WHERE task = ?", identity[:1]
        ).fetchall():
            record = records.by_id(session)
            if record is None or record.closed:
                db.execute("DELETE FROM allowances WHERE rowid = ?", (rowid,))
                _credit(identity, usd - budgets.spent(record or records.Record(session)))
        if lead := identities.lead_of(identity):
            return None if lead.guards.budget is None else max(round(lead.guards.budget - budgets.spent(lead), 6), 0)
        budget = identities.get(identity.name).budget
        return None if budget is None else max(round(budget, 6), 0)


def check(identity: Identity, usd: float | None) -> bool:
    """Whether the client has a budget, in which case these dollars fit in it."""
    if (most := left(identity)) is None:
        return False
    if usd is None:
        raise TessError(f"{identity.name} has {dollars(most)} left, so each of its sessions needs a budget out of that")
    if usd > most:
        raise TessError(f"{identity.name} has only {dollars(most)} left, and cannot give {dollars(usd)}")
    if usd == most and identity.led:
        raise TessError(f"{identity.name} has {dollars(most)} left, and would stop if it gave all of that")
    return True


@contextmanager
def giving(identity: Identity, usd: float | None, name: str) -> Iterator[None]:
    """Set dollars aside while the block starts the session of that name. They come back if it does not start."""
    with store.transaction():
        given = (usd or 0) if check(identity, usd) else 0
        _credit(identity, -given)
    before = {record.id for record in identities.workers(identity)}
    try:
        yield
    finally:
        started = [record for record in identities.workers(identity) if record.name == name and record.id not in before]
        if started and given and identities.find(identity.name):
            store.db().execute("INSERT INTO allowances VALUES (?, ?, ?)", (identity.name, started[0].id, given))
        else:
            _credit(identity, given)


def _credit(identity: Identity, usd: float) -> None:
    if lead := identities.lead_of(identity):
        store.db().execute("UPDATE sessions SET budget = budget + ? WHERE id = ?", (usd, lead.id))
    else:
        store.db().execute("UPDATE tasks SET budget = budget + ? WHERE name = ?", (usd, identity.name))
