"""The store: one SQLite file that holds every session and what belongs to it."""

import os
import sqlite3
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

from ...base import database, paths

MIGRATIONS = Path(__file__).with_name("migrations")


def file() -> Path:
    return _file(os.environ.get("HOME"))


@cache
def _file(_home: str | None) -> Path:
    """Making the path costs more than most queries."""
    return paths.state_dir() / "tess.db"


def db() -> sqlite3.Connection:
    return database.connect(file(), MIGRATIONS)


def disconnect() -> None:
    database.disconnect(file())


def transaction() -> AbstractContextManager[sqlite3.Connection]:
    return database.transaction(db())
