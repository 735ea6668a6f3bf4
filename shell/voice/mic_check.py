"""`tess mic`: shows the level while the user says something, then what was heard. Nothing is acted on."""

import time
from contextlib import closing
from dataclasses import dataclass

from ...base.display import Line, Span, done, failed
from ...base.user import User
from ...models.speech.audio import QUIETEST_DECIBELS
from .input.capture import Capture
from .input.segmenter import Segmenter
from .input.utterance import Utterance
from .output.status_line import TICK_SECONDS, StatusLine

SECONDS = 10
LONGEST_SECONDS = 25
FAINT_DECIBELS, CLIPPING_DECIBELS = -42, -5


@dataclass(frozen=True)
class Check:
    device: str
    decibels: int
    """Of the loudest moment, below full scale."""
    heard: str

    @property
    def screen(self) -> list[Line]:
        level = f"{self.device}, level {self.decibels} dB"
        lines = [done(f"heard: {self.heard}", level) if self.heard else failed(f"no words came from {level}")]
        return [*lines, Span(self.advice, "warn")] if self.advice else lines

    @property
    def advice(self) -> str:
        if self.decibels <= QUIETEST_DECIBELS:
            return "It is silent: unmute it, let your terminal use it, or take another from tess mic list."
        if self.decibels < FAINT_DECIBELS:
            return "That is faint: come closer, or turn the input up."
        return "That is loud enough to distort: turn the input down." if self.decibels > CLIPPING_DECIBELS else ""


def run(user: User, device: str) -> Check:
    phrases: list[Utterance] = []
    segmenter = Segmenter(phrases.append, user.show, hands_free=True, expecting=lambda began: True)
    with closing(Capture(segmenter, device)) as capture, closing(StatusLine()) as status:
        opened = capture.await_ready()
        user.show(f"Say something into {opened.name}.")
        began = time.monotonic()
        while not phrases and time.monotonic() < began + (LONGEST_SECONDS if segmenter.busy else SECONDS):
            status.draw(capture.meter if user.interactive else "")
            time.sleep(TICK_SECONDS)
    text = "".join(f"Tess, {heard.text}" if heard.woken else heard.text for heard in phrases[:1])
    return Check(opened.name, round((1 - capture.peak) * QUIETEST_DECIBELS), text)
