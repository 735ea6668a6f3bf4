"""Bringing into a worktree's branch what happened elsewhere, and leaving out of it what is not its own."""

from typing import NamedTuple

from ...base.display import Span, done
from ...base.errors import TessError
from ...base.text import count, listed, shorten
from ...base.user import OFFER, User
from ..pull_requests import polling, starting, tracked
from ..system.git import merging, refs, transfer, work
from ..system.git.command import attempt, git
from ..system.git.refs import Base
from ..worktrees import outlook
from ..worktrees.feature import Worktree
from . import committing
from .route import Route


class Conflict(TessError):
    """Nothing was changed. Merging `revision` by hand meets it."""

    def __init__(self, label: str, tree: Worktree, other: str, revision: str, paths: list[str]) -> None:
        super().__init__(f"{label} conflicts with {other} in {committing.named(paths)}")
        self.tree, self.other, self.revision, self.paths = tree, other, revision, paths


class Landed(NamedTuple):
    """An earlier part of the branch that the base has, perhaps squashed, or changed by a reviewer."""

    until: str
    """The branch's last commit in that part."""
    commit: str
    """The base's commit that has it."""
    whole: bool
    """The branch has done nothing since."""


def landed(route: Route) -> Landed | None:
    path, head, upstream = route.tree.path, route.head, route.base.upstream
    if not (route.pushed and upstream and refs.commit_of(path, route.pushed)) or route.open_pull:
        return None
    until = route.pushed
    if route.pull and route.pull.seen.state == "merged" and refs.commit_of(path, route.pull.seen.merge_commit):
        commit = route.pull.seen.merge_commit
        theirs = polling.head_of(path, route.base.remote, route.pull.seen)
        if theirs and (shared := refs.shared(path, head, theirs)) and refs.contains(path, shared, until):
            until = shared
    elif not (commit := refs.squash_of(path, until, upstream)):
        return None
    if refs.contains(path, head, commit):
        return Landed(until, commit, refs.merge_tree(path, upstream, head) == (refs.tree_of(path, upstream), []))
    return Landed(until, commit, merging.since(path, until, head, commit) == (refs.tree_of(path, commit), []))


def merged_until(tree: Worktree) -> str:
    """The branch's last commit that its pull request is known to have merged, if any. The network is not used."""
    if not (pull := tracked.of(tree)) or pull.seen.state != "merged":
        return ""
    merged = refs.contains(tree.path, pull.seen.head, pull.pushed)
    return pull.pushed if merged and refs.contains(tree.path, "HEAD", pull.pushed) else ""


def with_landed(user: User, route: Route, part: Landed) -> None:
    """git sees no kinship between a squash and its branch, and would conflict, or undo a reviewer's change."""
    path, head = route.tree.path, route.head
    if refs.contains(path, head, part.commit):
        return
    message = f"Merge this branch's earlier work from {route.base.name}"
    result, conflicts = merging.since(path, part.until, head, part.commit)
    if conflicts:
        bridge = merging.commit(path, f"{part.commit}^{{tree}}", (part.until, part.commit), message)
        raise Conflict(route.label, route.tree, f"what {route.base.name} made of its earlier work", bridge, conflicts)
    _advance(user, route, merging.commit(path, result, (head, part.commit), message))
    user.show(done(f"catch up {route.label}", f"with its earlier work as it was merged, {part.commit[:7]}"))


def with_own_branch(user: User, route: Route) -> None:
    """Take in what others have pushed to it, such as a reviewer's fix."""
    path, head, name = route.tree.path, route.head, f"{route.remote}/{route.theirs}"
    if not route.pushed or (route.pull and not route.open_pull) or not refs.contains(path, head, route.pushed):
        return
    tip = transfer.peek(path, route.remote, f"refs/heads/{route.theirs}")
    if not tip or tip == route.pushed or (refs.contains(path, head, tip) and refs.contains(path, tip, route.pushed)):
        return
    if route.open_pull:
        starting.require_trust(user, route.tree.source, route.open_pull.seen, route.remote, tip)
    if refs.contains(path, tip, route.pushed):
        _merge(user, route, tip, name, tip)
        return
    # It was rewritten there. A merge would put back whatever that took out.
    if not merging.replay(path, route.pushed, tip):
        step = f"run git rebase --onto {tip[:12]} {route.pushed[:12]} in {path}, then try again"
        raise TessError(
            f"somebody has rewritten {name}, and the newer work of {route.label} does not fit on it; {step}"
        )
    tracked.note_push(route.tree, tracked.last_push(route.tree)._replace(commit=tip))
    if route.pull:
        tracked.update(route.pull, pushed=tip)
    _follow_submodules(user, route, head)
    user.show(done(f"catch up {route.label}", f"with {name}, which somebody has rewritten"))


