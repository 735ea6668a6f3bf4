"""A feature: one branch name, with a worktree at `<root>/<feature>/<repo>` in each of its repositories."""

import os
import re
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from ...base import paths, settings
from ...base.errors import TessError
from ...base.text import shorten
from .. import store
from ..store import records
from ..store.records import Record
from ..system.git import hooks, layout
from . import moved, repos

FIRST_PORT = 4100
MAX_NAME_LENGTH = 100


@dataclass(frozen=True)
class Worktree:
    repo: str
    source: Path
    """The main checkout, or the bare repository."""
    path: Path
    branch: str
    base: str = ""
    """Empty for the repository's default branch."""
    port: int = 0
    own_branch: bool = False

    @property
    def present(self) -> bool:
        return layout.at(self.path) is not None

    def git_dirs(self) -> list[Path]:
        """The folders outside the worktree that a commit writes to."""
        checkout = layout.at(self.path)
        return list(dict.fromkeys([checkout.common, checkout.git_dir])) if checkout else []


@dataclass(frozen=True)
class Feature:
    name: str
    """Empty for a folder of the user's own, which tess never removes."""
    dir: Path
    """Where an agent runs: the worktree, or the folder that holds several."""
    worktrees: tuple[Worktree, ...]

    @property
    def folder(self) -> Path:
        return self.worktrees[0].path.parent

    @property
    def root(self) -> Path:
        """`dir`, before a spawn from a folder within the repository has narrowed it."""
        return of(self.name, self.worktrees).dir if self.name else self.dir

    @property
    def port(self) -> int:
        return self.worktrees[0].port if self.worktrees else 0

    @property
    def branch(self) -> str:
        return self.worktrees[0].branch if self.worktrees else ""

    @property
    def project(self) -> Path:
        return self.worktrees[0].source if self.worktrees else self.dir

    def environment(self, worktree: Worktree | None = None) -> dict[str, str]:
        if not self.name:
            return {}
        port = str(worktree.port if worktree else self.port)
        each = {port_variable(tree): str(tree.port) for tree in self.worktrees}
        for_git = hooks.environment(tree.path for tree in self.worktrees)
        return {"PORT": port, "TESS_PORT": port, "TESS_FEATURE": self.name, **each, **for_git}

    def like(self, cwd: Path) -> Path:
        """Its counterpart of a folder in another checkout of its repository, or else the nearest that it has."""
        here = layout.around(cwd)
        if not here or not self.name or len(self.worktrees) > 1 or here.project != self.project:
            return self.dir
        parts = cwd.resolve().relative_to(here.top).parts
        folders = (self.dir.joinpath(*parts[:depth]) for depth in range(len(parts), 0, -1))
        return next((folder for folder in folders if folder.is_dir() and folder.resolve() == folder), self.dir)


def of(name: str, worktrees: Iterable[Worktree]) -> Feature:
    trees = tuple(worktrees)
    return Feature(name, trees[0].path.parent if trees[1:] else trees[0].path, trees)


def in_place(folder: Path) -> Feature:
    """A folder that the user chose, with the checkout that it lies in."""
    from ..system.git import refs

    checkout = layout.around(folder)
    if checkout is None or checkout.top == checkout.common:
        return Feature("", folder, ())
    tree = Worktree(repos.name_of(checkout.project), checkout.project, checkout.top, refs.current(checkout.top))
    return Feature("", folder, (tree,))


def port_variable(worktree: Worktree) -> str:
    return "TESS_PORT_" + re.sub(r"[^A-Z0-9]", "_", worktree.repo.upper())


def folder_for(name: str) -> Path:
    return paths.worktree_root().resolve() / name


def is_name(name: str) -> bool:
    legal_branch = ".." not in name and not name.endswith((".", ".lock")) and name != "HEAD"
    return legal_branch and len(os.fsencode(name)) <= MAX_NAME_LENGTH and bool(re.fullmatch(r"\w[\w.-]*", name))


def check_name(name: str) -> None:
    if not is_name(name):
        rule = f"up to {MAX_NAME_LENGTH} letters, digits, . _ and -, starting with neither . nor -"
        raise TessError(f'"{shorten(name, 60)}" cannot name a branch; use {rule}')
    if folder_for(name) == repos.core().resolve():
        raise TessError(f'"{name}" is the folder of your source repositories; choose another name')


def stored(name: str) -> Feature | None:
    rows = store.db().execute("SELECT * FROM worktrees WHERE feature = ? ORDER BY rowid", (name,)).fetchall()
    return of(rows[0]["feature"], map(_worktree, rows)) if rows else None


