"""The store: one SQLite file that holds every session and what belongs to it."""

import sqlite3
from contextlib import AbstractContextManager
from pathlib import Path

from ...base import database, paths

MIGRATIONS = Path(__file__).with_name("migrations")


def file() -> Path:
    return paths.state_dir() / "tess.db"


def db() -> sqlite3.Connection:
    return database.connect(file(), MIGRATIONS)


def disconnect() -> None:
    database.disconnect(file())


def transaction() -> AbstractContextManager[sqlite3.Connection]:
    return database.transaction(db())
