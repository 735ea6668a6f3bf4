"""The user's say over MCP clients: tokens, leases and receipts."""

from typing import TYPE_CHECKING, Annotated, Any

from ....base.display import Line, Span, Style, columns, done
from ....base.errors import TessError, UsageError
from ....base.text import age, count, listed, shorten
from ....base.user import User
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg, Session

if TYPE_CHECKING:
    from ....sessions.rights.identities import Identity

ClientName = Annotated[str, Arg("the client's name", label="CLIENT")]
Data = Result[dict[str, Any]]
FLAGS = ("auto", "readonly", "can_deploy")
_STYLES: dict[str, Style] = {"done": "good", "pending": "warn", "running": "accent"}


@verb(
    "mcp_token",
    "give an MCP client a name and rights, and the token that proves them",
    Risk.HIGH,
    "fleet",
    traits=Trait.USER_ONLY,
    examples=(
        "make an MCP token for {task}",
        "create a token for {task}",
        "issue a token called {task}",
        "set up an MCP client called {task}",
        "new MCP token for {task}",
    ),
)
def mcp_token(
    user: User,
    task: ClientName,
    *,
    budget: Annotated[float | None, Arg("the dollars that its sessions share", label="USD")] = None,
    auto: Annotated[bool, Arg("let it approve its sessions' dialogs, and start them with --auto")] = False,
    readonly: Annotated[bool, Arg("make all of its sessions read-only")] = False,
    can_deploy: Annotated[bool, Arg("let it start sessions that can deploy")] = False,
) -> Data:
    import shlex

    from ....sessions.rights import callers, identities

    callers.require_user("make a token")
    if budget == 0:
        raise UsageError("a budget is a number of dollars above 0")
    made = identities.create(
        identities.Identity(task, auto=auto, readonly=readonly, can_deploy=can_deploy, budget=budget)
    )
    command = ["tess", "mcp", "--token-file", str(made.token_file)]
    data = _noted(made, "make a token", _terms(_facts(made))) | {"token_file": command[-1], "command": command}
    lines = [done(f"mcp token {made.name}", "give its client this server:"), f"  {shlex.join(command)}"]
    return Result(data, lines, f"{made.name} has a token; the command is on the screen.")


@verb(
    "mcp_rotate",
    "replace a client's token; the old one loses everything at once",
    Risk.HIGH,
    "fleet",
    traits=Trait.USER_ONLY,
    examples=(
        "rotate the token of {task}",
        "rotate the {task} token",
        "replace the token for {task}",
        "give {task} a new token",
        "the token of {task} has leaked",
    ),
)
def mcp_rotate(user: User, task: ClientName) -> Data:
    from ....sessions.rights import callers, identities

    callers.require_user("rotate a token")
    found = identities.rotate(identities.get(task))
    data = _noted(found, "rotate the token") | {"token_file": str(found.token_file)}
    line = done(f"mcp rotate {found.name}", f"its leases and requests ended; the new token is in {found.token_file}")
    return Result(data, [line], f"{found.name} has a new token.")


@verb(
    "grant",
    "give a client a lease on a session that it did not spawn",
    Risk.HIGH,
    "fleet",
    traits=Trait.USER_ONLY | Trait.LEASES,
    reach=Reach.ALL,
    examples=(
        "give {task} a lease on {session}",
        "grant {task} a lease on {session}",
        "grant {task} access to {session}",
        "let {task} have access to {session}",
        "lease {session} to {task}",
        "lease {session} to {task} for {minutes} minutes",
        "give {task} a lease on {session} for {minutes} minutes",
        "give {task} a read only lease on {session} = grant {task} {session} --rights read",
    ),
)
def grant(
    user: User,
    task: ClientName,
    session: Session,
    *,
    rights: Annotated[list[str] | None, Arg("any of read, steer and finish (default: read,steer)")] = None,
    minutes: Annotated[float, Arg("how long it lasts, up to 30")] = 30,
) -> Data:
    from ....sessions.rights import callers, identities, leases
    from ....sessions.store import records

    callers.require_user("grant a lease")
    holder, record = identities.get(task), records.get(session)
    if record.owner == holder.name:
        raise TessError(f"{record.name} belongs to {holder.name} already, so it needs no lease")
    lease = leases.grant(holder, record, rights or leases.USUAL, minutes)
    terms = f"may {listed(lease.rights)} {record.name} for {minutes:g} minutes"
    data = _noted(holder, f"grant a lease on {record.name}", terms) | lease._asdict() | {"session": record.name}
    return Result(data, [done(f"grant {holder.name}", terms)], f"{holder.name} {terms}.", about=record.name)


