"""A short fetch before a new branch starts. It never asks for anything, and never fails the start."""

import time
from pathlib import Path
from typing import NamedTuple

from ....base import settings
from ....base.errors import TessError
from ...system.git import refs, registry
from ...system.git.command import attempt

ANSWER_SECONDS = 1
TRANSFER_FACTOR = 10
_STOPPING = 0.15  # of the time to answer, left for ending git
_RECENT_SECONDS = 10


class _Answer(NamedTuple):
    at: float
    tips: dict[str, str]
    problem: str = ""


_unused: dict[tuple[Path, str], _Answer] = {}
"""What a remote said when a name was chosen. The start goes by the same answer, and so waits only once."""


def remote_branches(repo: Path, wanted_base: str) -> set[str]:
    """The branches that `freshen` could fetch, whether or not the clone knows them."""
    base = refs.branches(repo).base(wanted_base)
    if not (seconds := _seconds(base)):
        return set()
    answer = _unused[repo, base.remote] = _ask(repo, base.remote, seconds)
    return set(answer.tips)


def freshen(repo: Path, wanted_base: str, branch: str) -> str:
    """Fetch the base, and a branch of this name if the remote has one. Returns a warning when the base may be stale.

    Offline is told from slow by asking first what the remote has, which is all that it takes when nothing has moved.
    """
    branches = refs.branches(repo)
    base = branches.base(wanted_base)
    if not (seconds := _seconds(base)):
        return ""
    names = (base.remote_name, branch)
    stale = f"so this starts from {base.name} as it was last fetched"
    _, tips, problem = _ask(repo, base.remote, seconds)
    if problem:
        return f"{problem}, {stale}"
    known = branches.remotes.get(base.remote, {})
    moved = {name: tips[name] for name in names if tips.get(name) not in (None, known.get(name))}
    if moved and not _fetch(repo, base.remote, moved, seconds * TRANSFER_FACTOR):
        return f"the fetch from {base.remote} did not finish, {stale}"
    return ""


def _seconds(base: refs.Base) -> float:
    """How long its remote has to answer; 0 if it is not asked."""
    seconds = settings.number("FETCH_SECS", ANSWER_SECONDS)
    return seconds if base.remote and base.upstream else 0


def _ask(repo: Path, remote: str, seconds: float) -> _Answer:
    if (answer := _unused.pop((repo, remote), None)) and time.monotonic() - answer.at < _RECENT_SECONDS:
        return answer
    try:
        listed = attempt(repo, "ls-remote", "--heads", "--", remote, within=seconds * (1 - _STOPPING))
    except TessError:
        return _Answer(time.monotonic(), {}, f"{remote} did not answer in {seconds:g} s (TESS_FETCH_SECS)")
    if listed.code:
        return _Answer(time.monotonic(), {}, f"cannot reach {remote}")
    lines = (line.partition("\trefs/heads/") for line in listed.out.split("\n"))
    return _Answer(time.monotonic(), {name: tip for tip, _, name in lines if name})


def _fetch(repo: Path, remote: str, tips: dict[str, str], seconds: float) -> bool:
    """Spawns that run side by side take turns, and the later ones find it done."""
    deadline = time.monotonic() + seconds
    with registry.held(repo, "fetch"):
        wanted = [name for name, tip in tips.items() if refs.commit_of(repo, f"refs/remotes/{remote}/{name}") != tip]
        specs = [f"+refs/heads/{name}:refs/remotes/{remote}/{name}" for name in wanted]
        only = ("--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head")
        try:
            left = max(deadline - time.monotonic(), 0.01)
            return not specs or attempt(repo, "fetch", *only, "--", remote, *specs, within=left).code == 0
        except TessError:
            return False
