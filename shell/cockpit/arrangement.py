"""How the user has arranged the cockpit: the projects that were added, and the sessions that are hidden."""

from collections.abc import Iterable
from pathlib import Path

from ...base.errors import TessError
from ...sessions import store
from ...sessions.worktrees import repos


def projects() -> list[str]:
    return [path for (path,) in store.db().execute("SELECT path FROM projects")]


def add_project(folder: Path) -> Path:
    project = repos.project_of(folder) if folder.is_dir() else None
    if project is None:
        raise TessError(f"{folder} is not in a git repository; give the folder of one")
    store.db().execute("REPLACE INTO projects VALUES (?)", (str(project),))
    repos.remember(repos.name_of(project), project)
    return project


def drop_project(project: str) -> None:
    store.db().execute("DELETE FROM projects WHERE path = ?", (project,))


def hidden() -> frozenset[str]:
    return frozenset(session for (session,) in store.db().execute("SELECT session FROM hidden"))


def hide_only(ids: Iterable[str]) -> None:
    with store.transaction() as db:
        db.execute("DELETE FROM hidden")
        db.executemany("INSERT INTO hidden SELECT id FROM sessions WHERE id = ?", ((id,) for id in set(ids)))
