"""How an agent's cost is known."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ...store.records import Record


class Usage(NamedTuple):
    """The tokens of one reply. `fresh` and `cached` are input."""

    model: str
    fresh: int
    cached: int
    output: int


class Meter:
    priced = False
    """It reports dollars. If not, a budget needs `usage` and a price."""

    def usage(self, record: Record, position: int) -> tuple[list[Usage], int]:
        """The replies since a position in the conversation, and the position now."""
        return [], position
