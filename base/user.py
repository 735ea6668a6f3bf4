"""The person or program that tess is working for, as the layers below the shell see it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Protocol

from .display import Line
from .errors import TessError

OFFER = "offer"
"""The `flag` of a question about an extra that nobody asked for. `--yes` declines it."""


def answered(flag: str, flags: frozenset[str]) -> bool | None:
    """The answer that a command's `flags` give in advance to a question that `flag` answers; None if they give none."""
    return True if flag in flags else False if flag == OFFER and "--yes" in flags else None


class Choice(NamedTuple):
    """One row of a picker."""

    key: str
    line: Line
    detail: Line = ""
    spoken: str = ""


class User(Protocol):
    """Each way in has its own. Where nobody can answer, a question raises a TessError that names the flag to pass."""

    @property
    def interactive(self) -> bool:
        """Somebody is there to answer."""

    def show(self, *lines: Line) -> None:
        """Show what is going on, before the result."""

    def stream(self, text: str) -> None:
        """Show text as it comes, with no line end added."""

    def confirm(self, question: str, flag: str = "--yes") -> bool:
        """Ask for a yes. `flag`, `--yes` or `--trust`, answers in advance; neither stands for the other.

        A verb asks only about what comes up on its way, such as leftover files, and a yes to its step never answers
        that. Whether to go ahead at all is for `intents/policy` to ask.
        """

    def choose(self, question: str, options: Sequence[str]) -> int | None:
        """The index of the chosen option, or None for none of them."""

    def pick(self, query: str, search: Callable[[str], Sequence[Choice]]) -> Choice | None:
        """Let the user refine a search and take one row."""

    def piped(self) -> str:
        """What came on standard input, or nothing when that is a terminal or is not the user's."""

    def hand_over(self, command: Sequence[str], env: Mapping[str, str] | None = None, cwd: Path | None = None) -> int:
        """Give the terminal to a program, and return its exit status."""


class Nobody:
    """A User who sees nothing, and can answer nothing."""

    interactive = False

    def show(self, *lines: Line) -> None:
        pass

    def stream(self, text: str) -> None:
        pass

    def confirm(self, question: str, flag: str = "--yes") -> bool:
        self.choose(question, ())

    def choose(self, question: str, options: Sequence[str]) -> NoReturn:
        raise TessError(f"{question} Only the user can answer that, at their own terminal")

    def pick(self, query: str, search: Callable[[str], Sequence[Choice]]) -> None:
        return None

    def piped(self) -> str:
        return ""

    def hand_over(self, command: Sequence[str], env: Mapping[str, str] | None = None, cwd: Path | None = None) -> int:
        raise TessError("that needs the user's own terminal")


class Answering:
    """A User for whom `--yes` or `--trust` answers."""

    def __init__(self, user: User, flags: frozenset[str]) -> None:
        self._user, self.flags = user, flags

    def __getattr__(self, name: str) -> Any:
        return getattr(self._user, name)

    def confirm(self, question: str, flag: str = "--yes") -> bool:
        return self._user.confirm(question, flag) if (answer := answered(flag, self.flags)) is None else answer
