"""Spoken replies."""

import math
import threading
import time
from collections import deque

from ....base.words import split_runs
from ....models.speech import synthesis
from ....sessions.row import Row
from .. import floor
from . import speakable

POLL_SECONDS = 0.02
LONGEST_SECONDS = 30
MAX_WAITING = 5
ECHO_SECONDS = 1.0  # a wireless speaker plays this much later


class Speaker:
    """Speaks one sentence after another, from its own thread."""

    def __init__(self, *, silent: bool = False) -> None:
        self._commands = [] if silent else synthesis.pipeline()
        self._floor = floor.Floor()
        self._waiting: deque[str] = deque(maxlen=MAX_WAITING)
        self._changed = threading.Condition()
        self._current = self._last = ""
        self._closed = False
        self.ended = -math.inf
        """When the last sentence ended, on the monotonic clock."""
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def silent(self) -> bool:
        return not self._commands

    @property
    def busy(self) -> bool:
        with self._changed:
            return bool(self._current or self._waiting)

    def say(self, text: str) -> None:
        self._add(speakable.speakable(text))

    def ask(self, question: str) -> None:
        self._add(speakable.whole(question))

    def _add(self, sentence: str) -> None:
        if self._commands and sentence:
            with self._changed:
                self._waiting.append(sentence)
                self._changed.notify()

    def announce(self, row: Row) -> None:
        self.say(speakable.news(row))

    def hush(self) -> None:
        with self._changed:
            self._waiting.clear()
            self._current = ""

    def echoed(self, text: str, began: float) -> bool:
        """Whether a phrase that began then is the end of tess's own sentence, come back late."""
        heard, said = (" ".join(["", *split_runs(line)]) for line in (text, self._last))
        return began < self.ended + ECHO_SECONDS and said.endswith(heard)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self.hush()
            self._changed.notify()
        self._thread.join(1)

    def _serve(self) -> None:
        if not self._commands:
            return
        utterance = synthesis.Utterance(self._commands)
        while sentence := self._next():
            while self._current and floor.user_talking.is_set():
                time.sleep(POLL_SECONDS)
            if self._current:
                utterance = self._speak(utterance, sentence)
            self._current = ""
        utterance.stop()

    def _next(self) -> str:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            self._current = "" if self._closed else self._waiting.popleft()
            return self._current

    def _speak(self, utterance: synthesis.Utterance, sentence: str) -> synthesis.Utterance:
        """Returns the next utterance, which loads while this one is heard."""
        with self._floor.held():
            utterance.say(sentence)
            following = synthesis.Utterance(self._commands)
            deadline = time.monotonic() + max(LONGEST_SECONDS, len(sentence.split()))
            while self._current and not (utterance.over or floor.user_talking.is_set() or time.monotonic() > deadline):
                time.sleep(POLL_SECONDS)
            utterance.stop()
            self._last, self.ended = sentence, time.monotonic()
        return following
