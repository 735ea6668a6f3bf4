"""Who is calling: the user, an MCP client, or an agent that tess started."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from ...base.errors import TessError
from .. import agents, store
from ..reserved import SESSION_VARIABLE
from ..store import records
from ..store.records import Record
from ..system import brand
from . import identities, leases
from .identities import Identity


class Caller(NamedTuple):
    """Holds no rights itself. They are read from the store at each call, so that a change takes effect at once."""

    digest: str = ""  # of its token; empty when it is unbound
    session: Record | None = None  # the session that it runs in, unless that is a terminal of the user's

    @property
    def agent(self) -> Record | None:
        """Its session, if no client started that. Its guards are then its limits."""
        return self.session if self.session and not self.session.owner else None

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
    """The caller, if this process runs inside an agent that tess started, or inside any session of a client's.

    `thorough` looks at the processes above it too.
    """
    try:
        record = session_behind(os.getpid(), os.environ, thorough)
    except TessError:  # doctor must run on a damaged store, where no guard can be lifted either
        return None
    return of_session(record) if record else None


def require_user(what: str) -> None:
    """Refuse an agent. `what` completes "only the user can"."""
    if agent := agent_behind(os.getpid(), os.environ):
        raise TessError(f"only the user can {what}, and this runs inside {agent}")


def agent_behind(pid: int, env: Mapping[str, str]) -> str:
    """Names the agent that a process with this environment runs inside. Empty when it is the user's own."""
    if record := session_behind(pid, env):
        return f"the session {record.name}"
    return f"an agent ({sign} is set)" if (sign := agents.sign_of_one(env)) else ""


def reach(identity: Identity) -> dict[str, tuple[str, ...]]:
    """The client's rights, by the id of each session that it has any on."""
    leased = {lease.session: lease.rights for lease in leases.held_by(identity)}
    return leased | {record.id: leases.RIGHTS for record in identities.workers(identity)}


def session_behind(pid: int, env: Mapping[str, str], thorough: bool = True) -> Record | None:
    """Any one sign is enough. Where they differ, the one that is hardest to change counts."""
    if not store.file().exists():
        return None
    signs = [*(_above(pid) if thorough else ()), brand.read(pid), env.get(SESSION_VARIABLE, "")]
    found = filter(None, map(records.by_id, filter(None, signs)))
    return next((record for record in found if record.owner or record.agent != agents.TERMINAL), None)


def _above(process: int) -> list[str]:
    """The running sessions that a process descends from: by their panes first, and then by their strays."""
    query = "SELECT launch, pid, id, launched FROM sessions WHERE NOT closed AND NOT stopped AND launch != ''"
    if not (running := store.db().execute(query).fetchall()):
        return []
    from ..system import processes

    above = processes.ancestry(process)
    marks = set(map(processes.launch_of, above))
    panes = [session for mark, pid, session, at in running if pid in above and processes.is_launch(pid, mark, at)]
    return sorted(panes) + sorted(session for mark, _, session, _ in running if mark in marks)


def is_the_user() -> bool:
    """Neither a client nor an agent, so that what strangers wrote may be shown."""
    return records.visible.get() is None and not agent_behind(os.getpid(), os.environ)
