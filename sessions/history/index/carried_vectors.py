"""Carrying vectors over when a source is read afresh, as one that is not appended to must be at each change."""

from array import array

from .. import index
from . import passages

Vectors = dict[str, tuple[bytes, bytes]]
"""A vector and a sketch, by their passage's text."""


def take(document: int) -> Vectors:
    if not (
        row := index.db().execute("SELECT passages, vectors FROM meanings WHERE document = ?", (document,)).fetchone()
    ):
        return {}
    ids, packed, texts = array("q", row[0]), row[1], dict(index.texts(document))
    query = "SELECT passage, sketch FROM sketches WHERE passage BETWEEN ? AND ?"
    sketches, size = dict(index.db().execute(query, passages.span(document))), len(packed) // (len(ids) or 1)
    return {
        texts[id]: (packed[at * size : (at + 1) * size], sketches[id])
        for at, id in enumerate(ids)
        if id in texts and id in sketches and id != passages.heading(document)  # a heading changes in place
    }


def give(document: int, vectors: Vectors) -> None:
    """Only the passages that get none here are encoded later."""
    if vectors and (same := {id: vectors[text] for id, text in index.texts(document) if text in vectors}):
        ids, packed = array("q", same).tobytes(), b"".join(vector for vector, _ in same.values())
        index.db().execute("INSERT INTO meanings VALUES (?, ?, ?)", (document, ids, packed))
        index.db().executemany("INSERT INTO sketches VALUES (?, ?)", ((id, sketch) for id, (_, sketch) in same.items()))
