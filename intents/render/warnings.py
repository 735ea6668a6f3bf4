"""The warnings that a verb shows on its way, for someone who only listens."""

from typing import Any

from ...base.display import Line, Span
from ...base.text import shorten
from ...base.user import User
from ...base.words import split_runs

MOST = 3


class Warned:
    """A User who remembers the warnings that it was shown."""

    def __init__(self, user: User) -> None:
        self._user, self._warnings = user, list[str]()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._user, name)

    def show(self, *lines: Line) -> None:
        self._warnings += [line.text for line in lines if isinstance(line, Span) and line.style == "warn"]
        self._user.show(*lines)

    def added_to(self, spoken: str) -> str:
        """Except those that it says already. What follows a semicolon is advice for the keyboard."""
        said = " ".join(split_runs(spoken))
        new = [text for text in dict.fromkeys(self._warnings) if " ".join(split_runs(text)[:4]) not in said]
        return " ".join([spoken, *(f"{shorten(text.partition(';')[0].strip('! .'), 200)}." for text in new[:MOST])])
