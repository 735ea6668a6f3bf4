"""What came of each test run, remembered for the files that it ran on."""

import json
import time
from pathlib import Path
from typing import NamedTuple

from ...base.text import count, some
from .. import store

KEPT = 10  # for each worktree


class Outcome(NamedTuple):
    command: str
    problem: str
    """`exited 1`, or nothing when they passed."""
    passed: int | None = None
    failed: int | None = None
    failing: tuple[str, ...] = ()
    reason: str = ""
    """Why the first failed, in the runner's words."""

    @property
    def summary(self) -> str:
        """`2 failed, 40 passed: test_retry and test_login`. Where the runner names no test, why they failed."""
        from .output import short_name

        counts = ((self.failed or len(self.failing), "failed"), (self.passed, "passed"))
        amounts = [f"{number} {word}" for number, word in counts if number]
        if not self.problem:
            return f"{self.passed} passed" if self.passed else "passed"
        said = ", ".join(amounts) if self.failed or self.failing else "failed"
        if which := some(map(short_name, self.failing)) or self.reason:
            return f"{said}: {which}"
        return said if self.failed else f"{said} ({self.problem})"

    def spoken(self, whose: str, log: str) -> str:
        """`2 tests of login failed, and 40 passed. The first is test_retry: assert 1 == 3.`"""
        from .output import reason, short_name

        if not self.problem:
            return f"{whose} passed {count(self.passed, 'test') if self.passed else 'its tests'}."
        number = self.failed or len(self.failing)
        what = f"{count(number, 'test')} of {whose} failed" if number else f"The tests of {whose} failed"
        what += "" if number or self.problem.startswith("exited") else f": they {self.problem}"
        which = f"{'The first is' if number > 1 else 'It is'} {short_name(self.failing[0])}" if self.failing else ""
        why = ": ".join(filter(None, (which, reason(log))))
        return f"{what}{f', and {self.passed} passed' * bool(self.passed)}.{f' {why}.' * bool(why)}"


def remember(path: Path, state: str, outcome: Outcome, log: str, exact: bool = True) -> None:
    values = (str(path), state, time.time(), exact and not outcome.problem, json.dumps(outcome), log)
    older = "SELECT state FROM test_runs WHERE path = :path ORDER BY rowid DESC LIMIT -1 OFFSET :kept"
    with store.transaction() as db:
        db.execute("REPLACE INTO test_runs VALUES (?, ?, ?, ?, ?, ?)", values)
        db.execute(
            f"DELETE FROM test_runs WHERE path = :path AND state IN ({older})", {"path": str(path), "kept": KEPT}
        )


def carry_over(path: Path, state: str, later: str) -> None:
    """Show a result for a later state too, unless that has its own. It lets nothing ship."""
    copy = "SELECT path, ?, ran, 0, result, log FROM test_runs WHERE path = ? AND state = ?"
    store.db().execute(f"INSERT OR IGNORE INTO test_runs {copy}", (later, str(path), state))


def has_passed(path: Path, state: str, command: str) -> bool:
    query = "SELECT result FROM test_runs WHERE path = ? AND state = ? AND proves"
    row = store.db().execute(query, (str(path), state)).fetchone()
    return bool(row) and _outcome(row[0]).command == command


def find(path: Path, state: str) -> tuple[Outcome, str] | None:
    """With the failing part of its output."""
    query = "SELECT result, log FROM test_runs WHERE path = ? AND state = ?"
    row = store.db().execute(query, (str(path), state)).fetchone()
    return (_outcome(row[0]), row[1]) if row else None


def latest(path: Path) -> tuple[Outcome, float] | None:
    """With when it ran, on whichever files."""
    query = "SELECT result, ran FROM test_runs WHERE path = ? ORDER BY rowid DESC"
    row = store.db().execute(query, (str(path),)).fetchone()
    return (_outcome(row[0]), row[1]) if row else None


def current() -> dict[str, Outcome]:
    """By worktree, for those whose files were tested as they last stood."""
    rows = store.db().execute("SELECT path, result FROM test_runs JOIN outlooks USING (path, state)")
    return {path: _outcome(result) for path, result in rows}


def _outcome(stored: str) -> Outcome:
    outcome = Outcome(*json.loads(stored))
    return outcome._replace(failing=tuple(outcome.failing))
