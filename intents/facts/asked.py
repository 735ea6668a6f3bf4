"""A question about the work, once it is known whom and when it is about."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...base.user import User
from ...sessions.row import Row


@dataclass(frozen=True)
class Asked:
    user: User
    text: str
    rows: Sequence[Row]
    """The sessions that it is about; all, if it points at none."""
    fleet: Sequence[Row]
    named: bool
    """Otherwise `rows` may only be what "it" or "that" was taken for."""
    since: float
    until: float
    when: str
    """ "today", or "in that time"."""
