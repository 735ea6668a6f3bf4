"""A session as everything above the engine sees it."""

from dataclasses import dataclass
from enum import StrEnum


class State(StrEnum):
    """In the order that a fleet is listed."""

    BLOCKED = "blocked"
    DIED = "died"
    IDLE = "idle"
    WORKING = "working"


@dataclass(frozen=True)
class Row:
    """A session at one moment."""

    name: str
    agent: str
    state: State
    detail: str = ""
    """For a blocked session, what is being asked: "wants to run npm audit fix"."""
    task: str = ""
    dir: str = ""
    branch: str = ""
    pane: str = ""
    dialog: str = ""
    """Names the one dialog that is open. The same question asked again has another name."""
    feature: str = ""
    project: str = ""
    """The main checkout of its repository."""
    host: str = ""
