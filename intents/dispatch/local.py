"""The one place that calls a verb's handler."""

from typing import Any

from ...base.user import User
from .. import table
from ..table import Trait
from ..table.result import Result
from ..table.step import Step


def run(user: User, step: Step, *, recover: bool = True) -> Result[Any]:
    """With `recover`, whatever a killed tess left half done is first finished or undone."""
    verb = table.verbs()[step.verb]
    if recover and verb.has(Trait.RECOVERS_FIRST) and not verb.rehearses(step.slots):
        from ...sessions.store import journal

        if journal.pending():
            from ...sessions import recovery

            recovery.catch_up(user)
    return verb.handler(user, **step.slots)
