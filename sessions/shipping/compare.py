"""`compare`: the attempts of several agents at one task, side by side."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ...base.errors import TessError
from .. import agents
from ..fleet import snapshot
from ..guards import budgets
from ..store import records
from ..store.records import Record
from ..system.git import work
from ..testing import results
from ..worktrees import diff, outlook
from ..worktrees.feature import Worktree
from . import target


@dataclass(frozen=True)
class Attempt:
    name: str
    agent: str
    state: str
    files: dict[str, tuple[int, int]]
    """The lines that it added to each and removed."""
    tests: str
    """Empty unless they ran on its files as they are now."""
    passed: bool | None
    usd: float
    unpriced_tokens: int


def rivals(name: str | None) -> list[Record]:
    """The sessions that got one task, each in its own place. `name` is one of them, or how their names start."""
    by_task: dict[str, dict[str, Record]] = {}
    for record in records.open_sessions():
        if record.task and agents.get(record.agent).converses:
            by_task.setdefault(" ".join(record.task.split()), {}).setdefault(record.feature or record.dir, record)
    groups = [list(group.values()) for group in by_task.values() if len(group) > 1]
    if name:
        named = {record.id for record in records.answering_to(name)}
        groups = [g for g in groups if any(r.id in named or (not named and r.name.startswith(f"{name}-")) for r in g)]
    if groups:
        return max(groups, key=lambda group: group[-1].created)
    who = (
        f"no other session has the task of {records.matching(name)[0].name}"
        if name
        else "no two sessions have one task"
    )
    raise TessError(f'{who}; tess spawn --agent claude,codex -- "TASK" gives one to several')


def attempts(group: list[Record]) -> list[Attempt]:
    states, ledger = {row.id: row.state for row in snapshot.rows(snapshot.looks(group))}, budgets.ledger()
    places = [target.Target(record.name, (record,), target.place_of(record)).worktrees() for record in group]
    with ThreadPoolExecutor() as pool:
        jobs = {tree: pool.submit(_measure, tree, bool(results.latest(tree.path))) for each in places for tree in each}
    measured, found = {tree: job.result() for tree, job in jobs.items()}, []
    for record, trees in zip(group, places, strict=True):
        files = {
            f"{tree.repo}/{file.path}" if trees[1:] else file.path: (file.added, file.removed)
            for tree in trees
            for file in measured[tree][0]
        }
        runs = [run[0] for tree in trees if (run := results.find(tree.path, measured[tree][1]))]
        spent = [entry for entry in ledger if entry.session == record.id]
        tests, passed = "; ".join(run.summary for run in runs), not any(run.problem for run in runs) if runs else None
        usd, unpriced = sum(entry.usd for entry in spent), sum(entry.unpriced_tokens for entry in spent)
        found.append(Attempt(record.name, record.agent, states[record.id], files, tests, passed, usd, unpriced))
    return found


def _measure(tree: Worktree, tested: bool) -> tuple[list[work.FileChange], str]:
    """What it has changed, and its state if there may be a test result for that."""
    status = work.status(tree.path)
    return diff.of(tree, status=status).files, outlook.state(tree, status) if tested else ""
