"""What sessions have cost, and their budgets. `tally` does the counting."""

from typing import NamedTuple

from ...base.errors import TessError
from ...base.text import dollars
from .. import agents, store
from ..agents.base.agent import Agent
from ..store import lineage
from ..store.records import Record
from . import prices, tally

JOB = "budgets"


class Entry(NamedTuple):
    session: str
    day: str
    name: str
    agent: str
    usd: float
    unpriced_tokens: int


def ledger() -> list[Entry]:
    return [Entry(*row) for row in store.db().execute(f"SELECT {', '.join(Entry._fields)} FROM spend ORDER BY day")]


def spent(record: Record) -> float:
    """Of its budget: by itself, and by the sessions that it spawned."""
    own = store.db().execute("SELECT total(usd) FROM spend WHERE session = ?", (record.id,)).fetchone()[0]
    return float(own) + lineage.drawn_from(record)


def left(record: Record) -> float | None:
    """What it can still spend, or None when no budget limits it."""
    rests = [(payer.guards.budget or 0) - spent(payer) for payer in lineage.payers(record)]
    return max(round(min(rests), 6), 0) if rests else None


def over_budget(record: Record) -> str:
    """Why the session may spend no more, or nothing."""
    payers = lineage.payers(record)
    if payers and (model := tally.unpriced_model(record)):
        return f"its budget cannot be kept without a price for {model}; set {prices.FORM}"
    for payer in payers:
        if (total := spent(payer)) >= (budget := payer.guards.budget or 0):
            whose = "" if payer.id == record.id else f"{payer.name}'s "
            remedy = f"tess budget {(record if payer.closed else payer).name} USD raises it"
            return f"over budget: {dollars(total)} of {whose}{dollars(budget)} spent; {remedy}"
    return ""


def needs_watching(record: Record) -> bool:
    """Whether it has a budget and transcripts, in which the service can count what no hook reports."""
    return bool(agents.get(record.agent).meter.marker and lineage.payers(record))


def watch(record: Record) -> None:
    if needs_watching(record):
        from ..system import service

        service.wake(JOB, record.id)


def check_budget(agent: Agent, usd: float, record: Record) -> None:
    """A model that is not known yet is checked at the agent's first prompt."""
    if "budget" not in agent.abilities:
        raise TessError(f"tess cannot enforce a budget on {agent.name}")
    if usd <= 0:
        raise TessError("a budget is a number of dollars above 0")
    prices.own()
    model = record.reported.seen_model or record.options.model
    if model and not agent.meter.priced and not agent.meter.is_alias(model) and not tally.rates(record, model):
        raise TessError(f"tess knows no price for {model}, which a budget needs; set {prices.FORM}")
