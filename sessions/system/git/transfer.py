"""Fetching and pushing. Nothing here ever forces a push."""

import re
from pathlib import Path

from ....base.errors import TessError
from ....base.text import listed, printable
from . import refs, registry
from .command import Outcome, attempt, git

# In any language git lists them just above this advice.
_UNPUSHED_SUBMODULES = re.compile(r"((?:^  \S.*\n)+)\n.*\n\n\s+git push --recurse-submodules=on-demand", re.MULTILINE)


class Rejected(TessError):
    """The remote branch has commits that the pushed one lacks."""


def fetch(checkout: Path, remote: str, branch: str) -> str:
    """The tip of a branch on a named remote, which its remote-tracking branch gets too."""
    ref = f"refs/remotes/{remote}/{branch}"
    with registry.held(checkout, "fetch"):  # two at once fail on the ref that both move
        outcome = _fetch(checkout, "--no-write-fetch-head", "--", remote, f"+refs/heads/{branch}:{ref}")
    if outcome.code:
        raise TessError(f"cannot fetch {branch} from {remote}: {outcome.reason}")
    return refs.commit_of(checkout, ref)


def peek(checkout: Path, remote: str, ref: str) -> str:
    """Fetch any ref from a remote or a URL, and return its commit. Empty when the remote has none."""
    with registry.held(checkout, "fetch"):
        outcome = _fetch(checkout, "--", remote, ref)
        if not outcome.code:
            return refs.commit_of(checkout, "FETCH_HEAD")
    if "couldn't find remote ref" in outcome.err:
        return ""
    raise TessError(f"cannot fetch {ref} from {remote}: {outcome.reason}")


def push(checkout: Path, remote: str, commit: str, branch: str) -> str:
    """Push one commit. Returns the link that the remote printed, if it did."""
    flags = ("--porcelain", "--no-follow-tags", "--recurse-submodules=check")
    outcome = attempt(checkout, "push", *flags, "--", remote, f"{commit}:refs/heads/{branch}")
    if outcome.code and (found := _UNPUSHED_SUBMODULES.search(outcome.err)):
        folders = listed([str(checkout / line.strip()) for line in found[1].splitlines()])
        why = "it needs a submodule's commit that no remote has"
        raise TessError(f"cannot push {branch} to {remote}: {why}; push that from {folders}, then run this again")
    if outcome.code:
        failure = Rejected if "[rejected]" in outcome.out else TessError
        raise failure(f"cannot push {branch} to {remote}: {outcome.reason}")
    links: list[str] = re.findall(r"^remote:.*?(https?://\S+)", printable(outcome.err), re.MULTILINE)
    return next((link for link in links if re.search(r"merge.request|pull|compare|/\+/", link)), "".join(links[-1:]))


def set_upstream(checkout: Path, branch: str, remote: str, theirs: str) -> None:
    """As `git push -u` would, so that `git pull` and `git push` work in the worktree."""
    with registry.held(checkout, "config"):
        git(checkout, "config", "--replace-all", f"branch.{branch}.remote", remote)
        git(checkout, "config", "--replace-all", f"branch.{branch}.merge", f"refs/heads/{theirs}")


def _fetch(checkout: Path, *words: str) -> Outcome:
    command = ("fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", *words)
    outcome = attempt(checkout, *command, env={"LANGUAGE": "en"})
    if outcome.code and "worktrees/" in outcome.err:  # it met one being made; the list is not held for a download
        with registry.held(checkout):
            outcome = attempt(checkout, *command, env={"LANGUAGE": "en"})
    return outcome
