"""The vectors of passages: making, keeping and loading them."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from ....models.embedding import encoder, reranker
from .. import index
from . import passages

Ids = NDArray[np.int64]
Floats = NDArray[np.float32]
Mapper = Callable[[Callable[[str], tuple[bytes, bytes]], Sequence[str]], Iterable[tuple[bytes, bytes]]]

MAX_VECTORS = 2000  # for one document; all of its words can still be searched
SCALE = 400  # no part of a unit vector comes near 127 / SCALE
_SECOND = itemgetter(1)


def encode(document: int, mapper: Mapper = map) -> None:
    """Give a document's new passages their vectors."""
    if not (before := _version(document)):
        return
    ids, vectors = load([document])
    known = {int(id): vector.tobytes() for id, vector in zip(ids, vectors, strict=True)}
    known.pop(passages.heading(document), None)
    wanted = _worth_encoding(document)
    new = [id for id in wanted if id not in known]
    made = dict(zip(new, mapper(_vector_and_sketch, [index.text(id) for id in new]), strict=True))
    known |= {id: vector for id, (vector, _) in made.items()}
    packed = b"".join(known[id] for id in wanted)
    with index.transaction() as db:
        if _version(document) == before:
            db.execute("UPDATE documents SET encoded = passages WHERE id = ?", (document,))
            db.execute(
                "REPLACE INTO meanings VALUES (?, ?, ?)", (document, np.array(wanted, np.int64).tobytes(), packed)
            )
            db.executemany("REPLACE INTO sketches VALUES (?, ?)", ((id, sketch) for id, (_, sketch) in made.items()))
            db.execute("REPLACE INTO centres VALUES (?, ?)", (document, _pack(_unpack(packed).sum(axis=0))))


def load(documents: Sequence[int]) -> tuple[Ids, NDArray[np.int8]]:
    """The ids of the documents' passages, rising, and their vectors times SCALE."""
    query = (
        "SELECT passages, vectors FROM meanings WHERE document IN (SELECT value FROM json_each(?)) ORDER BY document"
    )
    rows = index.db().execute(query, (str(list(documents)),)).fetchall()
    return np.frombuffer(b"".join(row[0] for row in rows), np.int64), _unpack(b"".join(row[1] for row in rows))


def sketches(ids: Sequence[int]) -> list[bytes]:
    query = "SELECT passage, sketch FROM sketches WHERE passage IN (SELECT value FROM json_each(?))"
    found = dict(index.db().execute(query, (str(list(ids)),)).fetchall())
    return [found.get(id, b"") for id in ids]


def centres() -> tuple[Ids, Floats]:
    """The documents that have vectors, and what each is about as a whole."""
    rows = index.rows("SELECT document AS id, centre FROM centres", _SECOND)
    return np.fromiter(rows, np.int64), np.divide(_unpack(b"".join(rows.values())), SCALE, dtype=np.float32)


def _version(document: int) -> tuple[int, str] | None:
    row = index.db().execute("SELECT passages FROM documents WHERE id = ?", (document,)).fetchone()
    return (row[0], index.text(passages.heading(document))) if row else None


def _worth_encoding(document: int) -> list[int]:
    """Of a very long conversation, what the agent said comes last."""
    query = f"""SELECT rowid FROM passages WHERE rowid BETWEEN ? AND ?
        ORDER BY rowid & {passages.SPEAKER_MASK} DESC, rowid LIMIT {MAX_VECTORS}"""
    return sorted(row[0] for row in index.db().execute(query, passages.span(document)))


@lru_cache(maxsize=16384)  # a forked conversation repeats its parent
def _vector_and_sketch(text: str) -> tuple[bytes, bytes]:
    encoded = reranker.read(text)
    return _pack(encoded.vector), reranker.sketch(encoded)


def _pack(vector: NDArray[np.generic]) -> bytes:
    floats = vector.astype(np.float32)
    return np.round(floats * SCALE / (np.linalg.norm(floats) or 1)).clip(-127, 127).astype(np.int8).tobytes()


def _unpack(packed: bytes) -> NDArray[np.int8]:
    return np.frombuffer(packed, np.int8).reshape(-1, encoder.SIZE)
