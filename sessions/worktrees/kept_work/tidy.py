"""What is done to work once it is set aside: backing it up at once, counting it, and trimming it when that is safe."""

from contextlib import suppress
from dataclasses import replace

from ....base.errors import TessError
from ...system import folders
from ...system.git import refs, shelf
from ...system.git.command import attempt
from ...system.git.shelf import Shelf
from . import archive_index, archive_trim, backup, relocate, schedule, unmerged
from .archive_index import Kept

RETRY_SECONDS = 900


def begin(record: Kept) -> None:
    """Whatever goes wrong, more is kept and never less, and the service tries again."""
    with suppress(TessError, OSError):
        _back_up(record)
        if not folders.is_large(record.attic):
            finish(record)
    schedule.wake_if_due()


def finish(record: Kept) -> None:
    """A process that had a file open, or stood in the folder, moved along with it. Nothing is trimmed under it."""
    schedule.add(record.id, RETRY_SECONDS)
    if not record.attic.is_dir():
        schedule.remove(record.id)
        return
    record = relocate.found(record, or_clone=False)
    _back_up(record)
    shelf.repoint(record.attic, record.folder, {each.git_dir: each.place for each in record.shelves})
    if (holds := unmerged.counted(record)) != record.holds:
        archive_index.add(replace(record, holds=holds))
    if not folders.in_use(record.attic):
        for each in filter(lambda each: each.place.exists(), record.shelves):
            archive_trim.thin(each, record.inside(each.top), record.backup(each), _fork(each))
        if is_backed_up(record):  # a repository's disk may be unplugged
            schedule.remove(record.id)


def is_backed_up(record: Kept) -> bool:
    return all(backup.facts(record.backup(each)) for each in record.shelves)


def _back_up(record: Kept) -> None:
    for each in filter(lambda each: each.place.exists(), record.shelves):
        backup.make(each, record.backup(each), all_lfs_files=archive_trim.comes_from_index(each))


def _fork(each: Shelf) -> str:
    """The last commit that the worktree shares with the main branch. Its branch may be deleted by now."""
    with suppress(TessError):
        return attempt(each.place, "merge-base", each.tip or "HEAD", *refs.branches(each.common).base().tips).out
    return ""
