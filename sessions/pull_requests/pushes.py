"""Which pull requests were shipped when, also from worktrees that are gone."""

import json
from typing import NamedTuple

from .. import store
from ..pull import Pull


class Pushed(NamedTuple):
    branch: str
    pull: Pull
    at: float


def between(since: float, until: float) -> list[Pushed]:
    """The last push of each pull request in that time, the earliest first."""
    query = "SELECT branch, summary, pushed_at FROM pulls WHERE pushed_at >= ? AND pushed_at < ? ORDER BY pushed_at"
    found = store.db().execute(query, (since, until))
    return [Pushed(branch, Pull.of(json.loads(summary)), at) for branch, summary, at in found]
