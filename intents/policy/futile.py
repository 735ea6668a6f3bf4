"""Steps that a session's row already shows to be in vain. tess says so in place of asking for a yes."""

from collections.abc import Sequence

from ...base.text import count
from ...sessions.row import Row
from ...sessions.state import State
from ..table.step import Step, target

ON_CHECKS = ("checks-pass", "checks-fail")


def reason(step: Step, row: Row, earlier: Sequence[Step]) -> str:
    """Nothing if it may succeed. `earlier` are the plan's steps before it."""
    if any(target(each) == row.name and each.verb != "test" for each in earlier):
        return ""
    may_get_one = row.shipping or row.queued or row.state in (State.WORKING, State.BLOCKED)
    if step.verb == "when" and step.slots.get("event") in ON_CHECKS and not (row.pr or may_get_one):
        instead = f'"ship {row.name}" runs its tests, and opens one if they pass'
        return f"{row.name} has no pull request, so there are no checks to wait for; {instead}"
    of_reviews = step.verb == "forward" and step.slots.get("what") == "reviews" and not step.slots.get("everyone")
    if of_reviews and row.pr and row.pr.outside_comments and not row.pr.comments:
        new = f"{count(row.pr.outside_comments, 'new comment')} by people who cannot write there"
        return f"{row.name} has only {new}; tess forward {row.name} reviews --everyone shows and sends those"
    return ""
