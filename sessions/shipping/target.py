"""What a name given to diff, ship, merge or done stands for: sessions, and the place where they work."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...base.errors import TessError, unknown
from ..reserved import ALL
from ..store import records
from ..store.records import Record
from ..worktrees import feature as features
from ..worktrees.feature import Feature, Worktree, occupants

if TYPE_CHECKING:
    from ..testing.run import Suite


class TornDown(TessError):
    def __init__(self, name: str, with_work: bool) -> None:
        work = "and its work is kept" if with_work else "and had nothing unmerged"
        super().__init__(f"{name} is already torn down, {work}; tess reopen {name} brings it back")
        self.with_work = with_work


@dataclass(frozen=True)
class Target:
    name: str
    sessions: tuple[Record, ...]
    feature: Feature

    @property
    def task(self) -> str:
        """What its first agent was asked to do. A terminal's task is only a command."""
        return next((record.task for record in self.sessions if record.task and record.agent != "terminal"), "")

    @property
    def subject(self) -> str:
        """Its journal subject while it is shipped, merged or torn down."""
        return f"finish-{self.feature.name.lower() or self.name}"

    def worktrees(self) -> tuple[Worktree, ...]:
        """Its checkouts, which must all be there."""
        if not self.feature.worktrees:
            raise TessError(f"{self.name} works in {self.feature.dir}, which is not a git checkout")
        if gone := next((tree for tree in self.feature.worktrees if not tree.present), None):
            raise TessError(f"{gone.path} is no longer a worktree; run tess reopen {self.name}, or tess rm {self.name}")
        return self.feature.worktrees

    def label(self, tree: Worktree) -> str:
        return f"{self.name}/{tree.repo}" if len(self.feature.worktrees) > 1 else self.name

    def suite(self, tree: Worktree) -> "Suite":
        from ..testing import command, run

        started_in = Path(self.sessions[0].dir) if self.sessions else None
        return run.Suite(self.label(tree), self.feature, tree, command.of(tree, started_in))

    def hook_values(self, tree: Worktree | None = None) -> dict[str, object]:
        """What a lifecycle hook is told."""
        values: dict[str, object] = {"name": self.name, "worktree": self.feature.dir, "branch": self.feature.branch}
        if self.sessions:
            first = self.sessions[0]
            values |= {"task": first.task, "agent": first.agent, "pane": first.launch.pane}
        if tree:
            values |= {"worktree": tree.path, "branch": tree.branch, "port": tree.port}
        return values


def named(name: str) -> Target:
    """A session, or else a feature with all of its sessions."""
    name = records.storable(name)
    if sessions := records.answering_to(name):
        return Target(name, tuple(sessions), place_of(sessions[0]))
    if feature := features.find(name):
        return whole(feature)
    from ..worktrees.kept_work import archive_index

    if entries := archive_index.called(name):
        raise TornDown(name, bool(entries[0].holds))
    known = [*(record.name for record in records.open_sessions()), *features.names()]
    raise unknown("session", name, known, "tess status and tess ls list them")


def several(name: str) -> list[Target]:
    """Like `named`, but `all` is every place where a session works."""
    if name != ALL:
        return [named(name)]
    targets: dict[str, Target] = {}
    for record in sorted(records.open_sessions(), key=lambda record: bool(record.feature)):  # guests leave first
        if (key := f"/{record.feature}" if record.feature else record.name) not in targets:
            together = records.of_feature(record.feature) if record.feature else [record]
            targets[key] = Target(record.name, tuple(together), place_of(record))
    if not targets:
        raise TessError("there are no sessions")
    return list(targets.values())


def whole(feature: Feature) -> Target:
    return Target(feature.name, tuple(occupants(feature)), feature)


def place_of(record: Record) -> Feature:
    return (features.find(record.feature) if record.feature else None) or features.in_place(Path(record.dir))
