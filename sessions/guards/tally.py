"""Counting what a session and its sub-agents spend, as they spend it.

Tokens are read from transcripts. An agent that reports dollars may do so late, so its transcripts are counted too while
it has a budget, and whichever count is ahead is charged.
"""

import json
import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from ...base.polling import ticks
from .. import agents, store
from ..agents.base import transcripts
from ..agents.base.hooks import Hook
from ..agents.base.meter import Meter, Usage
from ..store import lineage
from ..store.records import Record
from . import prices

LAG_SECONDS = 2  # by then, a reply is both in its transcript and in the agent's report
REPORT_SECONDS = 0.8  # Claude Code reports a reply's cost about 0.3 s after it
_METER = "session = ? AND conversation = ?"


def count(record: Record, hook: Hook) -> Counter[str]:
    """Charge what was spent since the last count, and return how many new replies each transcript had.

    Until a launch's first prompt in a conversation, a total only sets the meter: it may start from nothing or from
    what an earlier run had reached.
    """
    key, replies = (record.id, hook.conversation or record.reported.conversation), Counter[str]()
    with store.transaction() as db:
        db.execute("INSERT OR IGNORE INTO meters (session, conversation, since) VALUES (?, ?, ?)", (*key, time.time()))
        query = f"SELECT prompted, usd, since, lead, updated FROM meters WHERE {_METER}"
        prompted, usd, since, lead, updated = db.execute(query, key).fetchone()
        meter = agents.get(record.agent).meter
        if meter.priced and not lineage.payers(record):
            since, lead = time.time(), 0
        elif meter.marker and key[1] == record.reported.conversation:
            counted = _read(record, meter, hook, since, replies)
            _charge(record, counted + min(lead, 0))
            lead += counted
            if time.time() - updated > LAG_SECONDS:  # what only the report has, such as titles, is no credit
                lead = max(lead, 0)
        if hook.event == "cost":
            reported = max(hook.usd - usd, 0) if prompted else 0
            _charge(record, reported - max(lead, 0))
            usd, lead, updated = max(usd, hook.usd) if prompted else hook.usd, lead - reported, time.time()
        change = f"UPDATE meters SET prompted = ?, usd = ?, since = ?, lead = ?, updated = ? WHERE {_METER}"
        db.execute(change, (prompted or hook.event == "prompt", usd, since, lead, updated, *key))
    return replies


def catch_up(record: Record, call: str) -> None:
    """Before a tool runs, wait until the reply that asked for it can be counted, and count it."""
    meter = agents.get(record.agent).meter
    if meter.writes_late and call and rates(record, record.reported.seen_model):
        for _ in ticks(LAG_SECONDS, 0.02):
            if any(any(transcripts.lines_with(file, call)) for file in _freshest(meter, record)):
                break
        count(record, Hook(""))
    elif meter.priced:
        query, values = "SELECT 1 FROM meters WHERE session = ? AND updated > ?", (record.id, record.reported.event_at)
        any(store.db().execute(query, values).fetchone() for _ in ticks(REPORT_SECONDS, 0.03))


def restart(record: Record) -> None:
    store.db().execute("UPDATE meters SET prompted = 0, usd = 0, lead = 0 WHERE session = ?", (record.id,))


def rates(record: Record, model: str) -> list[prices.Rates]:
    return prices.own().get(model.lower()) or prices.of(agents.get(record.agent).meter.billed_as(record, model))


def unpriced_model(record: Record) -> str:
    """A model that it or a sub-agent uses, and whose cost cannot be known."""
    if agents.get(record.agent).meter.priced:
        return ""
    used = store.db().execute("SELECT unpriced FROM meters WHERE session = ?", (record.id,)).fetchall()
    models = (record.reported.seen_model, *(model for (model,) in used))
    return next((model for model in models if model and not rates(record, model)), "")


def _freshest(meter: Meter, record: Record) -> list[str]:
    recent = time.time() - 2 * LAG_SECONDS
    return [str(file) for file in meter.transcripts(record) if file.exists() and file.stat().st_mtime > recent]


def _read(record: Record, meter: Meter, hook: Hook, since: float, replies: Counter[str]) -> float:
    """The dollars in what the transcripts have gained."""
    db, usd = store.db(), 0.0
    positions = dict(map(tuple, db.execute("SELECT file, position FROM tallies WHERE session = ?", (record.id,))))
    named = [hook.transcript] if hook.transcript else []
    for file in dict.fromkeys([*map(str, meter.transcripts(record)), *named, *positions]):
        position = before = positions.get(file, -1)
        for position, line in _new_lines(file, max(before, 0)):  # noqa: B007
            if meter.marker in line and (usage := _usage(meter, line)) and usage.at >= since:
                new, more = _priced(record, meter, usage)
                replies[file] += new
                usd += more
        if position != before or file not in positions:
            db.execute("REPLACE INTO tallies VALUES (?, ?, ?)", (record.id, file, position))
    return usd


def _new_lines(file: str, position: int) -> Iterator[tuple[int, bytes]]:
    """Each whole line, with the position after it. A file that has shrunk was written anew."""
    with suppress(FileNotFoundError):
        if (size := os.path.getsize(file)) == position:
            return
        with open(file, "rb") as lines:
            position = lines.seek(position if position < size else 0)
            for line in lines:
                if line.endswith(b"\n"):
                    yield (position := position + len(line)), line


def _usage(meter: Meter, line: bytes) -> Usage | None:
    with suppress(ValueError):  # a full disk cuts lines short
        return meter.usage(json.loads(line))
    return None


def _priced(record: Record, meter: Meter, usage: Usage) -> tuple[bool, float]:
    """Whether the reply is new, and the dollars of it that were not counted before."""
    db, key, model = store.db(), (record.id, usage.reply), usage.model or record.reported.seen_model
    earlier = db.execute("SELECT usd FROM replies_counted WHERE session = ? AND reply = ?", key).fetchone()
    before, tiers = earlier[0] if earlier else 0, rates(record, model)
    usd = max(prices.cost(tiers, usage) if tiers else 0, before)
    db.execute("REPLACE INTO replies_counted VALUES (?, ?, ?)", (*key, usd))
    if not (tiers or earlier or meter.priced):
        _charge(record, 0, sum(usage.tokens))
        db.execute(f"UPDATE meters SET unpriced = ? WHERE {_METER}", (model, record.id, record.reported.conversation))
    return not earlier, usd - before


def _charge(record: Record, usd: float, unpriced: int = 0) -> None:
    if usd > 0 or unpriced:
        lineage.draw(record, usd)
        store.db().execute(
            "INSERT INTO spend VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET name = excluded.name, "
            "usd = usd + excluded.usd, unpriced_tokens = unpriced_tokens + excluded.unpriced_tokens",
            (record.id, time.strftime("%Y-%m-%d"), record.name, record.agent, usd, unpriced),
        )
