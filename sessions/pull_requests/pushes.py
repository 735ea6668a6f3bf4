"""Which pull requests were shipped when, also from worktrees that are gone."""

import json

from .. import store
from ..pull import Pull


def between(since: float, until: float) -> list[tuple[str, Pull]]:
    """The branch and pull request of each last push in that time, the earliest first."""
    query = "SELECT branch, summary FROM pulls WHERE pushed_at >= ? AND pushed_at < ? ORDER BY pushed_at"
    return [(branch, Pull.of(json.loads(summary))) for branch, summary in store.db().execute(query, (since, until))]
