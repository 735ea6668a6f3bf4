"""Which sessions were spawned by which agents, and what they drew from those agents' budgets."""

from .. import store
from . import records
from .records import Record


def add(session: str, parent: str) -> None:
    inherit = "INSERT INTO lineage (session, ancestor, draws) SELECT ?, ancestor, draws FROM lineage WHERE session = ?"
    store.db().execute(inherit, (session, parent))
    store.db().execute("INSERT INTO lineage (session, ancestor) VALUES (?, ?)", (session, parent))


def descendants(record: Record) -> list[Record]:
    """Those that it spawned, and that they spawned in turn."""
    return _found("SELECT session FROM lineage WHERE ancestor = ?", record)


def dependants(record: Record) -> list[Record]:
    """The descendants that draw on its budget."""
    return _found("SELECT session FROM lineage WHERE ancestor = ? AND draws", record)


def running_beside(record: Record) -> int:
    """How many spawned sessions run under the eldest of its line."""
    query = (
        "SELECT count(DISTINCT id) FROM sessions JOIN lineage ON session = id WHERE NOT closed AND NOT stopped "
        "AND (ancestor = ?1 OR ancestor IN (SELECT ancestor FROM lineage WHERE session = ?1))"
    )
    return int(store.db().execute(query, (record.id,)).fetchone()[0])


def payers(record: Record) -> list[Record]:
    """The sessions whose budgets limit this one, the eldest first. It is the last itself, if it has a budget."""
    above = _found("SELECT ancestor FROM lineage WHERE session = ? AND draws", record)
    return [payer for payer in (*above, record) if payer.guards.budget is not None]


def draw(record: Record, usd: float) -> None:
    store.db().execute("UPDATE lineage SET usd = usd + ? WHERE session = ? AND draws", (usd, record.id))


def drawn_from(record: Record) -> float:
    return float(store.db().execute("SELECT total(usd) FROM lineage WHERE ancestor = ?", (record.id,)).fetchone()[0])


def set_free(record: Record) -> None:
    """From now on, neither it nor its dependants draw on the agents above it."""
    store.db().execute(
        "UPDATE lineage SET draws = 0 WHERE ancestor IN (SELECT ancestor FROM lineage WHERE session = ?1) "
        "AND (session = ?1 OR session IN (SELECT session FROM lineage WHERE ancestor = ?1))",
        (record.id,),
    )


def _found(query: str, record: Record) -> list[Record]:
    found = (records.by_id(session) for (session,) in store.db().execute(query, (record.id,)).fetchall())
    return sorted(filter(None, found), key=lambda other: other.created)
