"""Merging in two halves: a commit that no checkout sees, and then a fast-forward that cannot conflict."""

from pathlib import Path

from .command import git


def commit(repo: Path, tree: str, parents: tuple[str, str], message: str) -> str:
    signed = git(repo, "config", "--type=bool", "--default=false", "commit.gpgSign") == "true"
    return git(repo, "commit-tree", *["-S"] * signed, "-p", parents[0], "-p", parents[1], tree, stdin=f"{message}\n")


def fast_forward(checkout: Path, to: str) -> None:
    """git refuses, and changes nothing, if this would overwrite any uncommitted or ignored file."""
    careful = ("--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
    git(checkout, "merge", "--quiet", *careful, to)
