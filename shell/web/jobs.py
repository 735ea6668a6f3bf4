"""One thing that a device asked for, as its verbs see the user. It runs on a thread, and outlasts a lost connection."""

import queue
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...base.display import Line, Span, failed, unstyled
from ...base.errors import TessError, explain
from ...base.text import printable
from ...base.user import Choice
from ...sessions.row import Row
from ..ui import threads
from .views import markup

MAX_LINES = 2000
MAX_CHOICES = 30
QUESTION_SECONDS = 300
Answer = bool | int | str | None


class Job:
    """A User. `changed` is called after anything that its page shows has changed."""

    interactive = True

    def __init__(self, key: str, title: str, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._lines: list[markup.Spans] = []
        self._open = ""
        self._asked = 0
        self._read = 0  # the lines that came before the last question
        self._answers: queue.SimpleQueue[tuple[int, Answer]] = queue.SimpleQueue()
        self._one_question = threading.Lock()
        self._thread: threading.Thread | None = None
        self.view: dict[str, Any] = {"id": key, "title": title, "running": True, "lines": [], "at": time.time()}
        """Replaced whole, never changed, so that a page's stream can tell whether it is new."""

    @property
    def running(self) -> bool:
        return bool(self.view["running"])

    def start(self, work: Callable[["Job"], int]) -> None:
        """`work` returns an exit status."""

        def run() -> None:
            code = 1
            try:
                code = work(self)
            except KeyboardInterrupt:
                self.show(Span("cancelled", "dim"))
            except Exception as error:
                self.show(failed(str(explain(error))))
            finally:
                self.tell(running=False, ok=not code, question=None)

        self._thread = threading.Thread(target=run, daemon=True)
        self._thread.start()

    def tell(self, **facts: object) -> None:
        self.view = self.view | facts
        self._changed()

    def cancel(self) -> None:
        """As Ctrl-C does. At a question it is a no."""
        if question := self.view.get("question"):
            self._answers.put((question["number"], None))
        elif self._thread and self.running:
            threads.interrupt(self._thread)

    def answer(self, number: int, answer: Answer) -> None:
        if (self.view.get("question") or {}).get("number") != number:
            raise TessError("that question is no longer open")
        self._answers.put((number, answer))

    def show(self, *lines: Line) -> None:
        self._open = ""
        self._lines += map(markup.line, lines)
        shown = self._lines[-MAX_LINES:]
        if len(self._lines) > MAX_LINES:
            shown[0] = markup.line(Span(f"only the last {MAX_LINES:,} lines are shown", "dim"))
        self.tell(lines=shown, read=max(self._read - len(self._lines) + len(shown), 0))

    def stream(self, text: str) -> None:
        if begun := self._open:
            self._lines.pop()
        *whole, rest = (begun + text).split("\n")
        self.show(*whole, *filter(None, [rest]))
        self._open = rest

    def confirm(self, question: str, flag: str = "--yes") -> bool:
        return self._ask("confirm", question) is True

    def choose(self, question: str, options: Sequence[str]) -> int | None:
        return _among(self._ask("choose", question, choices=[[markup.line(option)] for option in options]), options)

    def pick(self, query: str, search: Callable[[str], Sequence[Choice]]) -> Choice | None:
        """Words for an answer are the next search."""
        while True:
            found = list(search(query))[:MAX_CHOICES]
            choices = [[markup.line(choice.line), _beyond_its_line(choice)] for choice in found]
            if not isinstance(answer := self._ask("pick", query, choices=choices), str):
                return None if (at := _among(answer, found)) is None else found[at]
            query = answer

    def piped(self) -> str:
        return ""

    def hand_over(self, command: Sequence[str], env: Mapping[str, str] | None = None, cwd: Path | None = None) -> int:
        raise TessError("that needs a terminal on the machine itself")

    def edit(self, question: str, text: str) -> str:
        """In place of an editor. Empty when it was declined."""
        return answer if isinstance(answer := self._ask("edit", question, draft=printable(text)), str) else ""

    def go_to(self, row: Row) -> None:
        """In place of attaching to its terminal."""
        self.tell(session=row.id)

    def _ask(self, kind: str, text: str, **more: object) -> Answer:
        """None when it was declined, or has lapsed."""
        with self._one_question:
            self._asked += 1
            self.tell(question={"number": self._asked, "kind": kind, "text": printable(text), **more})
            began = time.time()  # a monotonic clock stops while a laptop sleeps
            try:
                while abs(time.time() - began) < QUESTION_SECONDS:
                    with suppress(queue.Empty):
                        number, answer = self._answers.get(timeout=1)
                        if number == self._asked:
                            return answer
            finally:
                self._read = len(self._lines)
                self.tell(question=None, read=len(self.view["lines"]))
            self.show(Span("the question lapsed", "warn"))
            return None


def _beyond_its_line(choice: Choice) -> markup.Spans:
    """A terminal cuts a row short, so a choice's detail says it again. A page shows all of the row."""
    row, parts = unstyled(choice.line), choice.detail if isinstance(choice.detail, list) else [choice.detail]
    return markup.line(
        [part for part in parts if not (unstyled(part).endswith("\n") and unstyled(part).strip() in row)]
    )


def _among(answer: Answer, options: Sequence[object]) -> int | None:
    return answer if type(answer) is int and 0 <= answer < len(options) else None
