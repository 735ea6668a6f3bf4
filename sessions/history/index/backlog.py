"""The slow parts of the index, which the service fills in newest first: vectors, then a model's summaries."""

import os
import time
from collections.abc import Collection
from functools import lru_cache

from ....base.files import locked
from ....models.embedding import encoder
from ....models.llm import summarizer
from ...system import service
from .. import index
from ..readers import DOCUMENTS
from . import ingest, summaries
from .ingest import Progress

LIST_SECONDS = 0.25
FEW_PASSAGES = 48  # a search waits for the vectors of this many
BATCH = 50  # documents between two looks for newer work
THREADS = min(os.cpu_count() or 1, 4)
SUMMARY_RETRY_SECONDS = 60


def prepare(kinds: Collection[str], seconds: float, progress: Progress | None = None, plain: bool = False) -> None:
    """Read what fits in `seconds`, and leave the rest to the background job."""
    read = ingest.catch_up(kinds, seconds, progress)
    if seconds > LIST_SECONDS and 0 < sum(_lacking_vectors().values()) <= FEW_PASSAGES:
        _encode(_unencoded(), THREADS)
    if not read or index.unscrubbed() or _unencoded():
        start(plain)
    elif not plain and summarizer.method() != "plain":
        _start_summaries(int(time.time() / SUMMARY_RETRY_SECONDS), summarizer.method())


@index.until_changed
def _start_summaries(period: int, method: str) -> None:
    if summaries.wanted():
        _start_once(period, method, index.folder())


@lru_cache(1)
def _start_once(*_occasion: object) -> None:
    """Without ollama summaries stay wanted for ever, and each search would start a process that finds that out."""
    start()


def complete(progress: Progress | None = None) -> None:
    """Return once every word and vector is in the index."""
    ingest.catch_up(DOCUMENTS, progress=progress)
    _encode(_unencoded(), THREADS, progress)
    if index.unscrubbed():
        index.scrub()


def start(plain: bool = False) -> None:
    if not running() and not service.wake("index", "plain" * plain):
        _step(plain=True)  # without a service, each command does a little


def running() -> bool:
    with locked(index.folder() / "filling.lock", wait=False) as free:
        return not free


@index.until_changed
def unread() -> str:
    """How far reading has come; empty when all can be found by keyword."""
    total, read = index.db().execute("SELECT count(*), count(modified) FROM documents WHERE NOT away").fetchone()
    return f"reading past sessions: {read} of {total}" if read < total else ""


def note() -> str:
    """How far the index has come; empty when it is complete."""
    total, encoded, summarized = _counts()
    if reading := unread():
        return reading
    if not encoder.ready():
        return "keywords only; tess setup adds search by meaning"
    if encoded < total:
        return f"learning what they mean: {encoded} of {total}"
    return f"writing summaries: {summarized} of {total}" if 0 < summarized < total and running() else ""


@index.until_changed
def _counts() -> tuple[int, ...]:
    query = "SELECT count(*), count(encoded), count(summarized) FROM documents WHERE listed"
    return tuple(index.db().execute(query).fetchone())


@index.until_changed
def _lacking_vectors() -> dict[int, int]:
    """How many passages of each document, newest first."""
    query = """SELECT id, passages - coalesce(encoded, 0) + 1 FROM documents
        WHERE listed AND modified IS NOT NULL AND encoded IS NOT passages ORDER BY updated DESC"""
    return dict(index.db().execute(query).fetchall())


def _unencoded() -> list[int]:
    return list(lacking) if (lacking := _lacking_vectors()) and encoder.ready() else []


def _encode(documents: list[int], threads: int, progress: Progress | None = None) -> None:
    if not documents:
        return
    from concurrent.futures import ThreadPoolExecutor

    from . import embeddings

    encoder.tuned()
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
