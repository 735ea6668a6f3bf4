"""A short fetch before a new branch starts. It never asks for anything, and never fails the start."""

import time
from pathlib import Path

from ....base import settings
from ....base.errors import TessError
from ...system.git import refs, registry
from ...system.git.command import attempt

ANSWER_SECONDS = 1
TRANSFER_FACTOR = 10
_STOPPING = 0.15  # of the time to answer, left for ending git


def freshen(repo: Path, wanted_base: str, branch: str) -> str:
    """Fetch the base, and a branch of this name if the remote has one. Returns a warning when the base may be stale.

    Offline is told from slow by asking first what the remote has, which is all that it takes when nothing has moved.
    """
    seconds = settings.number("FETCH_SECS", ANSWER_SECONDS)
    branches = refs.branches(repo)
    base = branches.base(wanted_base)
    if not seconds or not base.remote or not base.upstream:
        return ""
    names = (base.remote_name, branch)
    stale = f"so this starts from {base.name} as it was last fetched"
    try:
        asked = (f"refs/heads/{name}" for name in names)
        listed = attempt(repo, "ls-remote", "--", base.remote, *asked, within=seconds * (1 - _STOPPING))
    except TessError:
        return f"{base.remote} did not answer in {seconds:g} s (TESS_FETCH_SECS), {stale}"
    if listed.code:
        return f"cannot reach {base.remote}, {stale}"
    tips = {ref.removeprefix("refs/heads/"): tip for tip, ref in map(str.split, listed.out.splitlines())}
    known = branches.remotes.get(base.remote, {})
    moved = {name: tips[name] for name in names if tips.get(name) not in (None, known.get(name))}
    if moved and not _fetch(repo, base.remote, moved, seconds * TRANSFER_FACTOR):
        return f"the fetch from {base.remote} did not finish, {stale}"
    return ""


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
