"""The user's say over where a session's browser may go."""

from typing import Annotated, Any

from ....base.display import done
from ....base.errors import TessError
from ....base.text import listed
from ....base.user import User
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg, Session

OriginName = Annotated[str, Arg("such as https://example.com or localhost:3000", label="ORIGIN")]


@verb(
    "browser_grant",
    "give a session's browser a lease on an origin other than its own port",
    Risk.HIGH,
    "fleet",
    traits=Trait.USER_ONLY,
    reach=Reach.REPL,
)
def browser_grant(
    user: User,
    session: Session,
    origin: OriginName,
    *,
    minutes: Annotated[float, Arg("how long it lasts, up to 30", positive=True)] = 30,
) -> Result[dict[str, Any]]:
    from ....sessions.rights import callers, origins, receipts
    from ....sessions.store import records

    callers.require_user("grant a lease")
    record, place = records.get(session), origins.named(origin)
    expires = origins.grant(record, place, minutes)
    terms = f"may browse {place} for {minutes:g} minutes"
    receipt = receipts.add(origins.holder(record), f"grant a lease on {place}", "done", terms, by_user=True)
    data = {"session": record.name, "origin": str(place), "expires": expires, "receipt": receipt.id}
    return Result(data, [done(f"browser grant {record.name}", terms)], f"{record.name} {terms}.", about=record.name)


@verb(
    "browser_revoke",
    "end the lease of a session's browser on an origin, or with no origin all its leases",
    Risk.CHANGE,
    "fleet",
    traits=Trait.USER_ONLY,
    reach=Reach.REPL,
)
def browser_revoke(user: User, session: Session, origin: OriginName = "") -> Result[dict[str, Any]]:
    from ....sessions.rights import callers, origins, receipts
    from ....sessions.store import records

    callers.require_user("revoke rights")
    record, place = records.get(session), origins.named(origin) if origin else None
    if not (ended := [each for each in origins.leased(record) if place in (None, each)]):
        raise TessError(f"{record.name}'s browser has no lease{f' on {place}' * bool(place)}; tess rights lists them")
    for each in ended:
        origins.revoke(record, each)
    names = list(map(str, ended))
    receipt = receipts.add(origins.holder(record), f"revoke the lease on {listed(names)}", "done", by_user=True)
    data = {"session": record.name, "origins": names, "receipt": receipt.id}
    line = done(f"browser revoke {record.name}", listed(names))
    return Result(data, [line], f"{record.name} has lost its lease on {listed(names)}.", about=record.name)
