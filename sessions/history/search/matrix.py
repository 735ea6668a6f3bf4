"""Laying the passages of many documents out in one array."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..index import Document, passages
from ..index.embeddings import Floats, Ids


class Placed(NamedTuple):
    """Some passages, with where their documents stand in the list and where they stand in the array."""

    ids: Ids
    positions: Ids
    slots: Ids


class Matrix:
    """One slot for each passage, document after document, with a document's heading last."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.ids = np.array([document.id for document in documents])
        self.sizes = np.array([document.passages + 1 for document in documents])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.count = int(self.sizes.sum())
        self._positions = np.full(self.ids.max() + 2, -1)
        self._positions[self.ids] = np.arange(len(documents))

    def positions(self, documents: Ids) -> Ids:
        """-1 for a document that is not in the list."""
        return self._positions[np.minimum(documents, len(self._positions) - 1)]

    def place(self, ids: Ids) -> Placed:
        """Passages of other documents are left out."""
        positions = self.positions(ids >> passages.DOCUMENT_SHIFT)
        ids, positions = ids[positions >= 0], positions[positions >= 0]
        places = ids >> passages.PLACE_SHIFT & passages.HEADING_PLACE
        return Placed(ids, positions, self.starts[positions] + np.minimum(places, self.sizes[positions] - 1))

    def best(self, values: Floats) -> Floats:
        """Each document's highest value."""
        return np.maximum.reduceat(values, self.starts)

    def of(self, position: int) -> slice:
        return slice(self.starts[position], self.starts[position] + self.sizes[position])
