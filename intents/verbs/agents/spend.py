"""What sessions cost."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from ....base.display import Line, Span, columns, done
from ....base.text import dollars
from ....base.user import User
from ...table import Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg, Session

if TYPE_CHECKING:
    from ....sessions.guards.budgets import Entry

DAYS_SHOWN = 14
SESSIONS_SHOWN = 30


@verb(
    "spend",
    "cost by session and by day, with budgets",
    Risk.READ,
    "sessions",
    traits=Trait.RECOVERS_FIRST | Trait.FOR_AGENTS | Trait.WARM,
    examples=(
        "how much have I spent",
        "what is this costing",
        "show the spend",
        "is anyone near their budget",
        "how much did the agents cost today",
    ),
)
def spend(user: User) -> Result[dict[str, Any]]:
    import time

    from ....sessions.guards import budgets, prices
    from ....sessions.store import records

    ledger, fleet = budgets.ledger(), {record.id: record for record in records.open_sessions()}
    by_session: dict[str, list[Entry]] = {key: [] for key, record in fleet.items() if record.guards.budget is not None}
    by_day: dict[str, list[Entry]] = {}
    for entry in reversed(ledger):
        by_session.setdefault(entry.session, []).append(entry)
        by_day.setdefault(entry.day, []).append(entry)
    sessions = []
    for key, entries in by_session.items():
        who = fleet.get(key) or entries[0]
        cap = fleet[key].guards.budget if key in fleet else None
        sessions.append({"name": who.name, "agent": who.agent, "budget": cap, **_total(entries)})
    days = [{"day": day, **_total(entries)} for day, entries in by_day.items()]
    data = {"sessions": sessions, "days": days, **_total(ledger)}
    if not sessions:
        return Result(data, ["nothing spent yet"], "Nothing has been spent yet.")
    rows = [(Span(s["name"], "bold"), Span(s["agent"], "dim"), _cost(s)) for s in sessions[:SESSIONS_SHOWN]]
    totals = [*((day["day"], _cost(day)) for day in days[:DAYS_SHOWN]), (Span("total", "bold"), _cost(data))]
    lines: list[Line] = [*columns(rows), "", *columns(totals)]
    if data["unpriced_tokens"]:
        lines.append(Span(f"to price the tokens, set {prices.FORM}", "dim"))
    today = _total(by_day.get(time.strftime("%Y-%m-%d"), []))
    unpriced = ", and some tokens that have no price" if data["unpriced_tokens"] else ""
    return Result(data, lines, f"{dollars(today['usd'])} today and {dollars(data['usd'])} in all{unpriced}.")


@verb(
    "budget",
    "set a session's budget",
    Risk.HIGH,
    "sessions",
    traits=Trait.RECOVERS_FIRST,
    examples=(
        "set the budget of {session} to {usd} dollars",
        "raise the budget for {session} to {usd} dollars",
        "cap {session} at {usd} dollars",
        "let {session} spend up to {usd} dollars",
        "give {session} a budget of {usd} dollars",
    ),
)
def budget(
    user: User, session: Session, usd: Annotated[float, Arg("dollars, counting what it has spent", positive=True)]
) -> Result[float]:
    from ....sessions import agents
    from ....sessions.guards import budgets
    from ....sessions.store import lineage, records

    record = records.get(session)
    budgets.check_budget(agents.get(record.agent), usd, record)
    lineage.set_free(record)
    for payee in (records.update_guards(record, budget=usd), *lineage.dependants(record)):
        records.update_reported(payee, trouble=budgets.over_budget(payee))
        budgets.watch(payee)
    line = done(f"budget {record.name}", f"{dollars(usd)}, of which {dollars(budgets.spent(record))} is spent")
    return Result(usd, [line], f"{record.name} may spend {dollars(usd)}.", about=record.name)


def _total(entries: "Sequence[Entry]") -> dict[str, Any]:
    return {"usd": round(sum(e.usd for e in entries), 6), "unpriced_tokens": sum(e.unpriced_tokens for e in entries)}


def _cost(total: dict[str, Any]) -> str:
    tokens = f"{total['unpriced_tokens']:,} tokens" if total["unpriced_tokens"] else ""
    priced = dollars(total["usd"]) if total["usd"] or not tokens else ""
    return " and ".join(filter(None, (priced, tokens))) + (
        f" of {dollars(total['budget'])}" if total.get("budget") else ""
    )
