"""A step that is to wait for an event, as the step that orders it."""

from typing import Literal

from . import command_line
from .step import Step

Event = Literal["finishes", "blocked", "checks-pass", "checks-fail", "merged", "limit-resets"]


def order(event: Event, session: str, step: Step) -> Step:
    """`order("finishes", "fix", Step("ship", {"session": "fix"}))` is `when finishes fix -- ship fix`."""
    return Step("when", {"event": event, "session": session, "command": command_line.as_line(command_line.spelt(step))})