def with_base(user: User, route: Route, tip: str) -> None:
    _merge(user, route, tip, *_base_names(route, tip))


def require_no_conflict(route: Route, tip: str) -> None:
    if paths := outlook.conflicts(route.tree, [tip]):
        raise Conflict(route.label, route.tree, *_base_names(route, tip), paths)


def borrowed(tree: Worktree, base: Base) -> list[str]:
    """The subjects of the commits that a branch has from the local base, and that were never pushed."""
    path, head = tree.path, refs.commit_of(tree.path, "HEAD")
    fork = refs.shared(path, head, base.local) if base.local and base.upstream else ""
    if not fork or refs.current(path) == base.name:
        return []
    pull = tracked.of(tree)
    pushed = [
        commit
        for commit in (tracked.last_push(tree).commit, pull and pull.pushed)
        if commit and refs.commit_of(path, commit)
    ]
    return [shorten(message.partition("\n")[0], 60) for message in work.messages(path, fork, base.upstream, *pushed)]


def borrowed_note(label: str, tree: Worktree) -> str:
    """Nothing when it has no such commit."""
    base = refs.branches(tree.source).base_or_default(tree.base)
    if not (subjects := borrowed(tree, base)):
        return ""
    shown = listed([*(f'"{subject}"' for subject in subjects[:3]), *["more"] * (len(subjects) > 3)])
    return f"{label} has {count(len(subjects), 'commit')} of your local {base.name} that {base.remote} lacks: {shown}"


def leave_out_borrowed(user: User, route: Route) -> None:
    """Unless the user wants them shipped too, which `--yes` does not say."""
    if not (subjects := borrowed(route.tree, route.base)):
        return
    note, path, head = borrowed_note(route.label, route.tree), route.tree.path, route.head
    if user.interactive and user.confirm(f"{note}. Ship {'those' if subjects[1:] else 'that'} too?", OFFER):
        return
    fork = refs.shared(path, head, route.base.local)
    if fork == head or route.open_pull or not merging.replay(path, fork, refs.shared(path, head, route.base.upstream)):
        step = f"push {route.base.name} first, or ship at a terminal without --yes, and say yes to them"
        raise TessError(f"{note}. Its work cannot be parted from them; {step}")
    _follow_submodules(user, route, head)
    user.show(
        done(f"rebase {route.label}", f"leaving out {count(len(subjects), 'commit')} of your local {route.base.name}")
    )


def _base_names(route: Route, tip: str) -> tuple[str, str]:
    """For people, and for git."""
    if tip == route.base.upstream:
        return route.upstream_name, route.upstream_name
    return route.base.name, f"refs/heads/{route.base.name}"


def _merge(user: User, route: Route, tip: str, name: str, revision: str) -> None:
    path, head = route.tree.path, route.head
    if not (new := refs.count(path, tip, head)):
        return
    result, conflicts = refs.merge_tree(path, head, tip)
    if conflicts:
        raise Conflict(route.label, route.tree, name, revision, conflicts)
    message = f"Merge {name} into {route.branch}"
    _advance(user, route, tip if refs.contains(path, tip, head) else merging.commit(path, result, (head, tip), message))
    user.show(done(f"sync {route.label}", f"{count(new, 'commit')} from {name}"))


def _advance(user: User, route: Route, commit: str) -> None:
    head = route.head
    merging.fast_forward(route.tree.path, commit)
    _follow_submodules(user, route, head)


def _follow_submodules(user: User, route: Route, before: str) -> None:
    """One that is left at its old commit looks changed, and the next commit would move it back."""
    path = route.tree.path
    raw = git(path, "diff-tree", "-r", "-z", "--no-renames", before, "HEAD").split("\0")
    moved = [name for mode, name in zip(raw[::2], raw[1::2], strict=False) if mode.startswith(":160000 160000")]
    if moved and (outcome := attempt(path, "submodule", "update", "--recursive", "--checkout", "--", *moved)).code:
        user.show(Span(f"run git submodule update in {path}: {outcome.reason}", "warn"))
