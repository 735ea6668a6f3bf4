"""A session whose name is an everyday word, as "lead" and "review" are, can mislead the model."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...plan.clause import SURE, UNSURE
from .decoding import Reading
from .hints import Hint
from .tags import CARRIER

STAND_IN = "maple"


def reread(said: list[str], marks: Sequence[Hint], read: Callable[[list[str]], list[Reading]]) -> list[Reading]:
    """An unsure reading that passes over a live name gives way to a surer one with a mere name in its place."""
    found = read(said)
    roles = [role for reading in found for role in reading.roles]
    passed = [mark == Hint.NAME and role == CARRIER for mark, role in zip(marks, roles, strict=True)]
    if found[1:] or not any(passed) or found[0].clause.mentions or found[0].clause.confidence >= SURE:
        return found
    other, *more = read([STAND_IN if swap else word for word, swap in zip(said, passed, strict=True)])
    if more or not other.clause.mentions or other.clause.confidence < max(found[0].clause.confidence, UNSURE):
        return found
    return [replace(other, clause=replace(other.clause, confidence=UNSURE), edges_aside=UNSURE)]
