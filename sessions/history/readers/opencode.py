"""OpenCode's conversations: rows of its database, or earlier a tree of JSON files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path

import orjson

from .deeds import Call
from .reader import Reader, Reading, Record, Source, Turn, files, home, json_file, moment, said, string

_IN_DATABASE = ".db#"
# A session's own time stands still while a reply streams into its parts.
_SESSIONS = """SELECT session.id, max(session.time_updated, coalesce(part.time_updated, 0)), coalesce(part.rowid, 0)
    FROM session LEFT JOIN part ON part.rowid = (SELECT max(rowid) FROM part WHERE session_id = session.id)"""
_SESSION = """SELECT id, directory, title, (SELECT id FROM session WHERE id = own.parent_id) AS parentID
    FROM session AS own WHERE id = ?"""
_TEXTS = """SELECT message.id, message.data, part.data FROM part JOIN message ON message.id = part.message_id
    WHERE part.session_id = ? AND json_valid(message.data)
    AND CASE WHEN json_valid(part.data) THEN json_extract(part.data, '$.type') IN ('text', 'tool') END
    ORDER BY message.time_created, message.id, part.time_created, part.id"""


class OpenCode(Reader):
    def sources(self) -> Iterator[Source]:
        root = home("XDG_DATA_HOME", ".local/share") / "opencode"
        yield from files(root, "storage/session/*/*.json")
        for database in files(root, "opencode*.db"):
            for key, updated, size in _rows(database.path, _SESSIONS):
                yield Source(f"{database.path}#{key}", moment(updated), size)

    def records(self, source: Source, reading: Reading) -> Iterator[Record]:
        return _from_database(source.path) if _IN_DATABASE in source.path else _from_files(Path(source.path))

    def calls(self, record: Record) -> Iterator[Call]:
        for part in record.get("parts", ()):
            if part.get("type") == "tool":
                yield Call(
                    string(part.get("callID")), part["tool"], part["state"]["input"], part["state"].get("output")
                )

    def turn(self, record: Record, reading: Reading) -> Turn | None:
        if "role" not in record:
            reading.key, reading.dir = string(record["id"]), string(record.get("directory"))
            reading.hidden = bool(record.get("parentID"))
            reading.title = "" if record["title"].startswith("New session - ") else record["title"]
        elif record["role"] in ("user", "assistant") and record.get("summary") is not True:
            record["time"] = record.get("time", {}).get("created")
            return said(record["role"], record["parts"])
        return None


def _rows(database: str, query: str, *values: str) -> Iterator[sqlite3.Row]:
    try:
        with closing(sqlite3.connect(f"{Path(database).as_uri()}?mode=ro", uri=True)) as db:
            db.row_factory = sqlite3.Row
            yield from db.execute(query, values)
    except sqlite3.Error:
        return


def _from_database(path: str) -> Iterator[Record]:
    database, _, key = path.rpartition("#")
    yield from map(dict, _rows(database, _SESSION, key))
    for (_, data), parts in groupby(_rows(database, _TEXTS, key), lambda row: row[:2]):
        if isinstance(message := orjson.loads(data), dict):
            yield message | {"parts": [orjson.loads(row[2]) for row in parts]}


def _from_files(file: Path) -> Iterator[Record]:
    def within(kind: str, owner: Record) -> list[Record]:
        return [json_file(each) for each in sorted((file.parents[2] / kind / string(owner.get("id"))).glob("*.json"))]

    def created(message: Record) -> float:
        return moment(time.get("created")) if isinstance(time := message.get("time"), dict) else 0

    yield (session := json_file(file))
    for message in sorted(within("message", session), key=created):
        yield message | {"parts": within("part", message)}
