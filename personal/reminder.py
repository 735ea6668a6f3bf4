"""Something left to do, from a note or from the Mac's Reminders."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reminder:
    text: str
    where: str
    """Its note, or its list in the app."""
    due: str = ""
    """As YYYY-MM-DD."""
