"""Exact answers about the sessions' work: files, tests, conflicts, pull requests, and what ended when."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

from ...base.errors import TessError
from ...base.text import listed
from ...base.words import split_runs
from ...models.common_words import telling, word_set
from ...sessions.history.search import filters
from ...sessions.pull_requests import pushes, standing
from ...sessions.row import Row
from ...sessions.shipping import target
from ...sessions.state import State
from ...sessions.store import records
from ...sessions.testing import results
from ...sessions.worktrees import diff, outlook
from ...sessions.worktrees.feature import Worktree
from ..table.result import Result

MOST_FILES = 5
LOG_LINES = 20
PATH = re.compile(r"(?<![\w./-])[\w./-]*\w[./][\w./-]*\w")

_ASKING = word_set("""
    agent agents anybody anyone anything already currently far last many moment right session sessions someone somebody
    today whose yet show list tell check look ones give print
""")
_TOUCH = word_set("""
    added change changed changing deleted edit edited editing messed messing modified modify touch touched touching
""")
_TESTS = word_set("test tests suite specs")
_VERDICT = word_set("break broke broken fail failed failing green pass passed passes passing red result results run")
_CONFLICT = word_set("clash clashes collide collides collisions conflict conflicts overlap overlaps toes stepping")
_ENDED = word_set("clean cleaned close closed remove removed tear tore torn down")
_SHIPPED = word_set("land landed merge merged ship shipped went")
_READY = word_set("ready review reviewing ship merge waiting shipped")
_LINK = word_set("link url address pr pull request number")
WORDS = _TESTS | _VERDICT | _CONFLICT | _READY | _LINK


@dataclass(frozen=True)
class Answer:
    lines: list[str]
    more: Sequence[str] = ()
    """For the screen only."""
    spoken: str = ""
    """Where it is not the lines."""

    def result(self) -> Result[Any]:
        spoken = self.spoken or " ".join(self.lines)
        in_full = "\n".join([spoken, *self.more]) if self.more else ""
        return Result(self.lines, [*self.lines, *self.more], spoken, in_full=in_full)


def of(rest: str, rows: Sequence[Row], named: Sequence[str]) -> Result[Any] | None:
    """`rest` is the question without the `named` sessions. None when it asks for something else."""
    here = [row for row in rows if not row.host and not row.is_request]
    meant = [row for row in here if row.name in named or not named]
    if named and not meant:
        return None
    period = filters.parse(rest, (), (), (), date.today())
    said, asked = set(split_runs(rest)), set(telling(period.words)) - _ASKING
    touching = bool(asked & _TOUCH)
    answer = None
    if asked & _TESTS and asked & _VERDICT and asked <= _TESTS | _VERDICT:
        answer = tests_of(meant, "why" in said)
    elif (asked & _CONFLICT and asked <= _CONFLICT | {"merge", "main", "base"}) or (touching and "same" in said):
        answer = conflicts(meant, here)
    elif touching and "ever" not in said:
        answer = _touched(rest, asked - _TOUCH - {"file", "files", "dot"}, meant)
    elif asked & {"ready", "review"} and asked <= _READY:
        answer = _ready(meant, named)
    elif asked & {"link", "url"} and asked <= _LINK:
        answer = _links(meant)
    elif asked and asked <= _ENDED | _SHIPPED and not named:
        answer = _ended(asked, period.since, period.until)
    return answer.result() if answer else None


def trees(row: Row) -> list[Worktree]:
    try:
        return list(target.named(row.name).worktrees())
    except TessError:
        return []


def files_of(row: Row) -> list[tuple[Path, str]]:
    return [(tree.source, file.path) for tree in trees(row) for file in diff.of(tree).files]


def standing_of(row: Row) -> standing.Standing:
    for tree in trees(row):
        outlook.refresh(tree)
    return standing.Standings().of(records.get(row.name))


def some(paths: Sequence[str]) -> str:
    return listed([*paths[:MOST_FILES], *[f"{len(paths) - MOST_FILES} more"] * (len(paths) > MOST_FILES)])


def _touched(question: str, subject: set[str], rows: Sequence[Row]) -> Answer | None:
    """A subject that is not plainly a file, and that no changed file has in its path, is left to the history."""
    written = PATH.search(question)
    subject = set(split_runs(written[0])) if written else {"lock" if w == "lockfile" else w for w in subject}
    found = {row.name: [path for _, path in files_of(row) if subject <= {*split_runs(path)}] for row in rows if subject}
    lines = [f"{name} changed {some(paths)}." for name, paths in found.items() if paths]
    if written and not lines:
        lines = [f"{written[0]} has not been changed by {listed(found, 'or') or 'any open session'}."]
    return Answer(lines) if lines else None


def tests_of(rows: Sequence[Row], why: bool) -> Answer:
    lines, logs, said = [], [], []
    for row in rows:
        runs = [run for tree in trees(row) if (run := results.find(tree.path, outlook.state(tree)))]
        lines += [f"{row.name}'s tests: {outcome.summary}." for outcome, _ in runs]
        lines += [] if runs else [f"{row.name} is untested as it stands; tess test {row.name} runs its tests."]
        said += [outcome.spoken(row.name, log) for outcome, log in runs] or [f"{row.name} is untested as it stands."]
        logs += [f"  {line}" for _, log in runs if why or len(rows) == 1 for line in log.splitlines()[-LOG_LINES:]]
    return Answer(lines or ["There are no sessions."], logs, " ".join(said))


def conflicts(rows: Sequence[Row], fleet: Sequence[Row]) -> Answer:
    lines = [f"{row.name} conflicts {found}." for row in rows if (found := standing_of(row).conflict)]
    files = {row.name: set(files_of(row)) for row in fleet}
    pairs = {frozenset((a.name, b.name)) for a in rows for b in fleet if a.dir != b.dir}
    for first, second in sorted(map(sorted, pairs)):
        if shared := sorted(path for _, path in files[first] & files[second]):
            lines.append(f"{first} and {second} both change {some(shared)}, so they may conflict.")
    if not lines and len(rows) < len(fleet):
        return Answer([f"{row.name} has no conflict with its base, and shares no changed file." for row in rows])
    return Answer(lines or ["Nothing conflicts with its base, and no two sessions change the same file."])


def _ready(rows: Sequence[Row], named: Sequence[str]) -> Answer:
    lines = []
    for row in (row for row in rows if row.state is State.IDLE and not row.needs):
        stands, files = standing_of(row), files_of(row)
        if files and not stands.need and not stands.merged:
            tests = f"tests {stands.tests}" if stands.tests else "not tested"
            lines.append(f"{row.name} is ready: {some([path for _, path in files])}; {tests}; {_pull(stands)}.")
    if named and not lines:
        return Answer([f"{row.name} is not ready for review: {_why_unready(row)}." for row in rows])
    return Answer(lines or ["Nothing is ready for review: no idle session has changes that need nothing more."])


def _why_unready(row: Row) -> str:
    if row.state is not State.IDLE:
        return "it has died" if row.state is State.DIED else f"it is {row.state}"
    stands = standing_of(row)
    if need := row.needs or stands.need:
        return f'it is marked "{need}"'
    return "it is merged already" if stands.merged else "it has changed nothing"


def _pull(stands: standing.Standing) -> str:
    return f"{stands.pr.words} {stands.pr.url}" if stands.pr else "no pull request"


def _links(rows: Sequence[Row]) -> Answer:
    return Answer([f"{row.name}: {_pull(standing_of(row))}." for row in rows] or ["There are no sessions."])


def _ended(asked: set[str], since: float, until: float) -> Answer:
    """Without a period, today is meant."""
    since = since or datetime.combine(date.today(), datetime.min.time()).timestamp()
    lines = []
    if asked & _SHIPPED:
        shipped = [f"{branch} ({pull.words})" for branch, pull in pushes.between(since, until)]
        lines.append(f"Shipped: {listed(shipped)}." if shipped else "No pull request was shipped in that time.")
    if asked & _ENDED:
        closed = [record.name for record in records.closed_sessions() if since <= record.closed < until]
        lines.append(f"Torn down: {listed(closed)}." if closed else "Nothing was torn down in that time.")
    return Answer(lines)
