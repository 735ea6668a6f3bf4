"""Looking over all features: what they are, which are stale, and which branches are finished with."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import TessError
from ..store import records
from ..system.git import layout, refs, work
from . import diff
from . import feature as features
from .feature import Feature, Worktree


@dataclass(frozen=True)
class Listed:
    name: str
    dir: str
    repos: list[str]
    sessions: list[str]


@dataclass(frozen=True)
class Inspected:
    feature: str
    repo: str
    dir: str
    branch: str
    port: int
    ahead: int = 0
    behind: int = 0
    uncommitted: int = 0
    trouble: str = ""


def everything() -> list[Feature]:
    return list(filter(None, map(features.find, features.names())))


def listing() -> list[Listed]:
    sessions: dict[str, list[str]] = {}
    for record in records.open_sessions():
        sessions.setdefault(record.feature.lower(), []).append(record.name)
    return [
        Listed(each.name, str(each.dir), [tree.repo for tree in each.worktrees], sessions.get(each.name.lower(), []))
        for each in everything()
    ]


def inspect(chosen: list[Feature]) -> list[Inspected]:
    """A client sees only the features that its own sessions work in."""
    if records.visible.get() is not None:
        own = {record.feature for record in records.open_sessions()}
        chosen = [feature for feature in chosen if feature.name in own]
    pairs = [(feature.name, tree) for feature in chosen for tree in feature.worktrees]
    branches = {source: _branches(source) for source in {tree.source for _, tree in pairs}}
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda pair: _inspect(pair[0], pair[1], branches[pair[1].source]), pairs))


def _branches(source: Path) -> refs.Branches | None:
    return refs.branches(source) if layout.at(source) else None


def _inspect(name: str, tree: Worktree, branches: refs.Branches | None) -> Inspected:
    checkout, known = layout.at(tree.path), (name, tree.repo, str(tree.path))
    if not checkout or not branches:
        return Inspected(*known, tree.branch, tree.port, trouble="missing")
    try:
        tips = branches.base_or_default(tree.base).tips
        ahead, behind = refs.count(tree.path, "HEAD", *tips), max(refs.count(tree.path, tip, "HEAD") for tip in tips)
        dirt = len(diff.leftovers(work.status(tree.path)).paths)
    except TessError as error:
        return Inspected(*known, tree.branch, tree.port, trouble=str(error))
    branch = refs.current(tree.path)
    trouble = f"in a {checkout.unfinished}" if checkout.unfinished else "" if branch else "detached"
    return Inspected(*known, branch, tree.port, ahead, behind, dirt, trouble)
