"""The user at a terminal, or a script on a pipe."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, TextIO

from ...base.display import Line, Span, Style, asked, columns, spans
from ...base.errors import TessError
from ...base.text import is_decoded, listed, printable, shorten
from ...base.user import Choice, User, answered
from ...intents.table import Reach, Verb
from ...intents.table.result import Result
from ...sessions.system import warm
from . import waiting

MAX_PIPED_CHARACTERS = 2_000_000
_DRAW_THEMSELVES = "local", "mic", "serve", "setup", "update"
# The terminal's own palette, which its theme keeps readable on light and dark backgrounds.
_SGR: dict[Style, str] = {"bold": "1", "dim": "2", "good": "32", "warn": "33", "bad": "31", "accent": "36"}


def write(lines: Sequence[Line], out: TextIO, end: str = "\n") -> None:
    """The one way text reaches a screen: without its own escapes, and in colour only on a terminal."""
    colour = out.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def paint(span: Span) -> str:
        text = printable(span.text)
        return f"\x1b[{_SGR[span.style]}m{text}\x1b[0m" if colour and text and span.style in _SGR else text

    if lines:
        with waiting.aside(ends_line=end == "\n"):
            out.write("".join("".join(map(paint, spans(line))) + end for line in lines))
            out.flush()


class Terminal:
    """A User. `flags` are the common flags of the command being run."""

    def __init__(self, flags: frozenset[str] = frozenset()) -> None:
        self.flags = flags

    @property
    def interactive(self) -> bool:
        return "--json" not in self.flags and sys.stdin.isatty() and sys.stdout.isatty()

    @property
    def _out(self) -> TextIO:
        return sys.stderr if "--json" in self.flags else sys.stdout

    def present(self, result: Result[Any]) -> None:
        write([result.json()] if "--json" in self.flags else result.screen, sys.stdout)
        if result.offer:
            from ...intents.policy import wording

            self.show(wording.hint(result.offer))

    def complain(self, message: str) -> None:
        write([[Span("tess: ", "bad"), message]], sys.stderr)

    def show(self, *lines: Line) -> None:
        write(lines, self._out)

    def stream(self, text: str) -> None:
        if text:
            with waiting.aside(ends_line=text.endswith("\n")):
                self._out.write(printable(text))
                self._out.flush()

    def ask(self, question: str) -> str:
        """One typed line; empty at the end of input."""
        write([asked(question)], self._out, end=" ")
        with waiting.aside():
            return sys.stdin.readline().strip()

    def confirm(self, question: str, flag: str = "--yes") -> bool:
        """A yes with more words is no answer: they may qualify it."""
        if (answer := answered(flag, self.flags)) is not None:
            return answer
        if not self.interactive:
            raise TessError(f"{question} There is no terminal to ask on; pass {flag}")
        from ...intents.language import replies

        lead = ""
        while not replies.is_yes(reply := self.ask(f"{lead}{question} [y/N]")):
            kind, rest = replies.read(reply)
            if not reply or kind in (replies.Kind.NO, replies.Kind.NEVER_MIND):
                self.show(*(Span(f'I did not act on "{shorten(rest, 80)}".', "warn"),) * bool(rest))
                return False
            lead = "Only a plain yes or no answers this. "
        return True

    def choose(self, question: str, options: Sequence[str]) -> int | None:
        if not self.interactive:
            raise TessError(f"{question} There is no terminal to ask on; name {listed(options, 'or')} in full")
        from ...intents.language import replies

        self.show(*columns(((Span(str(number), "accent"), option) for number, option in enumerate(options, 1)), "  "))
        return replies.chosen(self.ask(question), options)

    def pick(self, query: str, search: Callable[[str], Sequence[Choice]]) -> Choice | None:
        if not self.interactive:
            return None
        warm.need_own_process()
        from . import picker

        with waiting.aside():
            return picker.pick(query, search)

    def piped(self) -> str:
        if sys.stdin.isatty():
            return ""
        text = sys.stdin.read(MAX_PIPED_CHARACTERS + 1)
        if len(text) > MAX_PIPED_CHARACTERS:
            raise TessError(f"standard input is over {MAX_PIPED_CHARACTERS:,} characters; send less")
        if not is_decoded(text):
            raise TessError("standard input is not UTF-8 text; convert it to UTF-8")
        return text.removeprefix("\ufeff")

    def hand_over(self, command: Sequence[str], env: Mapping[str, str] | None = None, cwd: Path | None = None) -> int:
        import subprocess

        warm.need_own_process()
        with waiting.aside():
            return subprocess.call(command, env=env, cwd=cwd)


def busy(user: User, what: Verb | str) -> AbstractContextManager[None]:
    """Says so on a plain terminal, if the block is slow. The other ways in have their own signs of work."""
    draws = isinstance(what, Verb) and (Reach.REPL not in what.reach or what.name in _DRAW_THEMSELVES)
    if draws or type(user) is not Terminal:
        return nullcontext()
    return waiting.shown(what if isinstance(what, str) else what.command)
