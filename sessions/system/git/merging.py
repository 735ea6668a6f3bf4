"""Merging in two halves: a commit that no checkout sees, and then a fast-forward that cannot conflict."""

import os
from collections.abc import Mapping
from pathlib import Path

from . import refs
from .command import attempt, fields, git

# The same input gives the same commit, so that asking again adds nothing to the repository.
_NOBODY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in {"NAME": "tess", "EMAIL": "tess@localhost", "DATE": "2000-01-01T00:00:00Z"}.items()
}


def commit(repo: Path, tree: str, parents: tuple[str, str], message: str) -> str:
    signed = git(repo, "config", "--type=bool", "--default=false", "commit.gpgSign") == "true"
    return git(repo, "commit-tree", *["-S"] * signed, "-p", parents[0], "-p", parents[1], tree, stdin=f"{message}\n")


def throwaway(repo: Path, tree: str, parent: str, env: Mapping[str, str] | None = None) -> str:
    """A commit that serves a forecast, and that no branch ever gets."""
    words = ("--no-gpg-sign", "-p", parent, "-m", "forecast", f"{tree}^{{tree}}")
    return git(repo, "commit-tree", *words, env={**_NOBODY, **(env or {})})


def since(repo: Path, start: str, ours: str, theirs: str) -> tuple[str, list[str]]:
    """As `refs.merge_tree`, but of what each side changed since `start`, whatever their history says."""
    return refs.merge_tree(repo, throwaway(repo, ours, start), throwaway(repo, theirs, start))


def fast_forward(checkout: Path, to: str) -> None:
    """git refuses, and changes nothing, if this would overwrite any uncommitted or ignored file."""
    careful = ("--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
    git(checkout, "merge", "--quiet", *careful, to)


def replay(checkout: Path, start: str, onto: str) -> bool:
    """Move the commits after `start` onto another. False, with nothing changed, unless all their work comes along."""
    head = refs.commit_of(checkout, "HEAD")
    expected, conflicts = since(checkout, start, head, onto)
    added = fields(git(checkout, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", head, onto))
    if conflicts or any(os.path.lexists(checkout / path) for path in added):  # it would overwrite an ignored one
        return False
    plain = ("--quiet", "--merge", "--no-autosquash", "--no-autostash", "--no-fork-point", "--no-update-refs")
    if attempt(checkout, "rebase", *plain, "--onto", onto, start).code:
        attempt(checkout, "rebase", "--abort")
        return False
    if refs.tree_of(checkout, "HEAD") != expected:  # a merge commit held a change of its own
        git(checkout, "reset", "--quiet", "--keep", head)
        return False
    return True
