"""Who an MCP client is to tess: a name, rights and a token. The table `tasks` holds them, with the token's digest."""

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


class Identity(NamedTuple):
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


def everything() -> list[Identity]:
    return _select("1 ORDER BY rowid")


def find(name: str) -> Identity | None:
    return next(iter(_select("name = ?", records.storable(name))), None)


def get(name: str) -> Identity:
    if identity := find(name.lower()):
        return identity
    raise unknown("client", name, [identity.name for identity in everything()], "tess rights lists them")


def with_digest(digest: str) -> Identity | None:
    return next(iter(_select("digest = ?", digest)), None)


def digest_of(token: str) -> str:
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()


def create(wanted: Identity) -> Identity:
    if not feature.is_name(wanted.name):
        raise UsageError(f'"{shorten(wanted.name, 60)}" cannot name a client; use letters, digits, . _ and -')
    if wanted.readonly and wanted.auto:
        raise UsageError("--readonly and --auto contradict each other; pass one of them")
    identity = wanted._replace(name=wanted.name.lower())  # its file may lie on a disk that ignores case
    with store.transaction() as db:
        try:
            db.execute(f"INSERT INTO tasks VALUES ({', '.join('?' * len(identity))})", identity)
        except sqlite3.IntegrityError:
            raise TessError(
                f"there is already a client {identity.name}; tess mcp rotate {identity.name} renews its token"
            ) from None
        return _issue(identity)


def rotate(identity: Identity) -> Identity:
    """The client keeps its sessions. The old token, its leases and its requests end, and so does a lead's hold."""
    with store.transaction() as db:
        db.execute("DELETE FROM leases WHERE task = ?", (identity.name,))
        db.execute("UPDATE tasks SET led = 0 WHERE name = ?", (identity.name,))
        receipts.withdraw(identity.name, "its token was rotated")
        return _issue(identity)


def end(identity: Identity) -> None:
    """Its sessions run on. Their mark keeps them from a later client of this name, and from the user's own rights."""
    with store.transaction() as db:
        db.execute("DELETE FROM tasks WHERE name = ?", (identity.name,))
        db.execute("UPDATE sessions SET owner = owner || ? WHERE owner = ?", (records.ENDED, identity.name))
        receipts.withdraw(identity.name, "its token was revoked")
        db.execute("UPDATE receipts SET task = task || ? WHERE task = ?", (records.ENDED, identity.name))
    identity.token_file.unlink(missing_ok=True)


def take_goal(identity: Identity) -> str:
    """Only the first to ask gets it."""
    taken = store.db().execute("UPDATE tasks SET goal = '' WHERE name = ? AND goal != ''", (identity.name,)).rowcount
    return identity.goal if taken else ""


def is_lead(record: Record) -> bool:
    return bool(record.owner) and SERVER in json.loads(record.options.extras).get("mcp", ())


def lead_of(identity: Identity) -> Record | None:
    return next(filter(is_lead, records.owned_by(identity.name)), None)


def workers(identity: Identity) -> list[Record]:
    return [record for record in records.owned_by(identity.name) if not is_lead(record)]


def _issue(identity: Identity) -> Identity:
    token = f"tess_{secrets.token_urlsafe(32)}"
    store.db().execute("UPDATE tasks SET digest = ? WHERE name = ?", (digest_of(token), identity.name))
    paths.private(token_folder())
    files.write_text(identity.token_file, f"{token}\n", 0o600)
    return get(identity.name)


def _select(condition: str, *values: str) -> list[Identity]:
    rows = store.db().execute(f"SELECT {', '.join(Identity._fields)} FROM tasks WHERE {condition}", values)
    return [Identity(*row) for row in rows]
