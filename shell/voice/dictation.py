"""The talk key for a prompt: speech comes back as text."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...base.display import Line
from .heard import Heard
from .toggle import Rank, Toggle

if TYPE_CHECKING:
    from .listener import Listener

TALK_KEY = "c-t"
LINGER_SECONDS = 300


class Dictation:
    """Costs nothing until the first key. The microphone then stays open a while, so that no first word is lost.

    The callbacks come from other threads. `changed` means that `status` has.
    """

    def __init__(
        self, deliver: Callable[[Heard], None], changed: Callable[[], None], complain: Callable[[str], None]
    ) -> None:
        self._deliver, self._changed, self._complain = deliver, changed, complain
        self._lock = threading.RLock()
        self._listener: Listener | None = None
        self._shown: Line = ""
        self._used = 0.0
        self._stays = False
        self._toggle = Toggle(Rank.DICTATION, lambda: self.key(hands_off=True))

    @property
    def active(self) -> bool:
        return bool((listener := self._listener) and listener.ear.busy)

    @property
    def status(self) -> Line:
        """The level meter, or nothing while the key is not in use."""
        return listener.status if (listener := self._listener) and listener.ear.busy else ""

    def open(self) -> None:
        """Have the microphone and the model ready from now on."""
        self._stays = True
        self._started()

    def key(self, *, hands_off: bool = False) -> None:
        with self._lock:
            self._used = time.monotonic()
            self._started().ear.press(hands_off=hands_off)
        self._changed()

    def cancel(self) -> None:
        if listener := self._listener:
            listener.ear.cancel()

    def close(self) -> None:
        self._toggle.close()
        self._stop()

    def _started(self) -> "Listener":
        from .ear import Ear
        from .listener import Listener

        with self._lock:
            self._listener = self._listener or Listener(Ear(self._heard, self._complain), changed=self._look)
            return self._listener

    def _stop(self) -> None:
        with self._lock:
            if self._listener:
                self._listener.close()
            self._listener = None

    def _heard(self, heard: Heard) -> None:
        self._used = time.monotonic()
        if heard.text:
            self._deliver(heard)
        else:
            self._complain("nothing was heard; tess mic checks the microphone")

    def _look(self) -> None:
        with self._lock:
            failure = self._listener and self._listener.failure
            if failure or not (self._stays or self.active or time.monotonic() < self._used + LINGER_SECONDS):
                self._stop()
        if failure:
            self._complain(str(failure))
        if (status := self.status) != self._shown or failure:
            self._shown = status
            self._changed()
