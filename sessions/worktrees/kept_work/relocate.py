"""Which repository kept work belongs to now."""

from dataclasses import replace

from ...system.git import layout, shelf
from ...system.git.layout import Checkout
from ...system.git.shelf import Shelf
from .. import moved
from . import archive_index, backup
from .archive_index import Kept


def found(record: Kept, or_clone: bool = True) -> Kept:
    """With each repository where it is now. One that was moved comes before another clone of the same project."""
    for common in {each.common for each in record.shelves if not each.place.is_dir()}:
        lost = next(each for each in record.shelves if each.common == common)
        old = next((tree.source for tree in record.worktrees if lost.top.is_relative_to(tree.path)), common)
        nearby = moved.candidates(old)
        new = next((repo for repo in nearby if replace(lost, common=repo.common).place.is_dir()), None)
        if not new and or_clone:
            new = next((repo for repo in nearby if backup.suits(record.backup(lost), repo)), None)
        if new and new.common != common:
            record = _in(record, lost, new)
            if not layout.at(old):
                moved.record(old, new.project)
    return record


def has_repository(record: Kept, each: Shelf) -> bool:
    repo = layout.at(each.common)
    return each.place.is_dir() or bool(repo and backup.suits(record.backup(each), repo))


def _in(record: Kept, lost: Shelf, new: Checkout) -> Kept:
    shelf.repoint(record.attic, record.folder, {lost.common: new.common})
    ours = [each for each in record.shelves if each.common == lost.common]
    shelves = {
        each: replace(each, common=new.common, git_dir=new.common / "worktrees" / each.git_dir.name) for each in ours
    }
    for each in shelves.values():
        for git_dir in (each.place, record.backup(each) / "git"):
            shelf.free_submodules(git_dir)
    tops = {each.top for each in ours}
    record = replace(
        record,
        shelves=tuple(shelves.get(each, each) for each in record.shelves),
        worktrees=tuple(replace(tree, source=new.project) if tree.path in tops else tree for tree in record.worktrees),
    )
    archive_index.add(record)
    return record
