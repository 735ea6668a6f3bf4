"""A client giving up a lease."""

from typing import Annotated

from ....base.display import done
from ....base.errors import TessError, UsageError
from ....base.user import User
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg, Session


@verb(
    "lease_end",
    "as a client, give up your lease on a session",
    Risk.CHANGE,
    "fleet",
    traits=Trait.LEASES,
    reach=Reach.MCP,
)
def lease_end(
    user: User, session: Session, *, task: Annotated[str, Arg("the client", hidden=True)] = ""
) -> Result[dict[str, str]]:
    from ....sessions.rights import identities, leases
    from ....sessions.store import records

    if not task:
        raise UsageError(f"only a client has a lease to give up; tess revoke CLIENT {session} ends one")
    holder, record = identities.get(task), records.get(session)
    if not leases.revoke(holder, record):
        raise TessError(f"{holder.name} spawned {record.name}, and has no lease on it to give up")
    said = f"{holder.name} has given up its lease on {record.name}."
    return Result({"task": holder.name, "session": record.name}, [done(f"lease end {record.name}")], said)
