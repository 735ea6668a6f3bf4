"""Removing a feature without losing anything, and bringing it back.

The folder and its git data are renamed, and only then backed up and trimmed. Each step can be run again, so an
interrupted move is finished by starting it over from its journal entry.
"""

import itertools
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ....base import paths
from ....base.display import Span
from ....base.errors import TessError
from ....base.files import write_text
from ....base.text import count, listed
from ....base.user import User
from ... import store
from ...store.journal import Entry
from ...system import folders, service
from ...system.git import layout, refs, shelf
from ...system.git.command import attempt, git
from ...system.git.shelf import Shelf
from .. import feature as features
from ..feature import Feature, Worktree
from ..setup import installs
from . import archive_index, archive_trim, backup, manifest, relocate, schedule, strays, tidy, unmerged
from .archive_index import Kept


def put_away(entry: Entry, feature: Feature, holds: Sequence[str], sessions: Sequence[str] = ()) -> Kept:
    """Take a feature off the disk and out of git's list of worktrees."""
    for tree in feature.worktrees:
        installs.cancel(tree)
    name = f"{feature.name}-{os.urandom(3).hex()}"
    shelves = tuple(shelf.plan(checkout, f"{name}-{number}") for number, checkout in enumerate(_checkouts(feature)))
    attic = _attic(feature.folder) / name
    record = Kept(
        name, feature.name, time.time(), feature.folder, attic, feature.worktrees, shelves, (*sessions,), (*holds,)
    )
    entry.write("put_away", kept=record.json())
    return finish_putting_away(entry, record)


def finish_putting_away(entry: Entry, record: Kept) -> Kept:
    if not record.attic.exists():
        record = _move_out(entry, record)
    with store.transaction():
        archive_index.add(record)
        schedule.add(record.id)
        features.forget(record.worktrees)
    for each in filter(lambda each: each.place.exists(), record.shelves):
        if record.inside(each.top).is_dir():
            write_text(record.inside(each.top) / ".git", f"gitdir: {each.place}\n")
        else:
            archive_trim.note_deleted(each)
    tidy.begin(record)
    for tree in record.worktrees:
        delete_merged_branch(tree)
    entry.clear()
    return record


def restore(user: User, entry: Entry, record: Kept) -> None:
    """Put a feature back where it was, exactly as it was."""
    if features.find(record.feature):
        step = f"remove that with tess rm {record.feature}, then run tess reopen {record.id}"
        raise TessError(f"{record.folder} is in use again; {step}")
    if not strays.are_all(record.folder):
        raise TessError(f"{record.folder} is in the way; move it, then run tess reopen {record.id}")
    if not record.attic.is_dir():
        raise TessError(f"{record.attic} was deleted, so {record.feature} cannot be restored; see tess clean")
    record = relocate.found(record)
    try:
        for each in record.shelves:
            if not relocate.has_repository(record, each):
                raise TessError(f"the repository at {each.common} is gone; run this in a clone of it")
            backup.bring_back(each, record.backup(each))
    except TessError as error:
        for each in record.shelves:
            manifest.put_back(record.backup(each), record.inside(each.top), None)
        raise TessError(f"{error}. The changed files are in {record.attic}") from error
    entry.write("restore", kept=record.json())
    finish_restoring(user, entry, record)


def finish_restoring(user: User, entry: Entry, record: Kept) -> None:
    if record.attic.exists():
        _move_in(user, entry, record)
    for each in record.shelves:
        shelf.put_back(each, each.restored)
        attempt(each.top, "update-index", "-q", "--unmerged", "--refresh")
    if clashes := strays.take_in(record.backups / "strays", record.folder):
        names = listed(str(path.relative_to(record.folder)) for path in clashes[:5])
        user.show(Span(f"{count(len(clashes), 'file')} had been written again since; both are kept: {names}", "warn"))
    trees = [replace(tree, branch=refs.current(tree.path) or tree.branch) for tree in record.worktrees]
    with store.transaction():
        feature = features.save(record.feature, trees)
        archive_index.delete(record)
    for each in record.shelves:
        shelf.drop(each)
    folders.delete(record.backups)
    entry.clear()
    if manifest.has_pool(record.attic.parent):
        service.wake(schedule.JOB)
    for tree in feature.worktrees:
        installs.resume(user, tree)


