"""Installing a worktree's dependencies as a job of the service, so that no spawn waits for it."""

import os
import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ....base.display import Line, Span, unstyled
from ....base.errors import TessError, explain
from ....base.polling import ticks
from ....base.text import listed
from ....base.user import User
from ... import agents
from ...reserved import SESSION_VARIABLE
from ...store import queue, records
from ...system import folders, service
from ...system.git import layout, refs
from ...system.scripts import Watcher
from .. import env_files
from .. import feature as features
from ..feature import Feature, Worktree
from . import dependencies, install_state, lock_files, seals
from .lock_files import Step

JOB = "install"


class _Log:
    """Takes a user's place where nobody watches."""

    def __init__(self, tree: Worktree) -> None:
        self.file = install_state.log(tree.path)

    def show(self, *lines: Line) -> None:
        self.stream("".join(f"{unstyled(line)}\n" for line in lines))

    def stream(self, text: str) -> None:
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW
        with suppress(OSError), open(os.open(self.file, flags, 0o600), "wb") as log:
            log.write(text.encode(errors="replace"))


def offer(user: User, tree: Worktree, start: str = ".") -> None:
    """Start installing what a new worktree lacks, if the user allows it. No answer, or a failure, stops nothing."""
    if not (steps := _lacking(tree, start)):
        return
    commands, later = listed(map(str, steps)), f"tess deps {tree.path.parent.name}"
    if not any(map(dependencies.can_run, steps)):
        user.show(Span(f"not running {commands}: {lock_files.program(steps[0])} is not on the PATH", "dim"))
    elif _inside_an_agent():
        user.show(Span(f"dependencies are not installed; run {commands} in {tree.path}", "dim"))
    elif _is_a_strangers(tree):
        user.show(
            Span(f"this branch comes from another repository; once you trust it, {later} runs {commands}", "warn")
        )
    elif not dependencies.ask_softly(user, tree, steps):
        flag = "" if user.interactive else " --trust"
        user.show(Span(f"dependencies are not installed; {later}{flag} runs {commands}", "dim"))
    else:
        install_state.log(tree.path).unlink(missing_ok=True)
        _Log(tree).show("tess: installing")
        install_state.note(tree.path, "waiting", commands, start)
        if service.wake(JOB, str(tree.path)):
            user.show(Span(f"running {commands} in the background", "dim"))
        else:
            install_state.note(tree.path, "failed", "the service did not start", start)
            user.show(Span(f"dependencies are not installed, since the service did not start; run {later}", "warn"))


def run_queued(path: str) -> None:
    """The job."""
    feature = features.holding(Path(path))
    for tree in (tree for tree in feature.worktrees if tree.path == Path(path)) if feature else ():
        with _turn(tree):
            if not (waiting := install_state.of(tree.path)) or not dependencies.is_allowed(tree):
                return
            problem = _install(_Log(tree), tree, _lacking(tree, waiting.start), waiting.start)
        if problem and feature:
            _tell_agents(feature, tree, problem)


def run_now(user: User, tree: Worktree) -> list[Step]:
    """Install where the user can watch. An install that is under way is waited for, and not run again."""
    was = install_state.of(tree.path)
    steps = _steps(tree, start := was.start if was else ".")
    if not steps or (wait(user, tree) and not install_state.of(tree.path)):
        return steps
    if not dependencies.ask(user, tree, steps, again=True):
        raise TessError(f"{tree.source} is not trusted, so nothing was run")
    with _turn(tree):
        if problem := _install(user, tree, steps, start):
            raise TessError(f"{problem}; mend that, and run tess deps {tree.path.parent.name} again")
    return steps


def wait(user: User, tree: Worktree) -> bool:
    """For whatever needs the dependencies, such as tests and git's hooks. Returns whether there was an install."""
    if not (install := install_state.of(tree.path)) or install.stage == "failed":
        return False
    user.show(Span(f"waiting for {install.detail} in {tree.path}", "dim"))
    for _ in ticks(float("inf"), 0.2):  # the install has a time-out of its own
        if not (install := install_state.of(tree.path)) or install.stage == "failed":
            break
    return True


