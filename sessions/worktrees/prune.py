"""Clearing away stale worktrees, kept work that is no longer wanted, and merged branches."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from ...base import paths, settings
from ...base.display import Span
from ...base.errors import TessError, explain
from ...base.text import some
from ...base.user import User
from ..store import journal, records
from ..system import folders, service
from ..system.git import layout, refs
from ..system.git.command import git
from . import feature as features
from . import locking, repos
from .feature import Feature, Worktree
from .kept_work import archive, archive_index, manifest, schedule, tidy, unmerged
from .kept_work.archive_index import Kept


@dataclass(frozen=True)
class Branch:
    repo: Path
    name: str
    commit: str


def prune(user: User, dry_run: bool) -> list[str]:
    """Set aside the features whose worktrees were all deleted by hand. git's own prune would drop what was staged."""
    stale = [feature for feature in (*features.everything(), *_unrecorded()) if _is_stale(feature)]
    for feature in [] if dry_run else stale:
        with locking.exclusive(user, feature.name) as entry:
            if _is_stale(feature):
                archive.put_away(entry, feature, unmerged.of(feature))
    return [feature.name for feature in stale]


def tidy_now(user: User) -> None:
    """Also what was put off. A large folder that has its backup is left to the service."""
    try:
        due = [record for name in schedule.due(tidy.RETRY_SECONDS) for record in archive_index.called(name)]
        left = [record for record in due if tidy.is_backed_up(record) and folders.is_large(record.attic)]
        left = left if left and service.wake(schedule.JOB) else []
        if now := [record.feature for record in due if record not in left]:
            user.show(Span(f"backing up and trimming the kept work of {some(dict.fromkeys(now))}", "dim"))
        if now or not left:
            tidy_kept(within=tidy.RETRY_SECONDS, sparing=[record.id for record in left])
    except (TessError, OSError) as error:
        user.show(Span(f"some kept work is not backed up or not trimmed: {explain(error)}", "warn"))


def tidy_kept(_key: str = "", within: float = 0, sparing: Collection[str] = ()) -> None:
    """The job: back up and trim the kept work that is due. An entry that fails is tried again later."""
    problems = []
    for record in (
        record for name in schedule.due(within) if name not in sparing for record in archive_index.called(name)
    ):
        with journal.hold(locking.subject(record.feature)) as entry:
            try:
                if entry.read():  # a killed tess left it half moved, and recovery comes first
                    schedule.add(record.id, tidy.RETRY_SECONDS)
                elif record in archive_index.called(record.id) and record.id in schedule.due(within):
                    tidy.finish(record)
            except (TessError, OSError) as error:
                problems.append(error)
    for kept in (paths.state_dir() / "kept", paths.worktree_root() / ".kept"):
        manifest.sweep(kept)
    if problems:
        raise problems[0]


def drop(user: User, entry: Kept) -> None:
    with locking.exclusive(user, entry.feature):
        if not (current := archive_index.called(entry.id)):
            raise TessError(f"{entry.feature} was reopened meanwhile, and stays")
        archive.drop(current[0])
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
    return [tree for feature in features.everything() for tree in feature.worktrees if tree.source == source]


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