def drop(record: Kept) -> None:
    """Delete an entry for good. Its branches stay."""
    record = relocate.found(record, or_clone=False)
    folders.delete(record.attic)
    if record.attic.exists():
        raise TessError(f"cannot delete all of {record.attic}; delete it by hand, then run tess clean again")
    for each in record.shelves:
        shelf.drop(each)
    folders.delete(record.backups)
    archive_index.delete(record)
    manifest.sweep(record.attic.parent)


def delete_merged_branch(tree: Worktree) -> None:
    """Only a branch that tess made, and only when the base has all of its work."""
    with suppress(TessError):
        branches = refs.branches(tree.source)
        tip, base = branches.local.get(tree.branch), branches.base_or_default(tree.base)
        unused = tree.own_branch and tree.branch not in branches.checked_out and tree.branch != base.name
        if tip and unused and unmerged.is_merged(tree, tip, base):
            git(tree.source, "update-ref", "-d", f"refs/heads/{tree.branch}", tip)
            git(tree.source, "config", "--remove-section", f"branch.{tree.branch}")  # its upstream, if it was shipped


def _checkouts(feature: Feature) -> list[layout.Checkout]:
    """Its worktrees, and any that an agent made inside them."""
    sources = filter(None, (layout.at(tree.source) for tree in feature.worktrees))
    linked = (found for common in {source.common for source in sources} for found in layout.linked_checkouts(common))
    return [found for found in linked if found.top.is_relative_to(feature.folder)]


def _attic(folder: Path) -> Path:
    """On the folder's own file system, where a move is whole or not at all."""
    usual = paths.private(paths.state_dir() / "kept")
    elsewhere = folder.exists() and folder.stat().st_dev != usual.stat().st_dev
    return paths.private(folder.parent / ".kept") if elsewhere else usual.resolve()


def _move_out(entry: Entry, record: Kept) -> Kept:
    try:
        if (shelves := tuple(map(shelf.set_aside, record.shelves))) != record.shelves:
            entry.write("put_away", kept=(record := replace(record, shelves=shelves)).json())
        if record.folder.exists():
            record.folder.rename(record.attic)
        else:
            record.attic.mkdir()
    except (TessError, OSError):
        for each in record.shelves:
            shelf.put_back(each, each.git_dir)
            shelf.drop(each)
        entry.clear()
        raise
    return record


def _move_in(user: User, entry: Entry, record: Kept) -> None:
    moves = {old: each.restored for each in record.shelves for old in (each.place, each.git_dir)}
    try:
        shelf.repoint(record.attic, record.folder, moves)
        for each in record.shelves:
            _restore_branch(user, each)
            archive_trim.fill(each, record.inside(each.top), record.backup(each))
        record.folder.parent.mkdir(parents=True, exist_ok=True)
        strays.displace(record.folder, record.attic, record.backups / "strays")
    except (TessError, OSError):
        entry.clear()  # it is still kept, whole
        raise


def _restore_branch(user: User, each: Shelf) -> None:
    """The index and the files belong to the old tip, so a branch that has moved on or is in use stays out of it."""
    if not each.branch:
        return
    branches = refs.branches(each.common)
    names = (each.branch if number == 1 else f"{each.branch}-{number}" for number in itertools.count(1))
    free = next(n for n in names if branches.local.get(n, each.tip) == each.tip and n not in branches.checked_out)
    if free not in branches.local:
        git(each.common, "update-ref", f"refs/heads/{free}", each.tip, "")
    if free != each.branch:
        rebases = [file for file in each.place.glob("rebase-*/head-name") if file.is_file()]
        for file in rebases:
            write_text(file, f"refs/heads/{free}\n")
        if not rebases:
            git(each.place, "symbolic-ref", "HEAD", f"refs/heads/{free}")
        user.show(Span(f"the branch {each.branch} has moved on or is in use, so this work is on {free}", "warn"))
