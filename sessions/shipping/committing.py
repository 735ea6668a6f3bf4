"""Getting a worktree's work into commits that are fit to leave it."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from ...base.display import Span, done
from ...base.errors import TessError
from ...base.files import read_text, write_text
from ...base.text import count, shorten, some
from ...base.user import OFFER, User
from ..system.git import layout, refs, work
from ..system.git.command import attempt, fields, git
from ..worktrees import diff, env_files, outlook
from ..worktrees.feature import Worktree
from ..worktrees.setup import installs
from .target import Target

MAX_NAMED = 5


def branch_of(what: Target, tree: Worktree, base: str) -> str:
    """The branch to ship or merge. The worktree must be at rest on it."""
    checkout, label = layout.at(tree.path), what.label(tree)
    if checkout and checkout.unfinished:
        raise TessError(f"{label} is in the middle of a {checkout.unfinished}; finish or abort it in {tree.path}")
    if not (branch := refs.current(tree.path)):
        raise TessError(f"{label} is on no branch; run git switch -c NAME in {tree.path}")
    if branch == base:
        raise TessError(f"{label} works on {base} itself; run git switch -c NAME in {tree.path}")
    if conflicted := work.conflicted(tree.path):
        raise TessError(f"{label} has unresolved conflicts in {named(conflicted)}; resolve them first")
    return branch


def offer(user: User, what: Target, tree: Worktree, write: Callable[[list[str]], str]) -> None:
    """Offer to commit what is left over. `write` gives the message for those paths."""
    installs.wait(user, tree)  # git's hooks may need what it installs
    status = work.status(tree.path)
    left, label = diff.leftovers(tree.path, status), what.label(tree)
    if strangers := [path for path in left.withheld if not diff.in_dependencies(path)]:
        user.show(Span(f"not committing {named(strangers)}", "dim"))
    if not left.paths:
        return
    message = write(left.paths)
    if not user.confirm(f'Commit {named(left.paths)} in {label} as "{shorten(message, 200)}"?'):
        message = _reworded(user, tree, message, "Commit with another message?")
    if not message:
        user.show(Span(f"leaving {count(len(left.paths), 'file')} uncommitted", "warn"))
        return
    outlook.stage(tree, status)
    if attempt(tree.path, "diff-index", "--quiet", "--cached", "--ignore-submodules=none", "HEAD", "--").code:
        _commit(user, tree, label, message)
    if inside := [path for path in work.status(tree.path).changed if (tree.path / path / ".git").exists()]:
        raise TessError(
            f"the submodule {named(inside)} of {label} has uncommitted work; commit and push it there first"
        )


def refuse_copies(user: User, what: Target, tree: Worktree, commit: str, base: str, pushed: str = "") -> None:
    """A copied file must be in none of the new commits, even if a later one deletes it.

    Of one that is no env file, the user may say otherwise, which `--yes` does not.
    """
    commits = git(tree.path, "rev-list", commit, "--not", base, "--")
    flags = ("--stdin", "-r", "-c", "-z", "--root", "--no-commit-id", "--name-only", "--no-renames", "--diff-filter=d")
    held = sorted(env_files.copied(tree, fields(git(tree.path, "diff-tree", *flags, stdin=f"{commits}\n"))))
    lead, step = f"a commit of {what.label(tree)} holds", "take it out of the branch's history (git rebase -i)"
    if leaked := list(filter(env_files.is_env_file, held)):
        raise TessError(f"{lead} the env file {named(leaked)}; {step}, then run this again")
    for tip in filter(None, (base, pushed)):
        held = [path for path in held if attempt(tree.path, "cat-file", "-e", f"{tip}:{path}").code]
    said = f"{lead} {named(held)}, which tess copied in and your checkout ignores"
    if held and not (user.interactive and user.confirm(f"{said}. Let that go along?", OFFER)):
        raise TessError(f"{said}; {step}, or run this at a terminal without --yes, and say yes to it")


def named(paths: list[str]) -> str:
    return some((shorten(path, 60) for path in paths), MAX_NAMED)


def _commit(user: User, tree: Worktree, label: str, message: str) -> None:
    while (outcome := attempt(tree.path, "commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message)).code:
        refusal = f"git would not commit in {label}: {outcome.reason}"
        if not (message := _reworded(user, tree, message, f"{refusal}. Try another message?")):
            raise TessError(f"{refusal}; if it is the message that a hook refuses, give another with --message")
    user.show(done(f"commit {label}", shorten(message.partition("\n")[0], 200)))


def _reworded(user: User, tree: Worktree, message: str, question: str) -> str:
    """The message as the user's editor leaves it; empty when they would rather not."""
    if not (user.interactive and user.confirm(question, OFFER)):
        return ""
    if edit := getattr(user, "edit", None):  # a way in that has no terminal, but a field
        return str(edit("Commit message", message)).strip()
    with tempfile.TemporaryDirectory() as folder:
        write_text(file := Path(folder, "COMMIT_EDITMSG"), f"{message}\n")
        editor = attempt(tree.path, "var", "GIT_EDITOR").out or "vi"
        return "" if user.hand_over(["sh", "-c", f'{editor} "$1"', "sh", str(file)]) else read_text(file).strip()
