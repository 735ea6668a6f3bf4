"""Who is calling: the user, an MCP client, or an agent that a client started."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from ...base.errors import TessError
from .. import agents, store
from ..reserved import SESSION_VARIABLE
from ..store import records
from ..store.records import Record
from . import identities, leases
from .identities import Identity


class Caller(NamedTuple):
    """Holds no rights itself. They are read from the store at each call, so that a change takes effect at once."""

    digest: str = ""  # of its token; empty when it is unbound
    session: Record | None = None  # the session that it runs in, if a client started that

    def identity(self) -> Identity | None:
        if not self.digest:
            return None
        if identity := identities.with_digest(self.digest):
            return identity
        raise TessError("this token was rotated or revoked, and has no rights left; the user can give a new one")


def of_token(token: str) -> Caller:
    return Caller(identities.digest_of(token))


def of_session(record: Record) -> Caller:
    """A lead has a client's rights. A worker has none, so that its lead gains nothing by asking it."""
    identity = identities.find(record.owner) if identities.is_lead(record) else None
    return Caller(identity.digest if identity and identity.led else "", record)


def confined(thorough: bool = True) -> Caller | None:
    """The caller, if this process runs inside a client's session. `thorough` looks at the processes above it too."""
    record = records.by_id(os.environ.get(SESSION_VARIABLE, ""))
    if record and record.owner:
        return of_session(record)
    with suppress(TessError):  # doctor must run on a damaged store
        if thorough and (record := _above("owner != ''", os.getpid())):
            return of_session(record)
    return None


def require_user(what: str) -> None:
    """Refuse an agent. `what` completes "only the user can"."""
    if agent := agent_behind(os.getpid(), os.environ):
        raise TessError(f"only the user can {what}, and this runs inside {agent}")


def agent_behind(pid: int, env: Mapping[str, str]) -> str:
    """Names the agent that a process with this environment runs inside. Empty when it is the user's own."""
    record = records.by_id(env.get(SESSION_VARIABLE, ""))
    if not (record and record.agent != agents.TERMINAL):
        record = _above(f"agent != '{agents.TERMINAL}'", pid)
    if record:
        return f"the session {record.name}"
    signs = "|".join(marker for name in agents.names() for marker in agents.get(name).markers[:1])
    return next((f"an agent ({name} is set)" for name in env if re.fullmatch(signs, name)), "")


def reach(identity: Identity) -> dict[str, tuple[str, ...]]:
    """The client's rights, by the id of each session that it has any on."""
    leased = {lease.session: lease.rights for lease in leases.held_by(identity)}
    return leased | {record.id: leases.RIGHTS for record in identities.workers(identity)}


def _above(condition: str, process: int) -> Record | None:
    """The running session that a process descends from."""
    query = f"SELECT pid, id, launch FROM sessions WHERE NOT closed AND NOT stopped AND {condition}"
    if not (running := {pid: (session, launch) for pid, session, launch in store.db().execute(query)}):
        return None
    from ..system import processes

    for pid in processes.ancestry(process):
        if pid in running and processes.launch_of(pid) == running[pid][1]:  # the system uses an id again
            return records.by_id(running[pid][0])
    return None
