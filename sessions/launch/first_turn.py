"""Seeing that a task gets past the hooks and to the model. Only an agent that may fail at that is waited for."""

import re

from ...base.errors import TessError
from ...base.polling import ticks
from .. import agents
from ..panes import observe
from ..panes.observe import Look
from ..state import State
from ..store import queue, records
from ..store.records import Record

HOOK_SECONDS, SIGN_IN_SECONDS, DRAWING_SECONDS = 15, 2, 0.4


def check(record: Record, prompt: str) -> None:
    """Raises if a hook of the user's refuses it. An agent that is signed out shows as blocked once this returns."""
    agent = agents.get(record.agent)
    if not (prompt and records.fresh(record).reported.turns):
        return
    if agent.hooks.has_rivals(record):
        typed = queue.latest(record)
        sign = typed.token if typed else max(re.findall("[A-Za-z0-9]+", prompt[:2000]), key=len, default="user")

        def is_settled(look: Look) -> bool:
            stopped = look.refusal or look.state in (State.BLOCKED, State.DIED)
            return bool(stopped) or agent.keyboard.has_read(look.record, sign, True)

        if (look := observe.until(record, HOOK_SECONDS, is_settled)) and look.refusal:
            raise TessError(f"a hook of yours refused {record.agent}'s task: {look.refusal}")
    if not agent.seems_signed_in():
        any(records.fresh(record).reported.event != "prompt" for _ in ticks(SIGN_IN_SECONDS))
        observe.until(record, DRAWING_SECONDS, lambda look: look.halt is not None)