def cancel(tree: Worktree) -> None:
    """End the install of a worktree that is being removed. It starts again if the worktree comes back."""
    if install := install_state.of(tree.path):
        install_state.forget(tree.path)
        if install.stage == "running":
            with suppress(OSError):
                os.kill(install.pid, signal.SIGTERM)
        with install_state.turn(tree.path):
            install_state.forget(tree.path)
            if install.stage != "failed" and (checkout := layout.at(tree.path)):
                seals.owe(checkout.git_dir, install.start)
    install_state.log(tree.path).unlink(missing_ok=True)


def resume(user: User, tree: Worktree) -> None:
    """Install what was taken out of a worktree while it was kept."""
    if (checkout := layout.at(tree.path)) and (start := seals.take_owed(checkout.git_dir)):
        offer(user, tree, start)


def briefing(feature: Feature) -> str:
    """What an agent that starts now has to know. It reads this again later, so the log has the last word."""
    if feature.name and _inside_an_agent():
        lacking = [(tree, listed(map(str, steps))) for tree in feature.worktrees if (steps := _lacking(tree))]
        return "\n".join(
            f"{tree.path} was made without its dependencies; {how} installs them." for tree, how in lacking
        )
    return "\n".join(
        f"tess installs the dependencies of {tree.path} in the background ({install.summary()}). "
        f"Before you first build or test there, read the end of {install_state.log(tree.path)}: it says "
        '"tess: installed" or "tess: failed" once that is over. Start no second install while it runs.'
        for tree in feature.worktrees
        if (install := install_state.of(tree.path))
    )


def _steps(tree: Worktree, start: str) -> list[Step]:
    return lock_files.steps(tree.path, env_files.main_checkout(tree), start)


def _lacking(tree: Worktree, start: str = ".") -> list[Step]:
    return [step for step in _steps(tree, start) if not step.is_done_in(tree.path)]


@contextmanager
def _turn(tree: Worktree) -> Iterator[None]:
    """`cancel` sends SIGTERM, which must reach the installer too."""
    with install_state.turn(tree.path):
        before = None
        with suppress(ValueError):  # only the main thread gets signals
            before = signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        try:
            yield
        finally:
            if before is not None:
                signal.signal(signal.SIGTERM, before)


def _install(watcher: Watcher, tree: Worktree, steps: list[Step], start: str) -> str:
    """One step's failure stops no other. Returns what went wrong."""
    problems = []
    for step in steps:
        install_state.note(tree.path, "running", str(step), start)
        try:
            problems.append(_run_step(watcher, tree, step))
        except (TessError, OSError) as error:
            problems.append(str(explain(error)))
    if problem := "; ".join(filter(None, problems)):
        install_state.note(tree.path, "failed", problem, start)
    else:
        install_state.forget(tree.path)
    _Log(tree).show(f"tess: failed: {problem}" if problem else "tess: installed")
    return problem


def _run_step(watcher: Watcher, tree: Worktree, step: Step) -> str:
    """Only a folder that this very install made is sealed, or deleted when it is cut short."""
    fresh = bool(step.packages) and not os.path.lexists(tree.path / step.folder / step.packages)
    try:
        problem = dependencies.run(watcher, tree, step)
    except SystemExit:
        if fresh:
            folders.delete(tree.path / step.folder / step.packages)
        raise
    if fresh and not problem and (checkout := layout.at(tree.path)):
        seals.make(checkout.git_dir, tree.path, step)
    return problem


def _is_a_strangers(tree: Worktree) -> bool:
    """Trust in a repository does not extend to a pull request from somebody's fork of it."""
    branches = refs.branches(tree.source)
    remote, theirs = branches.tracked_by(tree.branch)
    return theirs.startswith("refs/") or remote not in ("", branches.remote, branches.push_remote(""))


def _inside_an_agent() -> bool:
    """The service would run the project's scripts outside that agent's guards, and so refuses it."""
    record = records.by_id(os.environ.get(SESSION_VARIABLE, ""))
    return bool((record and agents.get(record.agent).converses) or agents.sign_of_one(os.environ))


def _tell_agents(feature: Feature, tree: Worktree, problem: str) -> None:
    from ...panes import delivery

    log = shlex.quote(str(install_state.log(tree.path)))
    for record in features.occupants(feature):
        if record.task and agents.get(record.agent).converses and problem not in record.options.preamble:
            queue.add(
                record, f"tess could not install the dependencies of {tree.path}: {problem}. Its output is in {log}"
            )
            delivery.send_later(record)
