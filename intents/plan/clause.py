"""What a parser makes of one command in an utterance, before its sessions are resolved."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

NONE = "none"  # must do nothing
OTHER = "other"  # a verb that the embedded model does not know by name
TASK = "task"  # a bare coding imperative: tess may offer a session, never start one

SURE = 0.95  # the confidence from which a change runs without a yes


@dataclass(frozen=True)
class Clause:
    verb: str
    mentions: tuple[str, ...] = ()
    """The user's words for each target."""
    slots: Mapping[str, Any] = field(default_factory=dict)
    """Only what was said. `text` is a slice of the utterance."""
    confidence: float = 1.0
    host: str | None = None
    said: str = ""
    """Its whole stretch of the utterance."""
