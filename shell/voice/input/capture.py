"""Keeps a microphone open and passes its sound to a Segmenter."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from ....base import settings
from ....base.display import Line, Span
from ....base.errors import TessError, explain
from ....models.speech import FRAME, checkpoints
from ....models.speech.microphone import Device, Microphone
from .. import floor
from .segmenter import Segmenter

if TYPE_CHECKING:
    from ....models.speech.audio import Samples
    from ....models.speech.echo import Echo

BARS = "▁▂▃▄▅▆▇█"
METER_WIDTH = 16
FRAMES_PER_BAR = 3


class Capture:
    """`changed` is called, from its thread, when `status` or `failure` may have changed.

    Nothing is heard while a tess speaks, unless `echo` takes its voice out.
    """

    def __init__(
        self,
        segmenter: Segmenter,
        device: str = "",
        changed: Callable[[], None] = lambda: None,
        echo: "Echo | None" = None,
    ) -> None:
        self.segmenter, self._echo = segmenter, echo
        self.device: Device | None = None
        self.failure: TessError | None = None
        self.peak = 0.0
        self._levels = deque([0.0] * METER_WIDTH, maxlen=METER_WIDTH)
        self._changed = changed
        self._microphone = Microphone(device or settings.get("MICROPHONE"), self._moved)
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def meter(self) -> Span:
        return Span("".join(BARS[round(level * (len(BARS) - 1))] for level in self._levels.copy()), "accent")

    @property
    def status(self) -> Line:
        """Empty while there is nothing to say."""
        if not self.device:
            return Span("○ waiting for the microphone…", "warn")
        if self.segmenter.recording:
            return [Span("● recording ", "bad"), self.meter]
        return Span("◌ hearing…", "dim") if self.segmenter.decoding else ""

    def await_ready(self) -> Device:
        """Wait until the microphone is open and the model has loaded."""
        while not (device := self.device):
            if self.failure:
                raise self.failure
            time.sleep(0.02)
        self.segmenter.await_model()
        return device

    def close(self) -> None:
        self._microphone.close()
        self.segmenter.close()

    def _moved(self, device: Device | None) -> None:
        self.device = device
        self.segmenter.skip()
        self._changed()

    def _run(self) -> None:
        try:
            checkpoints.usual()
            self._listen()
        except Exception as error:
            self.failure = explain(error)
            self._changed()

    def _listen(self) -> None:
        from ....models.speech import audio
        from .user_voice import UserVoice

        echo, blocks = self._echo, self._microphone.blocks()
        user, speaking = UserVoice(echo), floor.Floor()
        for count, frame in enumerate(_frames(map(echo.cleaned, blocks) if echo else blocks)):
            if speaking.taken() and not (echo and echo.covers):
                user.reset()
                self.segmenter.skip()
            else:
                self.segmenter.feed(frame, user.is_in(frame, begun=self.segmenter.busy))
            if count % FRAMES_PER_BAR == 0:
                self._levels.append(audio.level(frame))
                self.peak = max(self.peak, self._levels[-1])
                self._changed()


def _frames(blocks: Iterable["Samples"]) -> Iterator["Samples"]:
    import numpy as np

    pending = np.zeros(0, np.float32)
    for block in blocks:
        pending = np.concatenate([pending, block])
        while len(pending) >= FRAME:
            yield pending[:FRAME]
            pending = pending[FRAME:]
