"""Starting agents without holding up the prompt.

A step that starts or reopens a session has the terminal, for its questions and for Ctrl-C, until the agent has
its pane. If the agent is slow after that, the prompt comes back, and the result is shown when it is there.
"""

import os
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, cast

from ...base.display import Line, Span, failed
from ...base.errors import TessError, explain
from ...base.text import listed
from ...base.user import User
from ...intents.table.result import Result
from ...sessions.store import records
from ..ui import threads

Work = Callable[[User], Result[Any]]
PATIENCE_SECONDS = 1


class Starts:
    def __init__(self, later: Callable[[Line], None]) -> None:
        self._later = later
        self._running: list[_Start] = []

    def run(self, user: User, work: Work) -> Result[Any]:
        known = {record.launch.mark for record in records.open_sessions()}
        start, began = _Start(user, work, self._later), time.monotonic()
        try:
            return self._attend(start, known, began)
        except KeyboardInterrupt:
            threads.interrupt(start.thread)
            while not start.outcome.done():  # it undoes what it had begun
                start.serve()
            raise

    def _attend(self, start: "_Start", known: set[str], began: float) -> Result[Any]:
        while not start.outcome.done():
            start.serve()
            ours = (record for record in records.open_sessions() if record.launch.starting == os.getpid())
            new = [record for record in ours if not record.launch.mark or record.launch.mark not in known]
            if time.monotonic() - began > PATIENCE_SECONDS and new and all(record.launch.pane for record in new):
                start.leave()
                self._running.append(start)
                said = f"{listed(record.name for record in new)} {'are' if new[1:] else 'is'} starting"
                return Result(None, [[Span("… ", "warn"), said]], f"{said}.", about=None if new[1:] else new[0].name)
        return start.outcome.result()

    def wait(self, user: User) -> None:
        """Before tess leaves, as a start that is cut short is undone."""
        if unfinished := [start for start in self._running if start.thread.is_alive()]:
            user.show(Span("waiting for an agent to start", "dim"))
        for start in unfinished:
            start.thread.join()


class _Start:
    """One step on its own thread. It is also that step's User, and has the main thread do the asking and showing."""

    def __init__(self, user: User, work: Work, later: Callable[[Line], None]) -> None:
        self._user, self._later, self._left = user, later, False
        self._door = threading.Lock()
        self._calls: queue.Queue[tuple[Callable[[], Any], Future[Any]]] = queue.Queue()
        self.outcome: Future[Result[Any]] = Future()
        self.thread = threading.Thread(
            target=_settle, args=(self.outcome, partial(work, cast(User, self))), daemon=True
        )
        self.thread.start()

    @property
    def interactive(self) -> bool:
        return self._user.interactive and not self._left

    def __getattr__(self, name: str) -> Any:
        return partial(self._call, name)

    def serve(self) -> None:
        with suppress(queue.Empty):
            call, answer = self._calls.get(timeout=0.03)
            _settle(answer, call)

    def leave(self) -> None:
        with self._door:
            self._left = True
        while not self._calls.empty():
            self.serve()
        self.outcome.add_done_callback(self._report)

    def _call(self, name: str, *values: Any, **options: Any) -> Any:
        answer: Future[Any] = Future()
        with self._door:
            if not (left := self._left):
                self._calls.put((partial(getattr(self._user, name), *values, **options), answer))
        if not left:
            return answer.result()
        if name not in ("show", "stream"):  # the user is typing something else by now
            raise TessError(f"there was nobody to ask: {values[0] if values else name}")
        for line in values:
            self._later(line)
        return None

    def _report(self, outcome: "Future[Result[Any]]") -> None:
        error = outcome.exception()
        for line in [failed(str(explain(error)))] if isinstance(error, Exception) else outcome.result().screen:
            self._later(line)


def _settle(future: "Future[Any]", call: Callable[[], Any]) -> None:
    try:
        future.set_result(call())
    except BaseException as error:
        future.set_exception(error)
