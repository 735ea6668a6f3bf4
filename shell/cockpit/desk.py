"""The user at the cockpit, as verbs see them. Each job has a thread, and waits there on the sheets that it puts up."""

import queue
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...base.display import Line, Span, asked, failed
from ...base.errors import explain
from ...base.offer import Offer
from ...base.text import shorten
from ...base.user import Choice
from ...intents import dispatch
from ...intents.table.result import Result
from ...intents.table.step import Step
from ..ui import threads
from .page import Search, Sheet, among

LOG_LINES = 5000
LONGEST_TITLE = 90  # what a sidebar shows of it
READING = "↑↓ PgUp PgDn scroll · Esc leaves"


class Left(Exception):
    """The user left a sheet, which ends the job that put it up."""


class Desk:
    """A User. `changed` redraws; `outside` runs something with the terminal to itself."""

    interactive = True

    def __init__(self, changed: Callable[[], None], outside: Callable[[Callable[[], int]], int]) -> None:
        self._changed, self._outside = changed, outside
        self._job = threading.local()
        self._open = ""
        self.log: deque[Line] = deque(maxlen=LOG_LINES)
        self.sheets: list[Sheet] = []
        self.jobs: list[threading.Thread] = []

    @property
    def shown(self) -> list[Line]:
        """What this thread's job has shown."""
        return list(vars(self._job).setdefault("shown", []))

    def start(self, work: Callable[[], object]) -> None:
        def job() -> None:
            try:
                work()
            except Left:
                pass
            except KeyboardInterrupt:
                self.show(Span("cancelled", "dim"))
            except Exception as error:
                self.show(failed(str(explain(error))))
            finally:
                self.jobs.remove(threading.current_thread())
                self._changed()

        self.jobs.append(thread := threading.Thread(target=job, daemon=True))
        thread.start()

    def interrupt(self) -> None:
        """Ctrl-C for the newest job."""
        for thread in self.jobs[-1:]:
            threads.interrupt(thread)

    def run(self, verb: str, sessions: Sequence[str] | None = None, /, **slots: Any) -> Result[Any]:
        """`sessions` are the ids of those that the user picked it for."""
        return self._present(dispatch.picked(self, Step(verb, slots), sessions))

    def command(self, verb: str, **slots: Any) -> Result[Any]:
        """For a step that the user has filled in, slot by slot, which counts as typing it."""
        return self._present(dispatch.command(self, Step(verb, slots)))

    def offer(self, offer: Offer) -> None:
        if result := dispatch.offer(self, offer):
            self._present(result)

    def _present(self, result: Result[Any]) -> Result[Any]:
        self.show(*result.screen)
        if result.offer:
            self.offer(result.offer)
        return result

    def put_up(self, sheet: Sheet) -> tuple[str, Choice | None]:
        """Wait for Enter. A sheet that another job has up is answered first."""
        sheet.refresh()
        self.sheets.append(sheet)
        self._changed()
        try:
            while True:
                with suppress(queue.Empty):  # not one long wait, which `interrupt` could not end
                    answer = sheet.answers.get(timeout=0.2)
                    break
        finally:
            self.sheets.remove(sheet)
            self._changed()
        if answer is None:
            raise Left
        return answer

    def ask(self, question: str, text: str = "", about: Sequence[Line] = ()) -> str:
        sheet = Sheet(question, detail=lambda _: about, text=text, hint="Enter takes · Esc leaves")
        return self.put_up(sheet)[0].strip()

    def menu(self, title: str, options: Mapping[str, Line], about: Sequence[Line] = ()) -> str:
        choices = [Choice(key, line) for key, line in options.items()]
        chosen = self.put_up(Sheet(title, among(choices), lambda _: about))[1]
        if chosen is None:
            raise Left
        return chosen.key

    def read(self, title: str, lines: Sequence[Line], *, end: bool = False) -> None:
        sheet = Sheet(title, detail=lambda _: lines, hint=READING)
        sheet.follows = end
        with suppress(Left):
            self.put_up(sheet)

    def show(self, *lines: Line) -> None:
        self.log.extend(lines)
        vars(self._job).setdefault("shown", []).extend(lines)
        self._open = ""
        self._changed()

    def stream(self, text: str) -> None:
        begun = self._open
        if begun:
            self.log.pop()
            self._job.shown = self.shown[:-1]
        *whole, rest = (begun + text).split("\n")
        self.show(*whole, *filter(None, [rest]))
        self._open = rest

    def confirm(self, question: str, flag: str = "--yes") -> bool:
        """No is the first row, and only its own first letters find yes, so keys meant for something else miss it."""
        whole: list[Line] = [asked(question)] if len(question) > LONGEST_TITLE or "\n" in question else []
        about = [*whole, *self.shown[-200:]]

        def search(typed: str) -> list[Choice]:
            return [Choice(word, word) for word in ("no", "yes") if word.startswith(typed.strip().lower())]

        with suppress(Left):
            chosen = self.put_up(Sheet(f"? {shorten(question, LONGEST_TITLE)}", search, lambda _: about))[1]
            return bool(chosen and chosen.key == "yes")
        return False

    def choose(self, question: str, options: Sequence[str]) -> int | None:
        with suppress(Left):
            return int(self.menu(question, {str(at): option for at, option in enumerate(options)}))
        return None

    def pick(self, query: str, search: Search) -> Choice | None:
        with suppress(Left):
            return self.put_up(Sheet("search", search, text=query))[1]
        return None

    def piped(self) -> str:
        return ""

    def hand_over(self, command: Sequence[str], env: Mapping[str, str] | None = None, cwd: Path | None = None) -> int:
        return self._outside(lambda: subprocess.call(command, env=env, cwd=cwd))
