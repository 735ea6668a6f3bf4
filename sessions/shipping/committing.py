"""Getting a worktree's work into commits that are fit to leave it."""

from collections.abc import Callable

from ...base.display import Span, done
from ...base.errors import TessError
from ...base.text import count, listed, shorten
from ...base.user import User
from ..system.git import layout, merging, refs, work
from ..system.git.command import attempt, fields, git, joined
from ..worktrees import diff, env_files
from ..worktrees.feature import Worktree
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
    if conflicted := work.status(tree.path).conflicted:
        raise TessError(f"{label} has unresolved conflicts in {named(conflicted)}; resolve them first")
    return branch


def offer(user: User, what: Target, tree: Worktree, write: Callable[[list[str]], str]) -> None:
    """Offer to commit what is left over. `write` gives the message for those paths."""
    status = work.status(tree.path)
    left, label = diff.leftovers(status), what.label(tree)
    if strangers := [path for path in left.withheld if path.endswith("/") or env_files.is_env_file(path)]:
        user.show(Span(f"not committing {named(strangers)}", "dim"))
    if not left.paths:
        return
    message = write(left.paths)
    if not user.confirm(f'Commit {named(left.paths)} in {label} as "{message}"?'):
        user.show(Span(f"leaving {count(len(left.paths), 'file')} uncommitted", "warn"))
        return
    if staged := [path for path in status.added if path in left.withheld]:
        git(tree.path, "update-index", "--force-remove", "-z", "--stdin", stdin=joined(staged))
    git(tree.path, "add", "--update")
    git(tree.path, "update-index", "--add", "--replace", "-z", "--stdin", stdin=joined(left.new))
    if attempt(tree.path, "diff-index", "--quiet", "--cached", "--ignore-submodules=none", "HEAD", "--").code:
        git(tree.path, "commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message)
        user.show(done(f"commit {label}", message))
    if inside := [path for path in work.status(tree.path).changed if (tree.path / path / ".git").exists()]:
        raise TessError(
            f"the submodule {named(inside)} of {label} has uncommitted work; commit and push it there first"
        )


def catch_up_with_squash(user: User, tree: Worktree, shipped: str, base: refs.Base) -> bool:
    """Whether the branch went on after `shipped` was squash-merged. If so, join it to that squash.

    git sees no kinship between the two, so a later change to the same lines would conflict with the branch's own work.
    """
    head = refs.commit_of(tree.path, "HEAD")
    if head == shipped or not refs.contains(tree.path, head, shipped) or refs.merged(tree.path, head, base.upstream):
        return False
    if not (squash := refs.squash_of(tree.path, shipped, base.upstream)):
        return False
    if refs.contains(tree.path, head, squash):
        return True
    message = f"Merge this branch's squash from {base.name}"
    bridge = merging.commit(tree.path, f"{squash}^{{tree}}", (shipped, squash), message)
    result, conflicts = refs.merge_tree(tree.path, head, bridge)
    if not conflicts:
        merging.fast_forward(tree.path, merging.commit(tree.path, result, (head, bridge), message))
        user.show(done(f"catch up {tree.branch}", f"with its earlier squash, {squash[:7]}"))
    return True


def refuse_env_files(what: Target, tree: Worktree, commit: str, *known: str) -> None:
    """A copied env file must be in none of the new commits, even if a later one deletes it."""
    commits = git(tree.path, "rev-list", commit, "--not", *known, "--")
    flags = ("--stdin", "-r", "-c", "-z", "--root", "--no-commit-id", "--name-only", "--no-renames", "--diff-filter=d")
    touched = fields(git(tree.path, "diff-tree", *flags, "--", *env_files.PATHSPECS, stdin=f"{commits}\n"))
    if touched and (leaked := sorted(env_files.copied(tree).intersection(touched))):
        step = "take it out of the branch's history (git rebase -i), then run this again"
        raise TessError(f"a commit of {what.label(tree)} holds the env file {named(leaked)}; {step}")


def named(paths: list[str]) -> str:
    shown = [shorten(path, 60) for path in paths[:MAX_NAMED]]
    return listed([*shown, f"{len(paths) - MAX_NAMED} more"] if len(paths) > MAX_NAMED else shown)