@verb(
    "revoke",
    "end a client's lease on a session, or with no session the client and its token",
    Risk.HIGH,
    "fleet",
    traits=Trait.USER_ONLY,
    examples=(
        "revoke the lease of {task} on {session}",
        "end the lease of {task} on {session}",
        "take {session} away from {task}",
        "revoke the token of {task}",
        "revoke the {task} token",
    ),
)
def revoke(user: User, task: ClientName, session: Session = "") -> Data:
    from ....sessions.rights import callers, identities, leases
    from ....sessions.store import records

    callers.require_user("revoke rights")
    holder = identities.get(task)
    if not session:
        left = [record.name for record in identities.workers(holder)]
        data = _noted(holder, "revoke the token") | {"sessions": left}
        identities.end(holder)
        line = done(f"revoke {holder.name}", "its token is void" + f"; still running: {listed(left)}" * bool(left))
        return Result(data, [line], f"{holder.name} has no rights left.")
    record = records.get(session)
    if not leases.revoke(holder, record):
        raise TessError(f"{holder.name} has no lease on {record.name}; tess revoke {holder.name} ends all its rights")
    data = _noted(holder, f"revoke the lease on {record.name}") | {"session": record.name}
    line = done(f"revoke {holder.name}", f"its lease on {record.name}")
    return Result(data, [line], f"{holder.name} has lost its lease on {record.name}.", about=record.name)


@verb(
    "rights",
    "what each client may do: its flags, budget, sessions, leases and waiting requests",
    Risk.READ,
    "fleet",
    reach=Reach.ALL,
    aliases=("leases", "requests"),
    examples=(
        "who holds a lease",
        "list the leases",
        "show the MCP clients",
        "what rights does {task} have",
        "are there any pending requests",
        "show the pending requests",
    ),
)
def rights(user: User, task: ClientName = "") -> Result[list[dict[str, Any]]]:
    from ....sessions.rights import identities

    found = list(map(_facts, [identities.get(task)] if task else identities.everything()))
    found += [] if task else _of_browsers()
    lines: list[Line] = []
    for facts in found:
        rows = [("spawned", listed(facts["sessions"]))] if facts["sessions"] else []
        rows += [("lease", _lease(lease)) for lease in facts["leases"]]
        rows += [(request["name"], f"wants to {request['action']}") for request in facts["requests"]]
        lines += [[Span(facts["task"], "bold"), Span(f"   {_terms(facts)}", "dim")], *columns(rows, "  ")]
    waiting = [request["name"] for facts in found for request in facts["requests"]]
    leased = sum(len(facts["leases"]) for facts in found)
    spoken = f"{count(len(found), 'client')}, {count(leased, 'lease')} and {count(len(waiting), 'waiting request')}."
    screen = lines or ["no clients; tess mcp token CLIENT or tess orchestrate GOAL makes one"]
    about = waiting[0] if len(waiting) == 1 else None
    return Result(found, screen, spoken, about=about, dialogs=[(name, name) for name in waiting])


