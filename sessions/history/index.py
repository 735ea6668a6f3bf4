"""The index of past conversations: one SQLite file, which can always be made again from the transcripts."""

import sqlite3
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from ...base import database, paths
from . import passages

MIGRATIONS = Path(__file__).with_name("migrations")


class Document(NamedTuple):
    """A past conversation, or a note."""

    id: int
    kind: str
    """The agent's name."""
    key: str
    """The agent's own session id."""
    dir: str
    branch: str
    started: float
    updated: float
    summary: str
    passages: int


class Hit(NamedTuple):
    document: Document
    passage: int = 0
    """The id of the passage that matched best."""
    words: Sequence[str] = ()
    """How the words that were looked for begin."""
    likeness: float = 0
    """The cosine of the query and the document's nearest passage; 0 without vectors."""


def folder() -> Path:
    return paths.private(paths.private(paths.cache_dir()) / "history")


def file() -> Path:
    return paths.cache_dir() / "history/index.db"


def db() -> sqlite3.Connection:
    return database.connect(file(), MIGRATIONS)


def transaction() -> AbstractContextManager[sqlite3.Connection]:
    return database.transaction(db())


def version() -> int:
    """Changes when another process has written to the index."""
    return int(db().execute("PRAGMA data_version").fetchone()[0])


def documents(kinds: Collection[str], plain: bool = False) -> list[Document]:
    """Newest first. Of a conversation that is kept in two places, the later copy."""
    query = f"""SELECT id, kind, key, dir, branch, started, max(updated),
        iif(? OR written = '', plain, written), passages
        FROM documents WHERE listed AND kind IN ({", ".join("?" * len(kinds))}) GROUP BY kind, key ORDER BY 7 DESC"""
    return list(map(Document._make, db().execute(query, (plain, *kinds))))


def text(passage: int) -> str:
    row = db().execute("SELECT text FROM passages WHERE rowid = ?", (passage,)).fetchone()
    return row[0] if row else ""


def opening(document: int) -> str:
    row = texts(document).fetchone()
    return row[1] if row else ""


def texts(document: int) -> sqlite3.Cursor:
    """The id and text of each passage, in order."""
    return db().execute("SELECT rowid, text FROM passages WHERE rowid BETWEEN ? AND ?", passages.span(document))


def write_heading(document: int) -> None:
    """Make a document's title and summaries searchable."""
    parts = db().execute("SELECT plain, written FROM documents WHERE id = ?", (document,)).fetchone()
    heading, passage = "\n".join(filter(None, parts or ())), passages.heading(document)
    if heading != text(passage):
        db().execute("REPLACE INTO passages (rowid, text) VALUES (?, ?)", (passage, heading))
        db().execute("UPDATE documents SET encoded = NULL WHERE id = ?", (document,))


def remove(document: int) -> None:
    db().execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", passages.span(document))
    db().execute("DELETE FROM documents WHERE id = ?", (document,))
