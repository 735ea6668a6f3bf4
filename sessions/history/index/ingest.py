"""Bringing the index's words up to date with the transcripts."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from math import inf
from typing import NamedTuple
from zlib import crc32

import orjson

from ....base.files import locked
from ....models.llm import summarizer
from ...store.queue import without_tokens
from .. import index
from ..readers import DOCUMENTS, Turn
from ..readers.reader import MISSHAPEN, Reading, Source
from . import carried_vectors, passages

Progress = Callable[[str, int, int], None]
"""Takes what is being done, and how many conversations are done and in all."""

BYTES_PER_SECOND = 50e6  # a low guess, to tell what fits before a deadline
COMMIT_SECONDS = 0.5
FINGERPRINT_BYTES = 1024
MANY_SOURCES = 200  # reading this many leaves the full-text index in pieces


@dataclass
class _State(Reading):
    """All that it takes to go on reading a conversation later."""

    fingerprint: int = 0
    passages: int = 0
    prompts: list[str] = field(default_factory=list)
    ending: str = ""


class _Job(NamedTuple):
    kind: str
    source: Source
    document: int | None
    size_read: int


def catch_up(kinds: Collection[str], seconds: float = inf, progress: Progress | None = None) -> bool:
    """Read what is new, newest first, and tell whether that was all.

    What does not fit in `seconds` is still listed, by its first prompt.
    """
    deadline = time.monotonic() + seconds
    first_use = not index.db().execute("SELECT 1 FROM documents WHERE NOT away").fetchone()
    with locked(index.folder() / "reading.lock", wait=seconds == inf or first_use) as held:
        if not held:
            return False
        jobs = sorted((job for kind in kinds for job in _changes(kind)), key=lambda job: -job.source.modified)
        left = _read_until(deadline, jobs, progress)
        if len(jobs) - len(left) >= MANY_SOURCES:
            index.want_scrub()
        with index.transaction():
            for job in left:
                if job.document is None:
                    _glance(job)
                else:
                    index.db().execute("UPDATE documents SET modified = NULL WHERE id = ?", (job.document,))
            for kind in kinds:
                _retitle(kind)
    return not left


def _changes(kind: str) -> list[_Job]:
    """The sources that are new or changed. Those that are gone leave the index, and those elsewhere are set aside."""
    sources, settled = list(DOCUMENTS[kind].sources()), _settled()
    if sources == settled.get(kind):
        return []
    rows = index.rows("SELECT id, path, modified, size, away FROM documents WHERE kind = ?", tuple, kind)
    known, jobs, back = {row[1]: row for row in rows.values()}, [], []
    for source in sources:
        document, _, modified, size, away = known.pop(source.path, (None, None, None, None, False))
        if away:
            back.append((document, source))
        if modified != source.modified or size != source.size:
            jobs.append(_Job(kind, source, document, size or 0))
    gone = {document for document, path, *_ in known.values() if not os.path.exists(path)}
    if leaving := [document for document, *_, away in known.values() if document in gone or not away]:
        with index.transaction():
            for document in leaving:
                (index.erase if document in gone else _set_aside)(document)
    if back:
        with index.transaction():
            for document, source in back:
                _bring_back(document, source)
    if not (known or back or jobs):
        settled[kind] = sources
    return jobs


def _set_aside(document: int) -> None:
    index.db().execute("UPDATE documents SET away = 1, listed = 0 WHERE id = ?", (document,))


def _bring_back(document: int, source: Source) -> None:
    index.db().execute("UPDATE documents SET away = 0 WHERE id = ?", (document,))
    if state := _saved(document):
        _describe(document, source, state)


@index.until_changed
def _settled() -> dict[str, list[Source]]:
    """By kind, the sources that the index as it stands has been found to hold whole."""
    return {}


def _read_until(deadline: float, jobs: list[_Job], progress: Progress | None) -> list[_Job]:
    """Returns the jobs that there was no time for."""
    left, done = [], 0
    while done < len(jobs):
        commit_at = time.monotonic() + COMMIT_SECONDS
        with index.transaction():
            while done < len(jobs) and (now := time.monotonic()) < commit_at:
                job, done = jobs[done], done + 1
                if now + max(job.source.size - job.size_read, 0) / BYTES_PER_SECOND < deadline:
                    _read(job)
                else:
                    left.append(job)
        if progress and done < len(jobs):
            progress("reading past sessions", done, len(jobs))
    return left


def _read(job: _Job) -> None:
    document, state, vectors = _resume(job)
    pieces = islice(_pieces(job, state), passages.HEADING_PLACE - state.passages)

    def rows() -> Iterator[tuple[int, str]]:
        for speaker, text in pieces:
            yield passages.identify(document, state.passages, speaker), text
            state.passages += 1

    index.db().executemany("INSERT INTO passages (rowid, text) VALUES (?, ?)", rows())
    carried_vectors.give(document, vectors)
    state.fingerprint = _fingerprint(job.source.path, state.offset)
    _describe(document, job.source, state)
    _save(document, state)
    query = "UPDATE documents SET modified = ?, size = ? WHERE id = ?"
    index.db().execute(query, (job.source.modified, job.source.size, document))


def _pieces(job: _Job, state: _State) -> Iterator[tuple[passages.Speaker, str]]:
    """What was newly said, and then what was newly done."""
    known = len(state.deeds)
    yield from passages.split(_turns(job, state))
    if state.passages and not state.hidden:
        yield from passages.of_deeds(state.deeds[known:])


def _glance(job: _Job) -> None:
    state = _State()
    for _ in _turns(job, state):
        break
    _describe(_add(job), job.source, state)


def _resume(job: _Job) -> tuple[int, _State, carried_vectors.Vectors]:
    """Where the last reading stopped, or a new start with the old vectors if the source was rewritten."""
    if job.document is None:
        return _add(job), _State(), {}
    if not (state := _saved(job.document)):
        return job.document, _State(), {}
    grown = DOCUMENTS[job.kind].appends(job.source) and job.source.size > job.size_read
    if grown and state.fingerprint == _fingerprint(job.source.path, state.offset):
        return job.document, state, {}
    vectors = carried_vectors.take(job.document)
    index.remove(job.document)
    return _add(job), _State(), vectors


def _turns(job: _Job, state: _State) -> Iterable[Turn]:
    """The new turns, of which the state keeps what a summary needs. A file that cannot be read has none."""
    with suppress(OSError, *MISSHAPEN):
        for turn in DOCUMENTS[job.kind].turns(job.source, state):
            if state.hidden:
                return
            if turn.role == "assistant":
                state.ending = turn.text[: summarizer.TURN_CHARACTERS]
            elif len(state.prompts) < summarizer.FIRST_PROMPTS:
                state.prompts.append(turn.text[: summarizer.TURN_CHARACTERS])
            yield turn


def _add(job: _Job) -> int:
    query = "INSERT INTO documents (kind, path) VALUES (?, ?)"
    return index.db().execute(query, (job.kind, job.source.path)).lastrowid or 0


def _describe(document: int, source: Source, state: _State) -> None:
    listed = bool(state.key and (state.prompts or state.ending))
    updated = min(state.spoke_at, source.modified) if state.passages and state.spoke_at else source.modified
    plain = summarizer.plain(without_tokens(state.title), state.prompts, state.ending)
    started = min(state.started or updated, updated)
    index.db().execute(
        """UPDATE documents SET (key, dir, branch, started, updated, listed, title, plain, passages)
        = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?""",
        (state.key, state.dir, state.branch, started, updated, listed, state.title, plain, state.passages, document),
    )


def _retitle(kind: str) -> None:
    if not (titles := DOCUMENTS[kind].titles()):
        return
    for document, key, title, modified in _titled(kind):
        if titles.get(key, title) != title and (state := _saved(document)):
            state.title = titles[key]
            _describe(document, Source("", modified, 0), state)
            _save(document, state)


@index.until_changed
def _titled(kind: str) -> list[tuple[int, str, str, float]]:
    query = "SELECT id, key, title, coalesce(modified, updated) FROM documents WHERE kind = ? AND NOT away"
    return list(map(tuple, index.db().execute(query, (kind,))))


def _save(document: int, state: _State) -> None:
    index.db().execute("REPLACE INTO readings VALUES (?, ?)", (document, orjson.dumps(state).decode()))
    index.write_heading(document)


def _saved(document: int) -> _State | None:
    row = index.db().execute("SELECT state FROM readings WHERE document = ?", (document,)).fetchone()
    return _State(**orjson.loads(row[0])) if row else None


def _fingerprint(path: str, offset: int) -> int:
    """A checksum of both ends of what was read, which appending leaves the same."""
    length = min(offset, FINGERPRINT_BYTES)
    with suppress(OSError), open(path, "rb") as file:
        start = file.read(length)
        file.seek(offset - length)
        return crc32(start + file.read(length))
    return 0
