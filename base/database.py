"""The doorway to SQLite: WAL, owner-only files and numbered migrations."""

import atexit
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import TessError, database_remedy
from .files import locked
from .paths import private

BUSY_SECONDS = 30
_per_file: dict[Path, threading.local] = {}


def connect(file: Path, migrations: Path) -> sqlite3.Connection:
    """This thread's connection, in autocommit, after any `NNN_name.sql` in `migrations` that it lacked."""
    mine: dict[str, sqlite3.Connection] = vars(_per_file.get(file) or _per_file.setdefault(file, threading.local()))
    if not mine:
        mine["db"] = _open(file, migrations)
    return mine["db"]


def disconnect(file: Path) -> None:
    """Forget every thread's connection to a file that has been moved or removed."""
    _per_file.pop(file, None)


def disconnect_all() -> None:
    _per_file.clear()


@atexit.register
def _close() -> None:
    """The last to close folds the log into the file. A log that stayed would spoil a file restored from a backup."""
    for mine in list(_per_file.values()):
        if db := vars(mine).pop("db", None):
            db.close()


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    """Take the write lock at once, so that what is read inside stays true until the commit."""
    if db.in_transaction:
        yield db
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield db


def _open(file: Path, migrations: Path) -> sqlite3.Connection:
    scripts = {int(name.partition("_")[0]): name for name in os.listdir(migrations) if name.endswith(".sql")}
    private(file.parent)
    try:
        db = sqlite3.connect(file, timeout=BUSY_SECONDS, isolation_level=None)
        db.row_factory = sqlite3.Row
        if _version(db) != max(scripts):
            with locked(file.with_suffix(".migrating")):
                _migrate(db, file, {number: migrations / name for number, name in scripts.items()})
    except sqlite3.OperationalError as error:
        raise TessError(f"cannot use {file}: {error}; {database_remedy(error)}") from error
    except sqlite3.DatabaseError as error:
        raise TessError(f"{file} is damaged ({error}); run tess doctor") from error
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA synchronous = NORMAL")
    return db


def _migrate(db: sqlite3.Connection, file: Path, scripts: dict[int, Path]) -> None:
    if _version(db) > max(scripts):
        raise TessError(f"{file} was written by a newer tess; run tess update")
    file.chmod(0o600)
    db.execute("PRAGMA journal_mode = WAL")
    for number, script in sorted(scripts.items()):
        if number > _version(db):
            with db:
                db.executescript(f"BEGIN IMMEDIATE; {script.read_text('utf-8')}\n; PRAGMA user_version = {number};")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
