"""Spawning on a GitHub issue or pull request."""

from collections.abc import Callable
from dataclasses import replace

from ...base.errors import TessError, UsageError
from ...base.user import User
from .. import agents
from ..pull_requests import starting
from ..row import Row
from ..spec import Spec
from . import lineup, naming, spawn

Start = Callable[[], list[Row | TessError]]


def prepare(user: User, wanted: Spec, issue: int | None, pull: int | None) -> tuple[list[Spec], Start]:
    """The sessions, and what starts them. Until that is called, GitHub has only been read."""
    if pull is None:
        return _on_issue(user, wanted, issue or 0)
    if issue is not None:
        raise UsageError("--issue and --pr contradict each other; pass one of them")
    wanted, found = starting.from_pull(wanted, pull)
    [spec] = lineup.of(wanted)

    def start() -> list[Row | TessError]:
        with starting.on_pull(user, spec, found) as placed:
            return [spawn.one(user, placed)]

    return [spec], start


def _on_issue(user: User, wanted: Spec, number: int) -> tuple[list[Spec], Start]:
    if not all(agents.require(kind.strip().lower()).converses for kind in wanted.agent.split(",") if kind.strip()):
        raise UsageError("a terminal would run the issue as a command; name an agent")
    wanted, issue = starting.from_issue(user, wanted, number)
    name = wanted.name or naming.from_task(replace(wanted, task=issue.title), f"issue-{number}")
    specs = lineup.of(replace(wanted, name=name))

    def start() -> list[Row | TessError]:
        outcomes: list[Row | TessError] = spawn.several(user, specs) if specs[1:] else [spawn.one(user, specs[0])]
        for row in outcomes:
            if isinstance(row, Row):
                starting.link(row.id, issue)
        return outcomes

    return specs, start
