"""The four states of a session. Apart from `session`, so that a hook need not import dataclasses."""

from enum import StrEnum


class State(StrEnum):
    """In the order that a fleet is listed."""

    BLOCKED = "blocked"
    DIED = "died"
    IDLE = "idle"
    WORKING = "working"
