"""The index of past conversations: one SQLite file, which can always be made again from the transcripts."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache, wraps
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

from ....base import database, paths
from ....base.errors import TessError
from . import passages

MIGRATIONS = Path(__file__).with_name("migrations")
P = ParamSpec("P")
T = TypeVar("T")
_rows: dict[object, tuple[int, int, dict[int, Any]]] = {}
"""By query: the index that it was asked of, the last change by then, and its rows."""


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
    covered: float = 0
    """The largest share of the query's words, weighted by rarity, in one passage. Everyday words never reach 1."""
    score: float = 0
    """The difference between two hits' scores is the logarithm of the odds between them."""


def folder() -> Path:
    return paths.private(paths.private(paths.cache_dir()) / "history")


def db() -> sqlite3.Connection:
    """An index that is damaged, or is a later version's, is begun again."""
    file = _file(os.environ.get("HOME"))
    try:
        return database.connect(file, MIGRATIONS)
    except TessError as error:
        if isinstance(error.__cause__, sqlite3.OperationalError):  # a full disk, say
            raise
        discard()
        return database.connect(file, MIGRATIONS)


@contextmanager
def mending() -> Iterator[None]:
    """Throw the index away if the block finds it damaged."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_CORRUPT:
            raise
        discard()
        raise TessError("the index of past sessions was damaged; try again, and it is made anew") from error


def discard() -> None:
    for file in folder().glob("index.db*"):
        file.unlink(missing_ok=True)
    database.disconnect(folder() / "index.db")


@cache
def _file(_home: str | None) -> Path:
    """Making the path costs more than most queries."""
    return folder() / "index.db"


def transaction() -> AbstractContextManager[sqlite3.Connection]:
    return database.transaction(db())


def version() -> int:
    """Changes with any change to a document, whichever process makes it."""
    return int(db().execute("SELECT mark FROM changes ORDER BY at DESC LIMIT 1").fetchone()[0])


def until_changed(function: Callable[P, T]) -> Callable[P, T]:
    """Remember the results of a function of the index alone, for as long as the index stays as it is."""
    kept: dict[int, dict[object, T]] = {}

    @wraps(function)
    def remembering(*args: P.args, **named: P.kwargs) -> T:
        if (results := kept.get(now := version())) is None:
            kept.clear()
            results = kept[now] = {}
        if (key := (args, *named.items())) not in results:
            results[key] = function(*args, **named)
        return results[key]

    return remembering


def rows(query: str, make: Callable[[Sequence[Any]], T], *values: object) -> Mapping[int, T]:
    """A query's rows by their first column, a document's `id`. Only those of changed documents are read again."""
    marks = "SELECT mark, (SELECT max(at) FROM changes) FROM changes WHERE document = 0"
    index, latest = db().execute(marks).fetchone()
    same, since, known = _rows.get((query, make, values), (None, 0, {}))
    since, known = (since, dict(known)) if same == index else (0, {})
    for (document,) in db().execute("SELECT document FROM changes WHERE at > ?", (since,)) if known else ():
        known.pop(document, None)
    changed = f"SELECT * FROM ({query}) WHERE id IN (SELECT document FROM changes WHERE at > {since})"
    known |= {row[0]: make(row) for row in db().execute(changed if since else query, values)}
    _rows[query, make, values] = index, latest, known
    return known


def documents(kinds: Collection[str], plain: bool = False) -> list[Document]:
    """Newest first. Of a conversation that is kept in two places, the later copy."""
    query = f"""SELECT id, kind, key, dir, branch, started, updated, iif(? OR written = '', plain, written), passages
        FROM documents WHERE listed AND kind IN ({", ".join("?" * len(kinds))})"""
    found = sorted(rows(query, Document._make, plain, *kinds).values(), key=attrgetter("updated", "id"), reverse=True)
    latest: dict[tuple[str, str], Document] = {}
    return [each for each in found if latest.setdefault((each.kind, each.key), each) is each]


def text(passage: int) -> str:
    row = db().execute("SELECT text FROM passages WHERE rowid = ?", (passage,)).fetchone()
    return row[0] if row else ""


def around(passage: int) -> list[tuple[int, str]]:
    """The id and text of a passage and of the two after it."""
    query = "SELECT rowid, text FROM passages WHERE rowid >= ? AND rowid <= ? LIMIT 3"
    return list(map(tuple, db().execute(query, (passage, passages.heading(passage >> passages.DOCUMENT_SHIFT)))))


def last(document: int) -> list[tuple[int, str]]:
    """The id and text of the last passage that was said, if there is one."""
    query = f"""SELECT rowid, text FROM passages WHERE rowid >= ? AND rowid < ?
        AND rowid & {passages.SPEAKER_MASK} != {passages.Speaker.DEEDS} ORDER BY rowid DESC LIMIT 1"""
    return list(map(tuple, db().execute(query, passages.span(document))))


def texts(document: int) -> sqlite3.Cursor:
    """The id and text of each passage, in order."""
    return db().execute("SELECT rowid, text FROM passages WHERE rowid BETWEEN ? AND ?", passages.span(document))


def write_heading(document: int) -> None:
    """Make a document's summaries searchable, and the names of its folder and its branch."""
    query = "SELECT plain, written, dir, branch FROM documents WHERE id = ?"
    plain, written, folder, branch = db().execute(query, (document,)).fetchone()
    place = f"{folder.rpartition('/')[2]} {'' if branch in ('main', 'master', 'HEAD') else branch}".strip()
    heading, passage = "\n".join(filter(None, (plain, written, place))), passages.heading(document)
    if heading != text(passage):
        db().execute("REPLACE INTO passages (rowid, text) VALUES (?, ?)", (passage, heading))
        db().execute("UPDATE documents SET encoded = NULL WHERE id = ?", (document,))


def erase(document: int) -> None:
    """Remove a document whose source is gone. Its text is overwritten at once, and its words by the next `scrub`."""
    want_scrub()
    db().execute("PRAGMA secure_delete = ON")
    remove(document)


def remove(document: int) -> None:
    db().execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", passages.span(document))
    db().execute("DELETE FROM sketches WHERE passage BETWEEN ? AND ?", passages.span(document))
    db().execute("DELETE FROM documents WHERE id = ?", (document,))


def want_scrub() -> None:
    (folder() / "unscrubbed").touch()


def unscrubbed() -> bool:
    return (folder() / "unscrubbed").exists()


def scrub() -> None:
    """Rewrite the full-text index in one piece, which is quicker to search and has no word of a removed passage."""
    (folder() / "unscrubbed").unlink(missing_ok=True)
    db().execute("PRAGMA secure_delete = ON")
    db().execute("INSERT INTO passages (passages) VALUES ('optimize')")
    db().execute("PRAGMA wal_checkpoint(TRUNCATE)")
