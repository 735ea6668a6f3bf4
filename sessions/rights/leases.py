"""Leases: named rights on one session that a client did not spawn, for a short time."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from ...base.errors import UsageError
from ...base.text import listed, shorten
from .. import store
from ..store.records import Record
from .identities import Identity

READ, STEER, FINISH = RIGHTS = ("read", "steer", "finish")
USUAL = (READ, STEER)
MAX_MINUTES = 30


class Lease(NamedTuple):
    session: str  # its id
    rights: tuple[str, ...]
    expires: float


def terms(rights: Iterable[str], minutes: float) -> tuple[str, ...]:
    """The rights, if a lease can have them for that long. Each lease can read."""
    wanted = {right.lower() for right in rights}
    if strange := wanted.difference(RIGHTS):
        raise UsageError(f'--rights takes {listed(RIGHTS)}, not "{shorten(min(strange), 40)}"')
    if not 0 < minutes <= MAX_MINUTES:
        raise UsageError(f"a lease lasts for up to {MAX_MINUTES} minutes, not {minutes:g}; grant it again when it ends")
    return tuple(right for right in RIGHTS if right in wanted or right == READ)


def grant(identity: Identity, record: Record, rights: Iterable[str], minutes: float) -> Lease:
    """It replaces any that the client had on this session."""
    lease = Lease(record.id, terms(rights, minutes), time.time() + minutes * 60)
    values = (identity.name, record.id, ",".join(lease.rights), lease.expires)
    store.db().execute("REPLACE INTO leases VALUES (?, ?, ?, ?)", values)
    return lease


def revoke(identity: Identity, record: Record) -> bool:
    """Whether there was one."""
    query = "DELETE FROM leases WHERE task = ? AND session = ? AND expires > ?"
    return store.db().execute(query, (identity.name, record.id, time.time())).rowcount > 0


def held_by(identity: Identity) -> list[Lease]:
    query = "SELECT session, rights, expires FROM leases WHERE task = ? AND expires > ? ORDER BY expires"
    rows = store.db().execute(query, (identity.name, time.time()))
    return [Lease(session, tuple(rights.split(",")), expires) for session, rights, expires in rows]
