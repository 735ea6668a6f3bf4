"""Making a feature's worktrees: all of them, or none."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from ...base import paths
from ...base.display import Span
from ...base.errors import TessError
from ...base.files import write_text
from ...base.text import listed
from ...base.user import User
from ..store.journal import Entry
from ..system.git import layout, refs, registry
from ..system.git.command import git
from . import feature as features
from . import layout_guide, project_hooks, repos
from .feature import Feature, Worktree
from .locking import exclusive
from .repos import Source
from .rollback import unmake
from .setup import checkout, fetch, installs


@dataclass(frozen=True)
class _Start:
    tree: Worktree
    commit: str
    """Where its branch begins; empty when the branch exists."""
    pushed: bool = False
    """That is the tip of the remote's branch of its name."""


def plan(name: str, wanted: Sequence[str], base: str, cwd: Path) -> Feature:
    """The feature as `ensure` would leave it."""
    features.check_name(name)
    existing = features.find(name)
    try:
        trees = [
            Worktree(source.name, source.path, features.folder_for(name) / source.name, name, base)
            if source.url
            else _start(name, existing, source, base).tree
            for source in _lacking(existing, wanted, cwd)
        ]
    except TessError:
        if features.stored(name) == existing:
            raise
        return plan(name, wanted, base, cwd)  # what was in the way is the feature itself, which another has just made
    return features.of(name, [*(existing.worktrees if existing else ()), *trees])


def ensure(
    user: User,
    name: str,
    wanted: Sequence[str],
    base: str,
    cwd: Path,
    announce: Callable[[list[Path]], None] = lambda _: None,
) -> tuple[Feature, list[Path]]:
    """The feature, with a worktree in each wanted repository, and the paths that had to be made for that.

    `announce` gets those paths before anything is made, and while no other process can remove the feature.
    """
    features.check_name(name)
    with exclusive(user, name) as entry:
        existing = features.find(name)
        sources = _lacking(existing, wanted, cwd)
        with ThreadPoolExecutor() as pool:
            _warn(user, pool.map(lambda source: "" if source.url else fetch.freshen(source.path, base, name), sources))
        starts = [_start(name, existing, _cloned(user, source), base) for source in sources]
        if existing:
            mend(user, entry, existing)
        made = [start.tree.path for start in starts]
        announce(made)
        if existing and not starts:
            return existing, []
        for start in starts:
            project_hooks.settle_trust(user, start.tree.source)
        entry.write("make", feature=name, made=made)
        feature = None
        try:
            feature = _build(user, entry, name, starts)
            for tree in feature.worktrees[-len(starts) :]:
                installs.offer(user, tree, os.path.relpath(features.of(name, [tree]).like(cwd), tree.path))
        except BaseException:
            unmake(entry, name, made, unused=not feature)  # work can begin there while the question waits
            raise
        entry.clear()
        return feature, made


def mend(user: User, entry: Entry, feature: Feature) -> None:
    """Check out again the worktrees that were deleted by hand, with what was staged if git still has that."""
    for tree in feature.worktrees:
        if not tree.present:
            _mend(user, entry, feature.name, tree)


def _mend(user: User, entry: Entry, name: str, tree: Worktree) -> None:
    if tree.path.exists() or not layout.at(tree.source):
        raise TessError(f"{tree.path} is no longer a worktree; tess rm {name} sets it aside")
    if known := registry.entry_for(tree.source, tree.path):
        write_text(tree.path / ".git", f"gitdir: {known.git_dir}\n")
        _warn(user, checkout.fill(tree, staged=True))
    else:
        branches = refs.branches(tree.source)
        start = "" if tree.branch in branches.local else refs.newest(tree.source, branches.base_or_default(tree.base))
        _warn(user, _check_out(entry, _Start(tree, start)))
    installs.offer(user, tree)


def _warn(user: User, warnings: Iterable[str]) -> None:
    for warning in filter(None, warnings):
        user.show(Span(warning, "warn"))


def _lacking(existing: Feature | None, wanted: Sequence[str], cwd: Path) -> list[Source]:
    if not existing:
        return repos.choose(wanted, cwd)
    have = {tree.source for tree in existing.worktrees}
    if wanted:
        return [source for source in repos.choose(wanted, cwd) if source.path not in have]
    here = repos.project_of(cwd)
    if here and here not in have and have.isdisjoint(source.path for source in repos.choose((), cwd)):
        theirs = listed(tree.repo for tree in existing.worktrees)
        raise TessError(f"{existing.name} is a feature of {theirs}; choose another name, or pass --repo")
    return []


def _cloned(user: User, source: Source) -> Source:
    if source.url:
        user.show(Span(f"cloning {source.name} into {source.path}", "dim"))
        repos.clone(source)
    return source


def _start(name: str, existing: Feature | None, source: Source, wanted_base: str) -> _Start:
    name, folder = (existing.name, existing.folder) if existing else (name, features.folder_for(name))
    path = folder / source.name
    if os.path.lexists(path) or (not existing and folder.exists() and any(folder.iterdir())):
        raise TessError(f"{path if existing else folder} is in the way; move it, or choose another name")
    branches = refs.branches(source.path)
    base = branches.base(wanted_base)
    if name in branches.local and (where := branches.checked_out.get(name)):
        step = "work there with . as the name" if where.exists() else "run tess clean or git worktree prune"
        raise TessError(f"the branch {name} is already checked out at {where}; {step}, or choose another name")
    tree = Worktree(source.name, source.path, path, name, base.name)
    if name in branches.local:
        return _Start(tree, "")
    pushed = branches.upstream.get(name)
    unfinished = pushed if pushed and not refs.merged(source.path, pushed, *base.tips) else ""
    return _Start(replace(tree, own_branch=True), unfinished or refs.newest(source.path, base), bool(unfinished))


def _build(user: User, entry: Entry, name: str, starts: list[_Start]) -> Feature:
    feature = features.save(name, [start.tree for start in starts])
    paths.private(feature.folder)  # the main checkout, and so its .env, may be hidden by a folder above it
    with ThreadPoolExecutor() as pool:
        checkouts = [pool.submit(_check_out, entry, start) for start in starts]
    for start, made in zip(starts, checkouts, strict=True):
        _warn(user, made.result())
        if not start.commit:
            user.show(Span(f"{start.tree.repo} carries on from its existing branch {name}", "dim"))
        elif start.pushed:
            user.show(Span(f"{start.tree.repo} carries on from the remote's branch {name}", "warn"))
    layout_guide.write(feature)
    for tree in feature.worktrees[-len(starts) :]:
        values = {"name": name, "worktree": tree.path, "branch": tree.branch, "port": tree.port}
        project_hooks.run(user, "after_worktree_create", tree.source, **values)
    return feature


def _check_out(entry: Entry, start: _Start) -> list[str]:
    """Only registering is done one at a time, so that many checkouts can be written side by side."""
    tree = start.tree
    where = ("--no-track", "-b", tree.branch, tree.path, start.commit) if start.commit else (tree.path, tree.branch)
    with registry.held(tree.source) as turn:
        git(tree.source, "worktree", "add", "--quiet", "--no-checkout", *where, holding=(entry.lock, turn))
    return checkout.fill(tree, holding=(entry.lock,))
