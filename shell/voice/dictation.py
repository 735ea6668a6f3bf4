"""The talk key for a prompt: speech comes back as text."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...base.display import Line
from ...models.speech import packages
from .input.toggle import Rank, Toggle
from .input.utterance import Utterance

if TYPE_CHECKING:
    from .input.capture import Capture

TALK_KEY = "c-t"
LINGER_SECONDS = 300


class Dictation:
    """Costs nothing until the first key. The microphone then stays open a while, so that no first word is lost.

    The callbacks come from other threads. `changed` means that `status` has.
    """

    def __init__(
        self, deliver: Callable[[Utterance], None], changed: Callable[[], None], complain: Callable[[str], None]
    ) -> None:
        self._deliver, self._changed, self._complain = deliver, changed, complain
        self._lock = threading.RLock()
        self._capture: Capture | None = None
        self._shown: Line = ""
        self._used = 0.0
        self._stays = False
        self._toggle = Toggle(Rank.DICTATION, lambda: self.key(hands_off=True))

    @property
    def active(self) -> bool:
        return bool((capture := self._capture) and capture.segmenter.busy)

    @property
    def status(self) -> Line:
        """The level meter, or nothing while the key is not in use."""
        return capture.status if (capture := self._capture) and capture.segmenter.busy else ""

    def open(self) -> None:
        """Have the microphone and the model ready from now on."""
        self._stays = True
        if self._can_listen():
            self._started()

    def key(self, *, hands_off: bool = False) -> None:
        if not self._can_listen():
            return
        with self._lock:
            self._used = time.monotonic()
            self._started().segmenter.press(hands_off=hands_off)
        self._changed()

    def cancel(self) -> None:
        if capture := self._capture:
            capture.segmenter.cancel()

    def close(self) -> None:
        self._toggle.close()
        self._stop()

    def _can_listen(self) -> bool:
        if lacking := packages.problem():
            self._complain(lacking)
        return not lacking

    def _started(self) -> "Capture":
        from .input.capture import Capture
        from .input.segmenter import Segmenter

        with self._lock:
            self._capture = self._capture or Capture(Segmenter(self._heard, self._complain), changed=self._look)
            return self._capture

    def _stop(self) -> None:
        with self._lock:
            if self._capture:
                self._capture.close()
            self._capture = None

    def _heard(self, heard: Utterance) -> None:
        self._used = time.monotonic()
        if heard.text:
            self._deliver(heard)
        else:
            self._complain("nothing was heard; tess mic checks the microphone")

    def _look(self) -> None:
        with self._lock:
            failure = self._capture and self._capture.failure
            if failure or not (self._stays or self.active or time.monotonic() < self._used + LINGER_SECONDS):
                self._stop()
        if failure:
            self._complain(str(failure))
        if (status := self.status) != self._shown or failure:
            self._shown = status
            self._changed()
