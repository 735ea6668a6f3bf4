"""What a parser makes of one command in an utterance, before its sessions are resolved."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

NONE = "none"  # must do nothing
TASK = "task"  # a bare coding imperative: tess may offer a session, never start one
OTHER = "other"  # a verb that the embedded model does not know by name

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
    spared: tuple[str, ...] = ()
    """The words for each session that is left out of the targets."""
    unused: tuple[str, ...] = ()
    """Words that mean something, and that no slot holds."""
    lacking: str = ""
    """Why tess cannot do it."""
    trailing: bool = False
    """It is a condition on the clause before it."""


def is_command(verb: str) -> bool:
    return verb not in (NONE, OTHER, TASK, "answer")