def find(name: str) -> Feature | None:
    """The feature of that name. Worktrees that the earlier tess left in its folder are taken over."""
    known = stored(name)
    for tree in known.worktrees if known else ():
        if not tree.present and (tree.path / ".git").is_file() and moved.follow(tree.source, tree.path):
            known = stored(name)
    if not is_name(name):
        return known
    recorded = {tree.path for tree in known.worktrees} if known else set()
    if found := [tree for tree in _on_disk(known.name if known else name) if tree.path not in recorded]:
        return save(name, found)
    return known


def everything() -> list[Feature]:
    """As `find` gives each. One whose folder holds just what is recorded needs no closer look."""
    root, found = paths.worktree_root().resolve(), []
    for name in names():
        known = stored(name)
        found.append(known if known and _is_as_recorded(known, f"{root}/{name}") else find(name))
    return list(filter(None, found))


def _is_as_recorded(known: Feature, folder: str) -> bool:
    recorded = {str(tree.path) for tree in known.worktrees}
    with suppress(OSError), os.scandir(folder) as entries:
        if all(entry.path in recorded or not entry.is_dir() for entry in entries):
            return all(layout.leads_somewhere(tree.path) for tree in known.worktrees)
    return False


def holding(path: Path) -> Feature | None:
    """The feature whose folder a path lies in."""
    for folder in (path, *path.parents):
        if (found := stored(folder.name)) and found.folder == folder:
            return found
    return None


def names() -> list[str]:
    known = {row[0] for row in store.db().execute("SELECT feature FROM worktrees")}
    root = paths.worktree_root()
    others = [name for name in os.listdir(root) if name not in known and is_name(name)] if root.is_dir() else []
    return sorted(known | set(filter(_on_disk, others)))


def taken(name: str) -> bool:
    """In use, or kept for reopening."""
    kept = store.db().execute("SELECT 1 FROM kept WHERE feature = ?", (name,)).fetchone()
    return bool(kept or stored(name) or folder_for(name).exists())


def save(name: str, worktrees: Iterable[Worktree]) -> Feature:
    """Record the worktrees that are new, each with a port that no other has."""
    with store.transaction() as db:
        for tree in worktrees:
            row = astuple(replace(tree, port=_free_port(db, tree.port)))
            values = [str(value) if isinstance(value, Path) else value for value in row]
            db.execute("INSERT OR IGNORE INTO worktrees VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (name, *values))
            repos.remember(tree.repo, tree.source)
        saved = stored(name)
    assert saved is not None
    return saved


def forget(worktrees: Iterable[Worktree]) -> None:
    with store.transaction() as db:
        for tree in worktrees:
            db.execute("DELETE FROM worktrees WHERE path = ?", (str(tree.path),))
            db.execute("DELETE FROM shipped WHERE path = ?", (str(tree.path),))
            db.execute("DELETE FROM changes WHERE dir IN (?, ?)", (str(tree.path), str(tree.path.parent)))


def _worktree(row: sqlite3.Row) -> Worktree:
    _feature, repo, source, path, branch, base, port, own_branch = row
    return Worktree(repo, Path(source), Path(path), branch, base, port, bool(own_branch))


def _on_disk(name: str) -> list[Worktree]:
    folder = folder_for(name)
    if folder == repos.core().resolve() or not os.access(folder, os.R_OK) or not folder.is_dir() or layout.at(folder):
        return []
    checkouts = filter(None, (layout.at(path) for path in sorted(folder.iterdir()) if not path.is_symlink()))
    return [Worktree(found.top.name, found.project, found.top, name) for found in checkouts if found.linked]


def _free_port(db: sqlite3.Connection, preferred: int) -> int:
    import socket

    used = {row[0] for row in db.execute("SELECT port FROM worktrees")}
    first = int(settings.number("FIRST_PORT", FIRST_PORT))
    for port in filter(None, (preferred, *range(first, 65536))):
        if port not in used:
            with socket.socket() as probe:
                try:
                    probe.bind(("127.0.0.1", port))
                except OSError:
                    continue
            return port
    raise TessError(f"no port from {first} up is free; lower TESS_FIRST_PORT")


def occupants(feature: Feature) -> list[Record]:
    """The sessions of a feature, and those that were started in its folder."""
    return [record for record in records.open_sessions() if Path(record.dir).is_relative_to(feature.folder)]
