"""The one place that calls a verb's handler."""

from typing import Any

from ...base.user import User
from ...sessions.reserved import COVEN
from ...sessions.system import coven
from .. import table
from ..plan.yes import Yes
from ..policy import rules
from ..table import Trait
from ..table.result import Result
from ..table.step import Step, target


def run(user: User, step: Step, yes: Yes | None = None, *, recover: bool = True) -> Result[Any]:
    """With `recover`, whatever a killed tess left half done is first finished or undone."""
    rules.require(step, yes)
    if recover:
        catch_up(user, step)
    if step.slots.get(COVEN) or ((target(step) or step.verb == "reopen") and coven.is_there()):
        from . import coven as in_coven

        if result := in_coven.run(user, step, yes):
            return result
    return table.verbs()[step.verb].handler(user, **step.slots)


def catch_up(user: User, step: Step) -> None:
    verb = table.verbs()[step.verb]
    if verb.has(Trait.RECOVERS_FIRST) and not verb.rehearses(step.slots):
        from ...sessions.store import journal
        from ...sessions.worktrees import old_folders
        from ...sessions.worktrees.kept_work import schedule

        if journal.pending():
            from ...sessions import recovery

            recovery.catch_up(user)
        schedule.wake_if_due()
        old_folders.close_once()
