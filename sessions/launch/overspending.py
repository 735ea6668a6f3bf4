"""Stopping a session that is over its budget, where a hook's refusal does not."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from ...base.errors import TessError
from ...base.polling import ticks
from .. import agents
from ..agents.base.hooks import Hook
from ..guards import budgets, tally
from ..panes import keys
from ..row import Row
from ..state import State
from ..store import lineage, records
from ..store.records import Record
from ..system import processes
from . import stop

JOB = "budgets"
HOLD_SECONDS = 540  # an agent gives a hook 600, and then runs the tool
STAY_SECONDS = 30


def interrupt(record: Record) -> None:
    with suppress(TessError):  # the call is refused even when tmux is stuck
        keys.act(record, "interrupt")


def hold(record: Record) -> str:
    """Keep a sub-agent at its tool call until the budget is raised: it would only answer a refusal with another try.

    Returns why the session may still spend no more, once it has been stopped for that.
    """
    for _ in ticks(HOLD_SECONDS, 0.5):
        now = records.fresh(record)
        if not (over := budgets.over_budget(now)) or now.stopped or now.launch.mark != record.launch.mark:
            return over
    stop.stop([record])
    return over


def due(rows: Sequence[Row]) -> list[str]:
    """The sessions at work under a budget."""
    working = (records.by_id(row.id) for row in rows if row.state is State.WORKING)
    return [record.id for record in working if record and lineage.payers(record) and _is_counted(record)]


def watch(session: str) -> None:
    """The job: count what no hook reports, and stop a session whose agent or sub-agent goes on past the cap."""
    if not (record := records.by_id(session)):
        return
    started_with = processes.environment_of(record.launch.pid)
    os.environ.update({name: started_with[name] for name in ("PATH", "TESS_PRICES") if name in started_with})
    late, over = Counter[str](), budgets.over_budget(record)
    for _ in ticks(STAY_SECONDS, 0.3):
        if (record := records.fresh(record)).stopped:
            return
        replies = tally.count(record, Hook(""))
        late = late + replies if over else Counter()
        if (over := budgets.over_budget(record)) and replies:
            records.update_reported(record, trouble=over)
        if max(late.values(), default=0) > 1:  # one may have been on its way
            stop.stop([record])


def _is_counted(record: Record) -> bool:
    return bool(agents.get(record.agent).meter.marker)
