"""Clearing away stale worktrees, kept work that is no longer wanted, and merged branches."""

from dataclasses import dataclass
from pathlib import Path

from ...base import paths, settings
from ...base.errors import TessError
from ...base.user import User
from ..store import records
from ..system.git import layout, refs
from ..system.git.command import git
from . import feature as features
from . import locking, repos
from .feature import Feature, Worktree
from .kept_work import archive, archive_index, unmerged
from .kept_work.archive_index import Kept
from .listing import everything


@dataclass(frozen=True)
class Branch:
    repo: Path
    name: str
    commit: str


def prune(user: User, dry_run: bool) -> list[str]:
    """Set aside the features whose worktrees were all deleted by hand. git's own prune would drop what was staged."""
    stale = [feature for feature in (*everything(), *_unrecorded()) if _is_stale(feature)]
    for feature in [] if dry_run else stale:
        with locking.exclusive(user, feature.name) as entry:
            if _is_stale(feature):
                archive.put_away(entry, feature, unmerged.of(feature))
    return [feature.name for feature in stale]


def drop(user: User, entry: Kept) -> None:
    with locking.exclusive(user, entry.feature):
        if entry not in archive_index.called(entry.id):
            raise TessError(f"{entry.feature} was reopened meanwhile, and stays")
        archive.drop(entry)
    for record in filter(None, map(records.by_id, entry.sessions)):
        if record.closed:
            records.delete(record)


def merged_branches(cwd: Path) -> list[Branch]:
    """Local branches that their base has all of, in this repository or else in every known one."""
    here = repos.project_of(cwd)
    found = []
    for source in [here] if here else repos.known():
        branches = refs.branches(source)
        if not branches.local:
            continue
        base = branches.base()
        lasting = {base.name, branches.default, settings.get("MAIN_BRANCH"), *refs.USUAL_BASES, *branches.checked_out}
        lasting |= {name for tree in _trees_of(source) for name in (tree.branch, tree.base)}
        candidates = {name: tip for name, tip in branches.local.items() if name not in lasting}
        found += [Branch(source, name, tip) for name, tip in candidates.items() if refs.merged(source, tip, *base.tips)]
    return found


def delete(branch: Branch) -> None:
    if refs.commit_of(branch.repo, f"refs/heads/{branch.name}") != branch.commit:
        raise TessError(f"the branch {branch.name} has just moved, and stays")
    git(branch.repo, "branch", "--quiet", "-D", "--", branch.name)


def _trees_of(source: Path) -> list[Worktree]:
    return [tree for feature in everything() for tree in feature.worktrees if tree.source == source]


def _is_stale(feature: Feature) -> bool:
    gone = not any(tree.path.exists() for tree in feature.worktrees)
    return gone and not features.occupants(feature) and not locking.starting(feature.name)


def _unrecorded() -> list[Feature]:
    """Worktrees under the root that git still lists, though neither the disk nor the store has them."""
    root, trees = paths.worktree_root().resolve(), dict[str, list[Worktree]]()
    sources = {*repos.known(), *filter(None, [repos.project_of(Path.cwd())])}
    for source in filter(None, map(layout.at, sources)):
        for found in layout.linked_checkouts(source.common):
            name = found.top.parent.name
            if found.top.parent.parent == root and features.is_name(name) and not features.stored(name):
                trees.setdefault(name, []).append(Worktree(found.top.name, source.top, found.top, name))
    return [features.of(name, found) for name, found in trees.items() if root / name != repos.core().resolve()]
