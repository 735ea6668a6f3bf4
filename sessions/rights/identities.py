"""Tasks, and the tokens that bind a client to one. The store holds only a token's digest."""

import hashlib
import json
import secrets
import sqlite3
from pathlib import Path
from typing import NamedTuple

from ...base import files, paths
from ...base.errors import TessError, UsageError, unknown
from ...base.text import shorten
from .. import store
from ..store import records
from ..store.records import Record
from ..worktrees import feature
from . import receipts, token_folder

SERVER = "tess"  # the name that a lead knows the MCP server by


class Task(NamedTuple):
    """Its flags are the most that it can give to a session."""

    name: str
    digest: str = ""
    led: bool = False  # a lead's session holds it
    auto: bool = False
    readonly: bool = False
    can_deploy: bool = False
    budget: float | None = None  # what it has yet to hand out; a lead's is its own session's budget
    goal: str = ""  # until its lead has been sent it

    @property
    def token_file(self) -> Path:
        return token_folder() / self.name


def everything() -> list[Task]:
    return _select("1 ORDER BY rowid")


def find(name: str) -> Task | None:
    return next(iter(_select("name = ?", records.storable(name))), None)


def get(name: str) -> Task:
    if task := find(name.lower()):
        return task
    raise unknown("task", name, [task.name for task in everything()], "tess rights lists them")


def with_digest(digest: str) -> Task | None:
    return next(iter(_select("digest = ?", digest)), None)


def digest_of(token: str) -> str:
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()


def create(wanted: Task) -> Task:
    if not feature.is_name(wanted.name):
        raise UsageError(f'"{shorten(wanted.name, 60)}" cannot name a task; use letters, digits, . _ and -')
    if wanted.readonly and wanted.auto:
        raise UsageError("--readonly and --auto contradict each other; pass one of them")
    task = wanted._replace(name=wanted.name.lower())  # its file may lie on a disk that ignores case
    with store.transaction() as db:
        try:
            db.execute(f"INSERT INTO tasks VALUES ({', '.join('?' * len(task))})", task)
        except sqlite3.IntegrityError:
            raise TessError(
                f"there is already a task {task.name}; tess mcp rotate {task.name} renews its token"
            ) from None
        return _issue(task)


def rotate(task: Task) -> Task:
    """The task keeps its sessions. The old token, its leases and its requests end, and so does a lead's hold."""
    with store.transaction() as db:
        db.execute("DELETE FROM leases WHERE task = ?", (task.name,))
        db.execute("UPDATE tasks SET led = 0 WHERE name = ?", (task.name,))
        receipts.withdraw(task.name, "its token was rotated")
        return _issue(task)


def end(task: Task) -> None:
    """Its sessions run on. Their mark keeps them from a later task of this name, and from the user's own rights."""
    with store.transaction() as db:
        db.execute("DELETE FROM tasks WHERE name = ?", (task.name,))
        db.execute("UPDATE sessions SET owner = owner || ? WHERE owner = ?", (records.ENDED, task.name))
        receipts.withdraw(task.name, "its token was revoked")
        db.execute("UPDATE receipts SET task = task || ? WHERE task = ?", (records.ENDED, task.name))
    task.token_file.unlink(missing_ok=True)


def take_goal(task: Task) -> str:
    """Only the first to ask gets it."""
    taken = store.db().execute("UPDATE tasks SET goal = '' WHERE name = ? AND goal != ''", (task.name,)).rowcount
    return task.goal if taken else ""


def is_lead(record: Record) -> bool:
    return bool(record.owner) and SERVER in json.loads(record.extras).get("mcp", ())


def lead_of(task: Task) -> Record | None:
    return next(filter(is_lead, records.owned_by(task.name)), None)


def workers(task: Task) -> list[Record]:
    return [record for record in records.owned_by(task.name) if not is_lead(record)]


def _issue(task: Task) -> Task:
    token = f"tess_{secrets.token_urlsafe(32)}"
    store.db().execute("UPDATE tasks SET digest = ? WHERE name = ?", (digest_of(token), task.name))
    paths.private(token_folder())
    files.write_text(task.token_file, f"{token}\n", 0o600)
    return get(task.name)


def _select(condition: str, *values: str) -> list[Task]:
    rows = store.db().execute(f"SELECT {', '.join(Task._fields)} FROM tasks WHERE {condition}", values)
    return [Task(*row) for row in rows]
