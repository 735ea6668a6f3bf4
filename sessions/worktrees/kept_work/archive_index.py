"""The list of features that were removed and can be brought back."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ... import store
from ...system.git.shelf import Shelf
from ..feature import Worktree
from . import schedule

_PATHS = {"folder", "attic", "source", "path", "top", "git_dir", "common"}


@dataclass(frozen=True)
class Kept:
    id: str
    feature: str
    closed: float
    folder: Path
    attic: Path
    """Where the folder is now, without the files that git can check out again."""
    worktrees: tuple[Worktree, ...]
    shelves: tuple[Shelf, ...]
    sessions: tuple[str, ...]
    holds: tuple[str, ...]

    def inside(self, path: Path) -> Path:
        """Where something that was in the folder is now."""
        return self.attic / path.relative_to(self.folder)

    @property
    def backups(self) -> Path:
        return self.attic.with_name(f"{self.attic.name}.git")

    def backup(self, shelf: Shelf) -> Path:
        return self.backups / shelf.id

    def json(self) -> str:
        return json.dumps(asdict(self), default=str)


def parse(text: str) -> Kept:
    def with_paths(values: dict[str, Any]) -> dict[str, Any]:
        return {key: Path(value) if key in _PATHS else value for key, value in values.items()}

    values = json.loads(text, object_hook=with_paths)
    values["worktrees"] = [Worktree(**tree) for tree in values["worktrees"]]
    values["shelves"] = [Shelf(**shelf) for shelf in values["shelves"]]
    values |= {key: tuple(value) for key, value in values.items() if isinstance(value, list)}
    return Kept(**values)


def everything() -> list[Kept]:
    """Newest first."""
    return [parse(text) for (text,) in store.db().execute("SELECT record FROM kept ORDER BY closed DESC")]


def called(name: str) -> list[Kept]:
    """The entries of a feature, newest first, or the one with that id."""
    query = "SELECT record FROM kept WHERE feature = ?1 OR id = ?1 ORDER BY closed DESC"
    return [parse(text) for (text,) in store.db().execute(query, (name,))]


def add(entry: Kept) -> None:
    store.db().execute("REPLACE INTO kept VALUES (?, ?, ?, ?)", (entry.id, entry.feature, entry.closed, entry.json()))


def delete(entry: Kept) -> None:
    store.db().execute("DELETE FROM kept WHERE id = ?", (entry.id,))
    schedule.remove(entry.id)
