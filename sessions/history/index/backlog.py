"""The slow parts of the index, which the service fills in newest first: vectors, then a model's summaries."""

import os
from collections.abc import Collection

from ....base.files import locked
from ....models.embedding import encoder
from ...system import service
from .. import index
from ..readers import DOCUMENTS
from . import ingest, summaries
from .ingest import Progress

LIST_SECONDS = 0.25
FEW_PASSAGES = 48  # a search waits for the vectors of this many
BATCH = 50  # documents between two looks for newer work
THREADS = min(os.cpu_count() or 1, 4)
_UNENCODED = "FROM documents WHERE listed AND modified IS NOT NULL AND encoded IS NOT passages"


def prepare(kinds: Collection[str], seconds: float, progress: Progress | None = None, plain: bool = False) -> None:
    """Read what fits in `seconds`, and leave the rest to the background job."""
    read = ingest.catch_up(kinds, seconds, progress)
    backlog = index.db().execute(f"SELECT total(passages - coalesce(encoded, 0) + 1) {_UNENCODED}").fetchone()[0]
    if seconds > LIST_SECONDS and 0 < backlog <= FEW_PASSAGES:
        _encode(_unencoded(), THREADS)
    if not read or index.unscrubbed() or _unencoded() or (not plain and summaries.wanted()):
        start(plain)


def complete(progress: Progress | None = None) -> None:
    """Return once every word and vector is in the index."""
    ingest.catch_up(DOCUMENTS, progress=progress)
    _encode(_unencoded(), THREADS, progress)


def start(plain: bool = False) -> None:
    if not running() and not service.wake("index", "plain" * plain):
        _step(plain=True)  # without a service, each command does a little


def running() -> bool:
    with locked(index.folder() / "filling.lock", wait=False) as free:
        return not free


def unread() -> str:
    """How far reading has come; empty when all can be found by keyword."""
    total, read = index.db().execute("SELECT count(*), count(modified) FROM documents").fetchone()
    return f"reading past sessions: {read} of {total}" if read < total else ""


def note() -> str:
    """How far the index has come; empty when it is complete."""
    query = "SELECT count(*), count(encoded), count(summarized) FROM documents WHERE listed"
    total, encoded, summarized = index.db().execute(query).fetchone()
    if reading := unread():
        return reading
    if not encoder.ready():
        return "keywords only; tess setup adds search by meaning"
    if encoded < total:
        return f"learning what they mean: {encoded} of {total}"
    return f"writing summaries: {summarized} of {total}" if 0 < summarized < total and running() else ""


def _unencoded() -> list[int]:
    rows = index.db().execute(f"SELECT id {_UNENCODED} ORDER BY updated DESC") if encoder.ready() else ()
    return [row[0] for row in rows]


def _encode(documents: list[int], threads: int, progress: Progress | None = None) -> None:
    if not documents:
        return
    from concurrent.futures import ThreadPoolExecutor

    from . import embeddings

    encoder.load()
    pool = ThreadPoolExecutor(threads)
    try:
        for done, document in enumerate(documents):
            if progress:
                progress("learning what they mean", done, len(documents))
            embeddings.encode(document, pool.map)
    finally:
        pool.shutdown(cancel_futures=True)


def _step(plain: bool) -> bool:
    """Do the most pressing thing, and tell whether there was one."""
    theirs = not service.is_plain()  # only the user's environment says where transcripts are, and which ollama to ask
    if theirs and unread():
        ingest.catch_up(DOCUMENTS)
    elif documents := _unencoded():
        _encode(documents[:BATCH], threads=1)
    elif index.unscrubbed():
        index.scrub()
    else:
        return theirs and not plain and summaries.write_next()
    return True


def fill(plain: str) -> None:
    """The job. It ends when nothing is left."""
    os.nice(19)
    with locked(index.folder() / "filling.lock", wait=False) as held:
        while held and _step(bool(plain)):
            pass
