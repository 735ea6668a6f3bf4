"""Finding a repository again after its main checkout was renamed, moved or cloned afresh."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .. import store
from ..system.git import layout
from ..system.git.layout import Checkout
from . import repos

MAX_FOLDERS = 3000


def candidates(old: Path) -> list[Checkout]:
    """The repositories that might be the one that was at `old`, the likeliest first."""
    here = None
    with suppress(OSError):
        here = repos.project_of(Path.cwd())
    places = dict.fromkeys([old, *filter(None, [here]), *repos.known(), *_near(old)])
    return [checkout for checkout in map(_checkout, places) if checkout and not checkout.linked]


def follow(old: Path, worktree: Path) -> bool:
    """If some repository still lists this worktree, join all of its worktrees to it again."""
    for new in candidates(old):
        linked = layout.linked_checkouts(new.common)
        if any(checkout.top == worktree for checkout in linked):
            from ..system.git import shelf

            for checkout in linked:
                if (was := layout.git_dir_of(checkout.top)) and not was.exists():
                    shelf.repoint(checkout.top, checkout.top, {was: checkout.git_dir})
                    shelf.free_submodules(checkout.git_dir)
            record(old, new.project)
            return True
    return False


def record(old: Path, new: Path) -> None:
    """Trust is not carried over."""
    with store.transaction() as db:
        for table, column in (("worktrees", "source"), ("sessions", "project"), ("repos", "source")):
            db.execute(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?", (str(new), str(old)))


def _checkout(folder: Path) -> Checkout | None:
    try:
        return layout.at(folder.resolve())
    except OSError:
        return None


def _near(old: Path) -> Iterator[Path]:
    """Below the nearest folder that is still there, and one level deeper than the repository was."""
    top = next(folder for folder in old.parents if os.path.isdir(folder))
    depth, todo = len(old.parts) + 1, deque([top])
    for _ in range(MAX_FOLDERS):
        if not todo:
            return
        if _checkout(folder := todo.popleft()) and folder != top:
            yield folder
        elif len(folder.parts) < depth:
            with suppress(OSError), os.scandir(folder) as entries:
                todo += sorted(Path(e) for e in entries if e.is_dir(follow_symlinks=False) and e.name[0] != ".")
