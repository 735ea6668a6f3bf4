"""`reopen`: a feature as it was when it was removed, and its sessions with their conversations."""

from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import TessError, unknown
from ...base.user import User
from ..pull_requests import polling, tracked
from ..row import Row
from ..state import State
from ..store import records
from ..store.journal import Entry
from ..store.records import Record
from ..worktrees import create, locking
from ..worktrees import feature as features
from ..worktrees.kept_work import archive, archive_index
from ..worktrees.kept_work.archive_index import Kept
from . import target, teardown


@dataclass(frozen=True)
class Reopened:
    name: str
    dir: str
    restored: list[str] | None
    """What the worktree came back with; None when it was there all along."""
    sessions: list[Row]
    was_open: bool
    """There was nothing to do."""


def reopen(user: User, name: str) -> Reopened:
    """What there is to reopen is decided only once no `done` is at work on it."""
    feature = _feature_of(records.storable(name))
    what = target.Target(name, (), features.Feature(feature, Path(), ()))
    with teardown.kept_off(user, what.subject) if features.is_name(feature or name) else nullcontext():
        with locking.exclusive(user, feature) if features.is_name(feature) else nullcontext() as journal_entry:
            sessions, entry = _wanted(records.storable(name))
            if entry and journal_entry:
                archive.restore(user, journal_entry, entry)
            whole = not entry and all(tree.present for tree in (features.find(feature) or what.feature).worktrees)
            folder = _ensure_folder(user, journal_entry, feature, sessions)
        for tree in found.worktrees if entry and (found := features.stored(entry.feature)) else ():
            if pull := tracked.bring_back(tree):
                polling.watch(pull)
        rows = [_relaunch(user, record) for record in sessions]
    was_open = whole and all(records.fresh(record).launch.mark == record.launch.mark for record in sessions)
    return Reopened(entry.feature if entry else name, folder, list(entry.holds) if entry else None, rows, was_open)


def dead() -> list[str]:
    """The sessions that ended without being asked to, as in a reboot."""
    from ..fleet import snapshot

    rows = snapshot.take(snapshot.looks(records.open_sessions()))
    return [row.name for row in rows if row.state is State.DIED and not row.stopped]


def _wanted(name: str) -> tuple[list[Record], Kept | None]:
    if present := records.answering_to(name):
        return present, None
    closed = records.closed_sessions()
    entries = archive_index.called(name)
    last = next((record for record in closed if record.name == name), None)
    live = features.find(name)
    if entries and not live and (not last or entries[0].closed >= last.closed):
        return [record for record in closed if record.id in entries[0].sessions], entries[0]
    if last:
        later = [entry for entry in archive_index.called(last.feature) if entry.closed >= last.closed]
        return [last], later[-1] if later else None
    if live:
        if entries:
            raise TessError(f"{name} is in use again; remove it with tess rm {name}, then reopen {entries[0].id}")
        return [], None
    known = [record.name for record in (*records.open_sessions(), *closed)]
    raise unknown("session", name, [*known, *(entry.feature for entry in archive_index.everything())], "see tess clean")


def _relaunch(user: User, record: Record) -> Row:
    from ..launch import relaunch

    return relaunch.reopen(user, record)


def _feature_of(name: str) -> str:
    """Empty for a session in a folder of the user's own."""
    try:
        sessions, entry = _wanted(name)
    except TessError:  # it may be half way into the kept work
        return name
    return entry.feature if entry else sessions[0].feature if sessions else name


def _ensure_folder(user: User, entry: Entry | None, name: str, sessions: list[Record]) -> str:
    """A worktree that was deleted by hand is made again from its branch."""
    if entry and (feature := features.find(name)):
        create.mend(user, entry, feature)
        for folder in (Path(record.dir) for record in sessions):
            if folder.is_relative_to(feature.dir):  # its conversation is filed under that folder
                folder.mkdir(parents=True, exist_ok=True)
        return str(feature.dir)
    if not Path(sessions[0].dir).is_dir():
        raise TessError(f"{sessions[0].dir} is gone, and nothing of it is kept; tess resume finds its conversation")
    return sessions[0].dir
