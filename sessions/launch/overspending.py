"""Stopping a session that is over its budget, where a hook's refusal does not."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from ...base.errors import TessError
from ...base.polling import ticks
from ..agents.base.hooks import Hook
from ..guards import budgets, tally
from ..panes import keys, observe
from ..row import Row
from ..state import State
from ..store import records
from ..store.records import Record
from ..system import processes
from . import stop

HOLD_SECONDS = 540  # an agent gives a hook 600, and then runs the tool
STAY_SECONDS, LOOK_SECONDS = 24 * 3600, 5


def halt(record: Record, hook: Hook) -> bool:
    """End the turn of an agent whose hooks cannot, from its hook before a tool. False if the tool may run after all.

    A sub-agent has no key to stop it, and would answer a refusal with another try. So it is held until the budget is
    raised, and if that takes too long the session is stopped.
    """
    with suppress(TessError):  # the call is refused even when tmux is stuck
        if not hook.delegated or observe.one(record).busy:
            keys.act(record, "interrupt")
    if not hook.delegated:
        return True
    for _ in ticks(HOLD_SECONDS, 0.5):
        if (now := records.fresh(record)).stopped or now.launch.mark != record.launch.mark:
            return True
        if not budgets.over_budget(now):
            return False
    stop.stop([record])
    return True


def due(rows: Sequence[Row]) -> list[str]:
    """The sessions at work under a budget. A prompt's hook wakes the job; this is for a budget that came later."""
    working = (records.by_id(row.id) for row in rows if row.state is State.WORKING)
    return [record.id for record in working if record and budgets.needs_watching(record)]


def watch(session: str) -> None:
    """The job: count what no hook reports, and stop a session whose agent or sub-agent goes on past the cap."""
    if not (record := records.by_id(session)):
        return
    started_with = processes.environment_of(record.launch.pid)
    os.environ.update({name: started_with[name] for name in ("PATH", "TESS_PRICES") if name in started_with})
    late, over, looked = Counter[str](), budgets.over_budget(record), 0.0
    for spent in ticks(STAY_SECONDS, 0.3):
        if (record := records.fresh(record)).stopped:
            return
        replies = tally.count(record, Hook(""))
        late = late + replies if over else Counter()
        if (over := budgets.over_budget(record)) and replies:
            records.update_reported(record, trouble=over)
        if max(late.values(), default=0) > 1:  # one may have been on its way
            stop.stop([record])
        elif spent - looked > LOOK_SECONDS:
            look, looked = observe.one(record), spent
            if look.state in (State.IDLE, State.DIED) and not look.delegating and record.reported.age > LOOK_SECONDS:
                return
