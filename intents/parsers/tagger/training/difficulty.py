"""How badly the model reads each row of the phrase files, so that training draws the hard ones more often."""

import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

EASIEST = 0.2  # the chance of keeping a sentence whose row is read without fault
HARD = 0.6  # a loss for each word, from which every sentence is kept
MEMORY = 0.6


def key(row: object) -> int:
    """The same in every process."""
    return zlib.crc32(repr(row).encode())


@dataclass
class Difficulty:
    rows: dict[int, float] = field(default_factory=dict)

    def chance(self, row: int) -> float:
        """Of keeping a sentence from this row. A row that was never tried counts as hard."""
        return EASIEST + (1 - EASIEST) * self.rows.get(row, 1)

    def note(self, rows: NDArray[Any], losses: NDArray[Any]) -> None:
        """From each token's row and loss."""
        keys, places = np.unique(rows, return_inverse=True)
        means = np.bincount(places, losses) / np.bincount(places)
        for row, hardness in zip(keys.tolist(), (means / HARD).clip(0, 1).tolist(), strict=True):
            self.rows[row] = MEMORY * self.rows.get(row, hardness) + (1 - MEMORY) * hardness
