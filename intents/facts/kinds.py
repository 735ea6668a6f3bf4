"""Each kind of question about the work that the parser tells apart, and what answers it."""

from enum import Enum, auto
from typing import NamedTuple

from . import agents, changes, day, issues, labels, said, shipping
from .asked import Answerer


class Unnamed(Enum):
    """Whom a question is about when it names nobody."""

    LAST = auto()  # the session last spoken of, or else all
    ALL = auto()
    NOBODY = auto()  # it has an answer even when no session is open


class Kind(NamedTuple):
    answer: Answerer
    unnamed: Unnamed = Unnamed.LAST
    outlasts: bool = False
    """It can be answered of a session that was torn down."""
    of_git: bool = False
    """It can be answered only of a session whose checkouts are there."""


KINDS = {
    "agent": Kind(agents.agent, outlasts=True),
    "behind": Kind(changes.behind, of_git=True),
    "branch": Kind(changes.branch, of_git=True),
    "cause": Kind(changes.cause, Unnamed.ALL, of_git=True),
    "closed": Kind(day.closed, Unnamed.NOBODY, outlasts=True),
    "commits": Kind(changes.commits, of_git=True),
    "conflicts": Kind(changes.conflicts, Unnamed.ALL, of_git=True),
    "cost": Kind(agents.cost, outlasts=True),
    "deeds": Kind(day.deeds, Unnamed.NOBODY),
    "elapsed": Kind(agents.elapsed),
    "eta": Kind(agents.eta),
    "exists": Kind(changes.exists, of_git=True),
    "failures": Kind(shipping.failures),
    "files": Kind(changes.files, of_git=True),
    "guards": Kind(agents.guards),
    "install": Kind(agents.install),
    "issue": Kind(issues.issue, Unnamed.NOBODY, outlasts=True),
    "leftover": Kind(day.leftover, Unnamed.NOBODY),
    "limit": Kind(agents.limit, Unnamed.ALL),
    "meaning": Kind(labels.meaning, Unnamed.NOBODY),
    "mergeable": Kind(shipping.mergeable),
    "next": Kind(day.next_steps, Unnamed.NOBODY),
    "owner": Kind(agents.owner, Unnamed.ALL),
    "patch": Kind(changes.patch, of_git=True),
    "ran": Kind(agents.ran, outlasts=True),
    "ready": Kind(shipping.ready, Unnamed.ALL),
    "request": Kind(agents.request, Unnamed.ALL),
    "safety": Kind(agents.safety, Unnamed.ALL),
    "said": Kind(said.said, outlasts=True),
    "shipped": Kind(day.shipped, Unnamed.NOBODY, outlasts=True),
    "size": Kind(changes.size, of_git=True),
    "standup": Kind(day.standup, Unnamed.NOBODY),
    "started": Kind(day.started, Unnamed.NOBODY),
    "task": Kind(agents.task, outlasts=True),
    "teardown": Kind(shipping.teardown),
    "tests": Kind(shipping.tests, of_git=True),
    "told": Kind(agents.prompts, outlasts=True),
    "touched": Kind(changes.touched, Unnamed.ALL, of_git=True),
    "unknown": Kind(said.unknown, outlasts=True),
    "unsaved": Kind(changes.unsaved, of_git=True),
    "why": Kind(agents.why),
}
