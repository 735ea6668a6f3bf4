"""Removing worktrees that were just made, when what they were made for has failed."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..store.journal import Entry
from ..system import folders
from ..system.git import layout, registry
from . import feature as features
from . import layout_guide
from .feature import Worktree
from .kept_work import archive, unmerged
from .setup import installs


def unmake(entry: Entry, name: str, made: Sequence[Path], unused: bool = False) -> None:
    """Remove worktrees that were just made. Unless they are known to be `unused`, any work in them is kept."""
    feature = features.stored(name)
    trees = [tree for tree in feature.worktrees if tree.path in made] if feature else []
    for tree in trees:
        installs.cancel(tree)
    if feature and not unused and (holds := [text for tree in filter(_whole, trees) for text in unmerged.within(tree)]):
        if len(trees) == len(feature.worktrees):
            archive.put_away(entry, feature, holds)
    elif feature and trees:
        entry.write("make", feature=name, made=made)
        for tree in trees:
            _remove(tree)
        if len(trees) == len(feature.worktrees):
            _remove_folder(feature.folder)
        features.forget(trees)
        if rest := features.stored(name):
            layout_guide.write(rest)
    entry.clear()


def _whole(tree: Worktree) -> bool:
    """git writes the index last."""
    checkout = layout.at(tree.path)
    return bool(checkout and (checkout.git_dir / "index").exists())


def _remove(tree: Worktree) -> None:
    if known := registry.entry_for(tree.source, tree.path):
        with registry.held(tree.source):
            shutil.rmtree(known.git_dir)
    folders.delete(tree.path)
    archive.delete_merged_branch(tree)


def _remove_folder(folder: Path) -> None:
    with suppress(OSError):
        for file in filter(layout_guide.is_untouched, list(folder.iterdir())):
            file.unlink()
        folder.rmdir()
