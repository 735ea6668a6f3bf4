"""Running a project's tests, on a worktree as it stands or on exactly one commit."""

import os
import shutil
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from ...base import settings
from ...base.display import Line, Span, done
from ...base.errors import TessError
from ...base.text import some
from ...base.user import User
from ..system import scripts
from ..system.git import refs, work
from ..worktrees import diff, outlook, scratch
from ..worktrees.feature import Feature, Worktree
from ..worktrees.setup import build_output, installs
from . import output, results
from .results import Outcome

TIMEOUT_SECONDS = 3600


class Suite(NamedTuple):
    """One worktree's tests. `command` is empty when it has none."""

    label: str
    feature: Feature
    tree: Worktree
    command: str


class Failed(TessError):
    def __init__(self, suite: Suite, outcome: Outcome, log: str, lacking: Sequence[Path] = ()) -> None:
        which = f" ({outcome.summary})" if outcome.failing or outcome.failed else ""
        if lacking:
            which += (
                f". They ran in a scratch checkout, without the worktree's ignored {some([*map(str, lacking)])}"
                ". If they need that, put the build in TESS_TEST_CMD, or else commit, sync, build in the worktree and"
                " run tess test first"
            )
        super().__init__(f"the tests of {suite.label} failed: {outcome.command} {outcome.problem}{which}")
        self.label, self.tree, self.outcome, self.log = suite.label, suite.tree, outcome, log


def as_it_stands(user: User, suite: Suite) -> tuple[Outcome, str, bool]:
    """Also the failing part of the output, and whether the tracked files stayed as they were.

    Unless they did, nothing is remembered.
    """
    tree = suite.tree
    installs.wait(user, tree)
    status = work.status(tree.path)
    before, tracked = outlook.state(tree, status), _tracked(tree.path, status)
    with _stoppable(tree, before, tracked):
        outcome, log = _run(user, suite, tree.path)
    status = work.status(tree.path)
    if steady := _tracked(tree.path, status) == tracked:
        _remember(tree, before, outcome, log, status)
    return outcome, log, steady


def require(user: User, suite: Suite, commit: str) -> None:
    """Test a commit, unless its files have passed already. Raises Failed."""
    label, _, tree, command = suite
    state = refs.tree_of(tree.path, commit)
    if not command:
        user.show(Span(f"! no tests were run for {label}: no test command was found; set TESS_TEST_CMD", "warn"))
        return
    if results.has_passed(tree.path, state, command):
        user.show(done(f"tests of {label}", f"{commit[:7]} has already passed {command}"))
        return
    installs.wait(user, tree)
    status = work.status(tree.path) if refs.commit_of(tree.path, "HEAD") == commit else None
    if not (here := status is not None and outlook.state(tree, status) == state):
        user.show(Span(f"testing {commit[:7]} in a scratch checkout, since the worktree differs from it", "dim"))
    with nullcontext(tree.path) if here else scratch.checkout(user, tree, commit) as folder:
        tracked = _tracked(folder, status if here else None)
        with _stoppable(tree, state, tracked) if here else nullcontext():
            outcome, log = _run(user, suite, folder)
        status = work.status(folder)
        steady = _tracked(folder, status) == tracked
        lacking = build_output.lacking(tree, folder) if outcome.problem and not here else []
    if steady and here:
        _remember(tree, state, outcome, log, status)
    elif steady:
        results.remember(tree.path, state, outcome, log)
    if outcome.problem:
        raise Failed(suite, outcome, log, lacking)
    if not steady:
        raise TessError(f"{label} changed while its tests ran, so they prove nothing; run this again")
    user.show(done(f"tests of {label}", f"{command}: {outcome.summary}"))


def _remember(tree: Worktree, state: str, outcome: Outcome, log: str, status: work.Status) -> None:
    """Tests may leave new files behind. The result is shown for the worktree with those too, but lets nothing ship."""
    results.remember(tree.path, state, outcome, log)
    if (after := outlook.state(tree, status)) != state:
        results.remember(tree.path, after, outcome, log, exact=False)
    outlook.refresh(tree, status)


@contextmanager
def _stoppable(tree: Worktree, state: str, tracked: tuple[str, str]) -> Iterator[None]:
    """A run that is stopped cannot clear up after itself. The files that it leaves do not outdate an earlier result."""
    try:
        yield
    except KeyboardInterrupt:
        with suppress(TessError):
            if _tracked(tree.path) == tracked:
                results.carry_over(tree.path, state, outlook.state(tree))
            outlook.refresh(tree)
        raise


def _tracked(folder: Path, status: work.Status | None = None) -> tuple[str, str]:
    changed = diff.leftovers(folder, status).changed
    return refs.commit_of(folder, "HEAD"), work.patch(folder, "HEAD") if changed else ""


class _Tee:
    """Shows output as it comes, and keeps its end."""

    def __init__(self, user: User) -> None:
        self._user, self._size, self.parts = user, 0, deque[str]()

    def show(self, *lines: Line) -> None:
        self._user.show(*lines)

    def stream(self, text: str) -> None:
        self._user.stream(text)
        self.parts.append(text)
        self._size += len(text)
        while self._size - len(self.parts[0]) > output.MAX_READ:
            self._size -= len(self.parts.popleft())


def _run(user: User, suite: Suite, folder: Path) -> tuple[Outcome, str]:
    user.show(Span(f"$ {suite.command}", "dim"))
    seconds, tee = settings.number("TEST_TIMEOUT", TIMEOUT_SECONDS), _Tee(user)
    env = {"CI": "true", **_own_packages(folder), **suite.feature.environment(suite.tree)}
    code = scripts.run(tee, [shutil.which("bash") or "sh", "-c", suite.command], folder, env, seconds)
    problem = f"did not end in {seconds:g} s" if code is None else f"exited {code}" if code else ""
    lines = output.lines_of("".join(tee.parts))
    passed, failed = output.counts(lines) or (None, None)
    if not problem:
        return Outcome(suite.command, "", passed, failed), ""
    log = output.failing_part(lines)
    return Outcome(suite.command, problem, passed, failed, tuple(output.failing(lines)), output.reason(log)), log


def _own_packages(folder: Path) -> dict[str, str]:
    """An editable install in a borrowed virtual environment would have Python import another checkout's code."""
    source = folder / "src"
    if (source / "__init__.py").exists() or not any(source.glob("*/__init__.py")):
        return {}
    return {"PYTHONPATH": os.pathsep.join(filter(None, (str(source), os.environ.get("PYTHONPATH"))))}