@verb(
    "receipts",
    "what clients changed or asked for, and what became of it",
    Risk.READ,
    "fleet",
    reach=Reach.ALL,
    aliases=("receipt",),
    examples=(
        "show the receipts",
        "show me the receipts",
        "list the receipts",
        "look up receipt {number}",
        "show receipt {number}",
        "show the receipts of {task}",
        "what became of request {number}",
        "what have the MCP clients done",
    ),
)
def receipts(
    user: User,
    number: Annotated[int | None, Arg("only the receipt or request with this number", label="N")] = None,
    *,
    task: ClientName = "",
    n: Annotated[int, Arg("how many of the latest", short="-n")] = 20,
) -> Result[list[dict[str, Any]]]:
    import time

    from ....sessions.rights import receipts

    if number is None:
        found = receipts.latest(task.lower(), n)
    elif (one := receipts.find(number)) and task.lower() in ("", one.identity):
        found = [one]
    else:
        raise TessError(f"there is no receipt {number}{f' of {task}' * bool(task)}; tess receipts lists the latest")
    if not found:
        return Result([], ["no receipts"], "There are no receipts.")
    width = 70 if found[1:] else receipts.MAX_CHARACTERS
    rows = (
        (
            Span(str(r.id), "accent"),
            Span(time.strftime("%b %d %H:%M", time.localtime(r.created)), "dim"),
            Span(r.identity, "bold"),
            Span(r.state, _STYLES.get(r.state, "bad")),
            shorten(f"you: {r.action}" if r.by_user else r.action, width),
            Span(shorten(r.outcome, width), "dim"),
        )
        for r in found
    )
    data = [
        {"task" if key == "identity" else key: value for key, value in r._asdict().items() if key != "call"}
        for r in found
    ]
    return Result(data, columns(rows), f"Receipt {found[-1].id}, {shorten(found[-1].action, 80)}: {found[-1].state}.")


def _noted(identity: "Identity", action: str, outcome: str = "") -> dict[str, Any]:
    from ....sessions.rights import receipts

    return {"task": identity.name, "receipt": receipts.add(identity.name, action, "done", outcome, by_user=True).id}


def _facts(identity: "Identity") -> dict[str, Any]:
    from ....sessions.rights import allowances, identities, leases, receipts
    from ....sessions.store import records

    held = ((records.by_id(lease.session), lease) for lease in leases.held_by(identity))
    return {
        "task": identity.name,
        **{flag: bool(getattr(identity, flag)) for flag in FLAGS},
        "budget_left": allowances.left(identity),
        "sessions": [record.name for record in identities.workers(identity)],
        "leases": [
            lease._asdict() | {"session": record.name} for record, lease in held if record and not record.closed
        ],
        "requests": [{"id": r.id, "name": r.name, "action": r.action} for r in receipts.pending(identity.name)],
    }


def _of_browsers() -> list[dict[str, Any]]:
    """In the shape of a client's facts."""
    from ....sessions.rights import origins
    from ....sessions.store import records

    return [
        {
            "task": origins.holder(record),
            **dict.fromkeys(FLAGS, False),
            "budget_left": None,
            "sessions": [],
            "own_origins": list(map(str, origins.own(record))),
            "leases": [
                {"session": record.name, "origin": str(origin), "rights": ("browse",), "expires": expires}
                for origin, expires in origins.leased(record).items()
            ],
            "requests": [{"id": r.id, "name": r.name, "action": r.action} for r in origins.requests_of(record)],
        }
        for record in filter(origins.has_browser, records.open_sessions())
    ]


def _lease(lease: dict[str, Any]) -> str:
    import time

    held = lease.get("origin", lease["session"])
    return f"{held}: {listed(lease['rights'])}, {age(lease['expires'] - time.time())} left"


def _terms(facts: dict[str, Any]) -> str:
    if "own_origins" in facts:
        return f"reaches {listed(facts['own_origins']) or 'only what is leased to it'}"
    budget = "no budget" if facts["budget_left"] is None else f"${facts['budget_left']:.2f} left"
    return ", ".join([*(flag.replace("_", " ") for flag in FLAGS if facts[flag]), budget])
