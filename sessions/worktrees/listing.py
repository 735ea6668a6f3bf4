"""Looking over all features: what they are, and how each worktree stands."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

from ...base.errors import TessError
from ..store import records
from ..system.git import layout, refs
from ..system.git.layout import Checkout
from ..system.git.status_cache import Statuses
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


def listing() -> list[Listed]:
    sessions: dict[str, list[str]] = {}
    for record in records.open_sessions():
        sessions.setdefault(record.feature.lower(), []).append(record.name)
    return [
        Listed(each.name, str(each.dir), [tree.repo for tree in each.worktrees], sessions.get(each.name.lower(), []))
        for each in features.everything()
    ]


def inspect(chosen: list[Feature]) -> list[Inspected]:
    """A client sees only the features that its own sessions work in."""
    if records.visible.get() is not None:
        own = {record.feature for record in records.open_sessions()}
        chosen = [feature for feature in chosen if feature.name in own]
    pairs = [(feature.name, tree) for feature in chosen for tree in feature.worktrees]
    by_source: dict[Path, list[Worktree]] = {}
    for _, tree in pairs:
        by_source.setdefault(tree.source, []).append(tree)
    sources = {source: found for source in by_source if (found := layout.at(source))}
    statuses = Statuses({found.common for found in sources.values()})
    repos = {source: _Repository(found, by_source[source], statuses) for source, found in sources.items()}

    def row(name: str, tree: Worktree) -> Inspected:
        known = Inspected(name, tree.repo, str(tree.path), tree.branch, tree.port, trouble="missing")
        try:
            return repos[tree.source].inspect(tree, known) if tree.source in repos else known
        except TessError as error:
            return replace(known, trouble=str(error))

    rows = [row(*pair) for pair in pairs]
    statuses.save()
    return rows


class _Repository:
    """Its worktrees, looked at together so that git runs a few times for all, and then only for those that changed."""

    def __init__(self, source: Checkout, trees: list[Worktree], statuses: Statuses) -> None:
        self._source, self._branches = source, refs.branches(source.top)
        self._checkouts = {tree: found for tree in trees if (found := layout.at(tree.path))}
        self._heads = {tree: self._head(checkout) for tree, checkout in self._checkouts.items()}
        self._tips = cache(lambda base: self._branches.base_or_default(base).tips)
        self._known = {tree: statuses.known(self._checkouts[tree], head) for tree, (_, head) in self._heads.items()}
        with ThreadPoolExecutor() as pool:
            self._read = {
                tree: pool.submit(statuses.read, self._checkouts[tree], head)
                for tree, (_, head) in self._heads.items()
                if not self._known[tree]
            }

    def inspect(self, tree: Worktree, known: Inspected) -> Inspected:
        if tree not in self._checkouts:
            return known
        (branch, head), tips = self._heads[tree], self._tips(tree.base)
        count = self._counts if head and self._counts else partial(refs.count, tree.path)
        ahead, behind = count(head or "HEAD", *tips), max(count(tip, head or "HEAD") for tip in tips)
        dirt = len(diff.leftovers(tree.path, self._known[tree] or self._read[tree].result()).paths)
        unfinished = self._checkouts[tree].unfinished
        trouble = f"in a {unfinished}" if unfinished else "" if branch else "detached"
        return replace(known, branch=branch, ahead=ahead, behind=behind, uncommitted=dirt, trouble=trouble)

    def _head(self, checkout: Checkout) -> tuple[str, str]:
        """Its branch and commit. Where only git can tell them, the commit is left empty."""
        if checkout.common == self._source.common and (branch := checkout.named_branch) in self._branches.local:
            return branch, self._branches.local[branch]
        return refs.current(checkout.top), ""

    @cached_property
    def _counts(self) -> refs.Counts | None:
        """None if one worktree's trouble would spoil it for all."""
        with suppress(TessError):
            tips = (tip for tree in self._heads for tip in self._tips(tree.base))
            return refs.Counts(self._source.top, [*tips, *(head for _, head in self._heads.values() if head)])
        return None
