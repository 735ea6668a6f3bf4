"""Checking the store, and saving what can be read from a damaged one."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from ...base.errors import TessError
from ...base.text import count
from .. import store


def check() -> str:
    file = store.file()
    folder = next(place for place in file.parents if place.exists())
    if not os.access(folder, os.W_OK):
        raise TessError(f"{folder} cannot be written to; make it writable")
    if not file.exists():
        return "no sessions yet"
    if damage := _damage(file):
        raise TessError(f"{file} is damaged ({damage}); tess doctor --fix saves what can be read, and keeps the file")
    store.db()
    return str(file)


def rebuild() -> list[str]:
    """Set a damaged store aside, and copy each row that can still be read into a new one."""
    file = store.file()
    if not file.exists() or not _damage(file):
        return []
    aside = file.with_name(f"damaged-{time.strftime('%Y%m%d%H%M%S')}.db")
    for ending in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            os.rename(f"{file}{ending}", f"{aside}{ending}")
    store.disconnect()
    db, saved = store.db(), 0
    db.execute("PRAGMA foreign_keys = OFF")
    with closing(sqlite3.connect(aside)) as damaged, store.transaction():
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            columns = [name for name in _columns(damaged, table) if name in _columns(db, table)]  # it may be older
            names, places = ", ".join(f'"{name}"' for name in columns), ", ".join("?" * len(columns))
            for row in _rows(damaged, f"SELECT {names} FROM {table} NOT INDEXED"):
                with suppress(sqlite3.Error):
                    saved += db.execute(f"REPLACE INTO {table} ({names}) VALUES ({places})", row).rowcount
    db.execute("PRAGMA foreign_keys = ON")
    return [f"saved {count(saved, 'row')} of the store; the damaged file is {aside}"]


def _damage(file: Path) -> str:
    try:
        with closing(sqlite3.connect(file, timeout=10)) as db:
            verdict = str(db.execute("PRAGMA quick_check(1)").fetchone()[0])
    except sqlite3.OperationalError:  # locked or out of reach, which is no reason to set it aside
        raise
    except sqlite3.DatabaseError as error:
        return str(error)
    return "" if verdict == "ok" else verdict.splitlines()[-1]


def _columns(db: sqlite3.Connection, table: str) -> list[str]:
    with suppress(sqlite3.Error):
        return [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
    return []


def _rows(db: sqlite3.Connection, query: str) -> Iterator[tuple[object, ...]]:
    """From each end, up to the damage."""
    seen = set()
    for order in ("", "ORDER BY rowid DESC"):
        with suppress(sqlite3.Error):
            for row in db.execute(f"{query} {order}"):
                if row not in seen:
                    seen.add(row)
                    yield row
