"""The slow parts of the index, which are filled in newest first: vectors, then a model's summaries.

Run as a module, it is the background job. One runs at a time, and it ends when nothing is left.
"""

import os
import sqlite3
from collections.abc import Collection
from contextlib import suppress

from ...base.errors import TessError
from ...base.files import locked
from ...base.program import module_command
from ...models import encoder
from . import index, indexing
from .indexing import Progress
from .readers import READERS

LIST_SECONDS = 0.25
FEW_PASSAGES = 24  # a search waits for the vectors of this many
MAX_THREADS = 4
_UNENCODED = "FROM documents WHERE listed AND modified IS NOT NULL AND encoded IS NOT passages"


def prepare(kinds: Collection[str], wait: bool, progress: Progress | None = None, plain: bool = False) -> None:
    """Do what fits before a list is shown, or with `wait` all that keywords need, and leave the rest to the job."""
    read = indexing.catch_up(kinds, progress=progress) if wait else indexing.catch_up(kinds, LIST_SECONDS)
    backlog = index.db().execute(f"SELECT total(passages - coalesce(encoded, 0) + 1) {_UNENCODED}").fetchone()[0]
    if wait and 0 < backlog <= FEW_PASSAGES:
        _encode(threads=1)
    if not read or _unencoded():
        start(plain)


def complete(progress: Progress | None = None) -> None:
    """Return once every word and vector is in the index."""
    indexing.catch_up(READERS, progress=progress)
    _encode(min(os.cpu_count() or 1, MAX_THREADS), progress)


def start(plain: bool = False) -> None:
    import subprocess

    if not running():
        # Through a shell that leaves at once, so that a long-lived caller gathers no zombies.
        command = ["sh", "-c", 'nice -n 19 "$@" &', "sh", *module_command(__name__), *["--plain"] * plain]
        quiet = subprocess.DEVNULL
        subprocess.run(command, cwd="/", stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def running() -> bool:
    with locked(index.folder() / "filling.lock", wait=False) as free:
        return not free


def note() -> str:
    """How far the index has come; empty when it is complete."""
    query = "SELECT count(*), count(modified), count(encoded) FROM documents WHERE listed"
    total, read, encoded = index.db().execute(query).fetchone()
    if read < total:
        return f"reading past sessions: {read} of {total}"
    if not encoder.ready():
        return "keywords only; tess setup adds search by meaning"
    return f"learning what they mean: {encoded} of {total}" if encoded < total else ""


def _unencoded() -> list[int]:
    rows = index.db().execute(f"SELECT id {_UNENCODED} ORDER BY updated DESC") if encoder.ready() else ()
    return [row[0] for row in rows]


def _encode(threads: int, progress: Progress | None = None) -> None:
    if not (documents := _unencoded()):
        return
    from concurrent.futures import ThreadPoolExecutor

    from . import meanings

    encoder.load()
    pool = ThreadPoolExecutor(threads)
    try:
        for done, document in enumerate(documents):
            if progress:
                progress("learning what they mean", done, len(documents))
            meanings.encode(document, pool.map)
    finally:
        pool.shutdown(cancel_futures=True)


def main() -> None:
    with locked(index.folder() / "filling.lock", wait=False) as held, suppress(TessError, sqlite3.Error, OSError):
        if held:
            indexing.catch_up(READERS)
            _encode(threads=1)


if __name__ == "__main__":
    main()
