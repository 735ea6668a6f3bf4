"""The place where a new session works."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...base.errors import TessError
from ...base.user import User
from ..reserved import HERE
from ..store import journal, records
from ..store.journal import Entry, Facts, Finishers
from ..worktrees import create, locking, rollback
from ..worktrees import feature as features
from ..worktrees.feature import Feature
from . import stop


def plan(name: str, repos: Sequence[str] = (), base: str = "", cwd: Path | None = None) -> Feature:
    """Where a session would work. Nothing is made."""
    cwd = (cwd or Path.cwd()).resolve()
    if name != HERE:
        return create.plan(name, repos, base, cwd)
    if repos or base:
        raise TessError("a session in this folder has no worktree, so it takes neither --repo nor --base")
    return features.in_place(cwd)


@contextmanager
def for_session(
    user: User, session: str, name: str, repos: Sequence[str] = (), base: str = "", cwd: Path | None = None
) -> Iterator[Feature]:
    """Make or join a feature for the session that the block starts. If it fails, what was made is removed.

    From a folder within the repository, the session works in that same folder of the worktree.
    """
    with journal.claim(f"spawn-{session}") as entry:
        if entry is None:
            raise TessError(f"{session} is already starting")
        entry.settle(user, FINISHERS)
        try:
            yield _enter(user, entry, session, name, repos, base, (cwd or Path.cwd()).resolve())
        except BaseException:
            abandon(user, entry)
            raise
        entry.clear()


def abandon(user: User, entry: Entry) -> None:
    """Remove what was made for a session that did not start, unless another session is there by now."""
    facts = entry.read()
    if made := [Path(path) for path in facts.get("made", ())]:
        name = facts["feature"]
        with locking.exclusive(user, name) as making_entry:
            if not records.of_feature(name) and not _others(name, facts["session"]):
                rollback.unmake(making_entry, name, made)
            entry.clear()
    entry.clear()


def _enter(user: User, entry: Entry, session: str, name: str, repos: Sequence[str], base: str, cwd: Path) -> Feature:
    def announce(made: list[Path]) -> None:
        # Of several sessions that start in one new feature, the last to fail removes it.
        shared = [path for facts in _others(name, session) for path in facts["made"]]
        entry.write("spawn", session=session, feature=name, made=sorted({*map(str, made), *shared}))

    if name != HERE:
        feature = create.ensure(user, name, repos, base, cwd, announce)[0]
        return replace(feature, dir=feature.like(cwd))
    entry.write("spawn", session=session, feature="", made=[])
    return plan(name, repos, base, cwd)


def _others(name: str, session: str) -> list[dict[str, Any]]:
    return [facts for facts in locking.starting(name) if facts["session"] != session]


def _finish_spawn(user: User, entry: Entry, facts: Facts) -> str:
    if stop.settle(facts["session"]):
        return f"{facts['session']} had started, and stays"
    abandon(user, entry)
    return f"undid the start of {facts['session']}"


FINISHERS: Finishers = {"spawn": _finish_spawn}
