"""A yes that is given now, for a step that runs later.

A verb that declares `defers` only runs once its inner step has the yes that it needs. Its handler then stores
`keep(inner)`. When the time comes, whoever takes that text from the store, once, runs
`dispatch.run(user, *redeem(text))`. Questions that come up midway are not covered.
"""

import json

from ...base.errors import TessError
from ...sessions.reserved import ALL
from ...sessions.store import records
from .. import table
from ..plan.yes import Given, Yes
from ..table.step import Step, placed, target
from . import rules


def keep(step: Step) -> str:
    """The step and its yes as text, tied to the sessions that its name means now."""
    step = placed(step)
    sessions = None if step.host or not target(step) else sorted(rules.sessions_of(step))
    return json.dumps({"verb": step.verb, "slots": step.slots, "host": step.host, "sessions": sessions})


def step_of(kept: str) -> Step:
    """The step, under the name that its session has now."""
    stored = json.loads(kept)
    step, sessions = Step(stored["verb"], stored["slots"], stored["host"]), stored["sessions"] or []
    verb = table.verbs().get(step.verb)
    if verb is None or step.slots.keys() - verb.slots.keys():
        raise TessError(f"this tess no longer has the command {step.verb} as it was ordered; order it again")
    record = records.by_id(sessions[0]) if len(sessions) == 1 and target(step) != ALL else None
    if record and not record.closed and record.id not in rules.sessions_of(step):
        return step._replace(slots={**step.slots, verb.session_slot: record.name})
    return step


def redeem(kept: str) -> tuple[Step, Yes]:
    step = step_of(kept)
    return step, Yes(step, Given.BY_REPLY, json.loads(kept)["sessions"])
