"""What sessions cost, and their budgets."""

import time
from typing import NamedTuple

from ...base import settings
from ...base.errors import TessError
from ...base.polling import ticks
from .. import agents, store
from ..agents.base.agent import Agent
from ..agents.base.hooks import Hook
from ..store.records import Record

REPORT_SECONDS = 0.8  # Claude Code reports a reply's cost about 0.3 s after it
PRICE_FORM = 'TESS_PRICES="MODEL=INPUT/CACHED/OUTPUT", in dollars a million tokens'
_METER = "session = ? AND conversation = ?"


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
    return float(store.db().execute("SELECT total(usd) FROM spend WHERE session = ?", (record.id,)).fetchone()[0])


def over_budget(record: Record) -> str:
    """Why the session may spend no more, or nothing."""
    if record.guards.budget is None:
        return ""
    if (
        not agents.get(record.agent).meter.priced
        and record.reported.seen_model
        and price(record.reported.seen_model) is None
    ):
        return f"its budget cannot be kept without a price for {record.reported.seen_model}; set {PRICE_FORM}"
    if (total := spent(record)) < record.guards.budget:
        return ""
    return f"over budget: ${total:.2f} of ${record.guards.budget:.2f} spent; tess budget {record.name} USD raises it"


def check_budget(agent: Agent, usd: float, model: str) -> None:
    if "budget" not in agent.abilities:
        raise TessError(f"tess cannot enforce a budget on {agent.name}")
    if usd <= 0:
        raise TessError("a budget is a number of dollars above 0")
    if not agent.meter.priced and not (price(model) if model else prices()):
        raise TessError(
            f"{agent.name} reports tokens, not dollars, so a budget needs its model's price; set {PRICE_FORM}"
        )


def prices() -> dict[str, tuple[float, float, float]]:
    """For agents that report tokens and not dollars. The user gives them, as tess cannot know them."""
    found = {}
    for entry in settings.get("PRICES").replace(",", " ").split():
        model, _, figures = entry.partition("=")
        try:
            fresh, cached, output = map(float, figures.replace("$", "").split("/"))
        except ValueError:
            raise TessError(f'TESS_PRICES holds "{entry}"; write {PRICE_FORM}') from None
        found[model.lower()] = (fresh, cached, output)
    return found


def price(model: str) -> tuple[float, float, float] | None:
    return prices().get(model.lower())


def count(record: Record, hook: Hook) -> None:
    """Charge what was spent since the last hook. Call it inside a transaction.

    Until a launch's first prompt in a conversation, a total only sets the meter: it may start from nothing or from
    what an earlier run had reached.
    """
    db, key = store.db(), (record.id, hook.conversation or record.reported.conversation)
    db.execute("INSERT OR IGNORE INTO meters (session, conversation) VALUES (?, ?)", key)
    prompted, usd, position = db.execute(f"SELECT prompted, usd, position FROM meters WHERE {_METER}", key).fetchone()
    if hook.event == "cost":
        _charge(record, max(hook.usd - usd, 0) if prompted else 0, 0)
        usd = max(usd, hook.usd) if prompted else hook.usd
        db.execute(f"UPDATE meters SET usd = ?, updated = ? WHERE {_METER}", (usd, time.time(), *key))
    elif key[1] == record.reported.conversation:
        replies, now = agents.get(record.agent).meter.usage(record, position)
        for reply in replies if prompted or position else ():
            rates = price(reply.model or record.reported.seen_model)
            dollars = sum(rate * tokens for rate, tokens in zip(rates, reply[1:], strict=True)) / 1e6 if rates else 0
            _charge(record, dollars, 0 if rates else sum(reply[1:]))
        db.execute(f"UPDATE meters SET position = ? WHERE {_METER}", (now, *key))
    if hook.event == "prompt":
        db.execute(f"UPDATE meters SET prompted = 1 WHERE {_METER}", key)


def restart_meters(record: Record) -> None:
    store.db().execute("UPDATE meters SET prompted = 0, usd = 0 WHERE session = ?", (record.id,))


def await_report(record: Record) -> None:
    """Give the agent a moment to report the reply that asked for this tool."""
    query = "SELECT 1 FROM meters WHERE session = ? AND updated > ?"
    any(
        store.db().execute(query, (record.id, record.reported.event_at)).fetchone() for _ in ticks(REPORT_SECONDS, 0.03)
    )


def _charge(record: Record, usd: float, unpriced: int) -> None:
    if usd or unpriced:
        store.db().execute(
            "INSERT INTO spend VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET name = excluded.name, "
            "usd = usd + excluded.usd, unpriced_tokens = unpriced_tokens + excluded.unpriced_tokens",
            (record.id, time.strftime("%Y-%m-%d"), record.name, record.agent, usd, unpriced),
        )
