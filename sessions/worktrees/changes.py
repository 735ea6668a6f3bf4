"""What each session's folder has changed, kept in the store so that listing sessions runs no git."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...base.errors import TessError
from ...base.text import count
from .. import store
from ..system import service
from ..system.git import layout

FRESH_SECONDS = 10
REST_FACTOR = 50  # a folder is left alone this many times as long as measuring it took
MAX_TOUCHED = 2000
MAX_SHARED_WITH = 5
MAX_SHARED_PATHS = 20


class Changes(NamedTuple):
    files: int
    added: int
    removed: int
    commits: int
    behind: int
    dirty: bool
    shared: dict[str, list[str]]
    """Other sessions' folders, each with the files that both have changed."""
    unfinished: str = ""
    """What git is in the middle of, such as "merge"."""

    def summary(self) -> str:
        own = f"{count(self.files, 'file')} +{self.added} −{self.removed}" if self.files else ""
        midway = f"{self.unfinished} in progress" if self.unfinished else ""
        return " · ".join(filter(None, (midway, own, f"base +{self.behind}" if self.behind else "")))


def stored() -> dict[str, Changes]:
    """By the folder that a session works in."""
    db = store.db()
    rows = db.execute("SELECT dir, files, added, removed, commits, behind, dirty FROM changes")
    found = {
        row[0]: Changes(row[1], row[2], row[3], row[4], row[5], bool(row[6]), {}, _unfinished(row[0]) if row[6] else "")
        for row in rows
    }
    contested = "SELECT path, group_concat(dir, char(10)) FROM touched GROUP BY project, path HAVING count(*) > 1"
    for path, listed in db.execute(contested):
        folders = [folder for folder in listed.split("\n") if folder in found]
        for folder in folders:
            for other in folders[: MAX_SHARED_WITH + 1]:
                if other != folder and len(paths := found[folder].shared.setdefault(other, [])) < MAX_SHARED_PATHS:
                    paths.append(path)
    return found


def _unfinished(folder: str) -> str:
    with suppress(OSError):
        if checkout := layout.around(Path(folder)):
            return checkout.unfinished
    return ""


def refresh_later(folders: Iterable[str | Path]) -> None:
    """Have those that are due measured by the service, and return at once."""
    now = time.time()
    due = dict(map(tuple, store.db().execute("SELECT dir, due FROM changes")))
    if not (stale := sorted({str(folder) for folder in folders if due.get(str(folder), 0) <= now})):
        return
    with store.transaction() as db:
        upsert = "INSERT INTO changes (dir, due) VALUES (?, ?) ON CONFLICT (dir) DO UPDATE SET due = excluded.due"
        db.executemany(upsert, [(folder, now + FRESH_SECONDS) for folder in stale])
    if not service.wake("changes", "\0".join(stale)):
        for folder in stale:
            refresh(folder)


def refresh(folder: str | Path) -> None:
    from ..store import records
    from ..system.git import work
    from . import diff, outlook
    from . import feature as features

    folder, began = Path(folder), time.time()
    feature = features.holding(folder) or features.in_place(folder)
    trees = [tree for tree in feature.worktrees if tree.path.is_relative_to(folder) or folder.is_relative_to(tree.path)]
    try:
        statuses = {tree: work.status(tree.path) for tree in trees if tree.present}
        diffs = {tree: diff.of(tree, status=status) for tree, status in statuses.items()}
    except TessError:
        return  # an agent is in the middle of something; the last figures stand
    for tree, status in statuses.items():
        outlook.refresh(tree, status)
    files = [(str(tree.source), file) for tree, found in diffs.items() for file in found.files]
    figures = (
        len(files),
        sum(file.added for _, file in files),
        sum(file.removed for _, file in files),
        sum(len(found.commits) for found in diffs.values()),
        max((found.behind for found in diffs.values()), default=0),
        any(found.uncommitted for found in diffs.values()),
    )
    due = time.time() + max(FRESH_SECONDS, REST_FACTOR * min(time.time() - began, 2))
    touched = [(source, records.storable(file.path), str(folder)) for source, file in files[:MAX_TOUCHED]]
    with store.transaction() as db:
        forget(folder)
        if folder.is_dir():
            db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (str(folder), *figures, due))
            db.executemany("INSERT OR IGNORE INTO touched VALUES (?, ?, ?)", touched)


def expire(folder: str | Path) -> None:
    """Have a folder measured at the next chance."""
    store.db().execute("UPDATE changes SET due = 0 WHERE dir = ?", (str(folder),))


def forget(folder: str | Path) -> None:
    store.db().execute("DELETE FROM changes WHERE dir = ?", (str(folder),))


def refresh_all(folders: str) -> None:
    """The job. One process at a time, so that slow repositories never pile them up."""
    from ..system import locks

    asked = time.time()
    os.nice(10)
    with locks.held("changes"):
        due = dict(map(tuple, store.db().execute("SELECT dir, due FROM changes")))
        for folder in folders.split("\0"):
            # A folder that no command listed may be an agent's own repository, whose settings can run a program.
            if folder in due and due[folder] <= asked + FRESH_SECONDS:  # else it was measured while this one waited
                refresh(folder)
                _refresh_indexes(Path(folder))


def _refresh_indexes(folder: Path) -> None:
    """Only of worktrees that tess made, and never while an agent there is in a turn."""
    from ..system.git import racy_index
    from . import feature as features

    if not (feature := features.holding(folder)):
        return

    def at_rest() -> bool:
        return not any(each.reported.in_turn or each.launch.starting for each in features.occupants(feature))

    for tree in feature.worktrees:
        checkout, source = layout.at(tree.path), layout.at(tree.source)
        if checkout and source and checkout.git_dir.parent == source.common / "worktrees":
            racy_index.refresh_once(checkout, at_rest)
