"""How an agent's cost is known."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pathlib import Path

    from ...store.records import Record


class Usage(NamedTuple):
    """The tokens of one reply. All but `output` are input: new, read from the cache, or written to it."""

    reply: str  # the same each time that a transcript repeats the reply
    at: float
    model: str
    fresh: int
    cached: int
    output: int
    written: int = 0
    written_for_an_hour: int = 0

    @property
    def tokens(self) -> tuple[int, ...]:
        return self[3:]


class Meter:
    priced = False
    """It reports dollars. If not, a budget needs its transcripts and a price."""
    marker = b""
    """What a transcript's line holds if it may give a reply's tokens. Empty: no transcript is read."""
    writes_late = False
    """A reply reaches the transcript only after the hook for its tool call has begun."""

    def transcripts(self, record: Record) -> list[Path]:
        """Those of its conversation and its sub-agents. One that a hook names is read as well."""
        return []

    def usage(self, entry: Mapping[str, Any]) -> Usage | None:
        """The reply in one line of a transcript."""
        return None

    def billed_as(self, record: Record, model: str) -> str:
        """The provider's name for a model."""
        return model

    def is_alias(self, model: str) -> bool:
        """The agent picks the model behind this name once it runs."""
        return False


def moment(timestamp: str) -> float:
    from datetime import datetime

    return datetime.fromisoformat(timestamp).timestamp()
