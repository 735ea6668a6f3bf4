"""Cuts a stream of sound into phrases, by the talk key or by the pauses, and has each one heard.

Decoding starts at every pause, on the guess that the phrase is over, so the words are ready when it is.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...base.errors import TessError, explain
from ...models.speech import FRAME_SECONDS, MAX_MINUTES
from ...sessions.session import Row
from . import pauses, turns
from .heard import Heard
from .take import Guess, Take
from .talk_key import TalkKey

if TYPE_CHECKING:
    from ...models.speech.audio import Samples
    from ...models.speech.transcript import Transcript
    from .hearing import Hearing
    from .weighing import Preview

PRE_ROLL_FRAMES = 14  # people start to speak as they press, and the detector is a little late
ONSET_FRAMES = 2
OVERHEARD_SECONDS = 1.5  # this much speech without the wake word is not for tess


def live_rows() -> Sequence[Row]:
    from ...intents.scene import live_rows

    try:
        return live_rows()
    except TessError:  # acting on the words meets the same fault, and reports it
        return ()


@dataclass
class Ear:
    """Its methods may be called from any thread, and never wait for the decoder."""

    deliver: Callable[[Heard], None]
    complain: Callable[[str], None]
    preview: "Preview | None" = None
    hands_free: bool = False
    expecting: Callable[[float], bool] = lambda began: False
    """Whether a phrase that began then may do without the wake word."""
    rows: Callable[[], Sequence[Row]] = live_rows
    jobs: Executor = field(default_factory=lambda: ThreadPoolExecutor(1))

    def __post_init__(self) -> None:
        self._lock = threading.RLock()
        self._recent: deque[tuple[Samples, bool]] = deque(maxlen=PRE_ROLL_FRAMES)
        self._take: Take | None = None
        self._closing: list[Take] = []
        self._hearing = self.jobs.submit(_hearing)

    @property
    def recording(self) -> bool:
        """By the talk key."""
        return bool((take := self._take) and take.key)

    @property
    def decoding(self) -> bool:
        return bool(self._closing)

    @property
    def busy(self) -> bool:
        """Somebody is speaking, or has just done so."""
        with self._lock:
            return bool(self._take or self._closing)

    def press(self, *, hands_off: bool = False) -> None:
        with self._lock:
            if self._take and self._take.key:
                self._take.key.press(time.monotonic())
                self._advance(self._take)
            else:
                self._open(TalkKey(time.monotonic()), hands_off)

    def feed(self, frame: "Samples", voiced: bool) -> None:
        with self._lock:
            self._recent.append((frame, voiced))
            if take := self._take:
                take.add(frame, voiced)
                self._advance(take)
            elif self.hands_free and voiced and sum(mark for _, mark in self._recent) >= ONSET_FRAMES:
                self._open()

    def skip(self) -> None:
        """Sound was left out: it was tess's own voice, or the microphone has gone."""
        with self._lock:
            self._recent.clear()
            if take := self._take:
                take.broken = take.broken or take.voiced > 0
                if take.key:
                    self._advance(take)
                else:
                    self._drop()

    def cancel(self) -> None:
        with self._lock:
            self._drop()
            for take in self._closing:
                take.cancelled = True

    def await_model(self) -> None:
        self._hearing.result().ready()

    def close(self) -> None:
        self.hands_free = False
        self.cancel()
        self._hearing.add_done_callback(lambda loaded: None if loaded.exception() else loaded.result().close())
        self.jobs.shutdown(wait=False)

    def _open(self, key: TalkKey | None = None, hands_off: bool = False) -> None:
        self._drop()
        frames, marks = [frame for frame, _ in self._recent], [mark for _, mark in self._recent]
        self._take = take = Take(frames, marks, time.monotonic(), key, hands_off, voiced=sum(marks))
        turns.user_talking.set()
        self._submit(take, self._prime)

    def _drop(self) -> None:
        if self._take:
            self._take.cancelled = True
            self._take = None
            turns.user_talking.clear()

    def _advance(self, take: Take) -> None:
        if take.seconds > MAX_MINUTES * 60:
            self.complain(f"a recording can be {MAX_MINUTES} minutes long; this one ends here")
            take.broken = True
            self._close(take)
        elif take.overheard:
            if take.quiet >= pauses.CLOSING:
                self._drop()
        elif take.over:
            self._close(take)
        elif take.worth_a_guess:
            take.guessed = take.voiced
            self._submit(take, self._guess)

    def _close(self, take: Take) -> None:
        self._take = None
        self._recent.clear()
        self._closing.append(take)
        turns.user_talking.clear()
        self._submit(take, self._finish).add_done_callback(lambda _: self._closing.remove(take))

    def _submit(self, take: Take, job: Callable[[Take], None]) -> Future[None]:
        def attempt() -> None:
            try:
                if not take.cancelled:
                    job(take)
            except Exception as error:
                with self._lock:
                    wanted, take.cancelled = not take.cancelled, True
                    if take is self._take:
                        self._drop()
                if wanted:
                    self.complain(str(explain(error)))

        return self.jobs.submit(attempt)

    def _prime(self, take: Take) -> None:
        take.rows = self.rows()

    def _guess(self, take: Take) -> None:
        with self._lock:
            frames, marks, voiced = take.frames[:], take.marks[:], take.voiced
            if take.current or take.overheard or (take is self._take and take.guess and not take.quiet):
                take.guessed = take.guess.voiced if take.guess else 0
                return
        addressed = bool(take.key) or self.expecting(take.began)

        def wanted(first: "Transcript") -> bool:
            return take.voiced == voiced and not take.cancelled and (addressed or first.woken or first.nearly_woken)

        heard = self._hearing.result().phrase(frames, marks, take.rows, self.preview, wanted)
        ours = addressed or heard.woken
        closing = pauses.closing(heard, self.preview) if ours and not take.key else pauses.CLOSING
        with self._lock:
            take.guess = Guess(voiced, heard if ours else Heard(), closing)
            if take is self._take:
                if not ours and voiced * FRAME_SECONDS > OVERHEARD_SECONDS:
                    take.overheard, take.frames, take.marks = True, [], []
                    turns.user_talking.clear()
                self._advance(take)

    def _finish(self, take: Take) -> None:
        self._guess(take)
        heard = take.guess.heard if take.guess else Heard()
        if (take.key or heard.text or heard.woken) and not take.cancelled:
            doubtful, keyed = heard.doubtful or take.broken, bool(take.key)
            self.deliver(Heard(heard.text, doubtful, heard.woken or keyed, take.hands_off, keyed, take.began))


def _hearing() -> "Hearing":
    from .hearing import Hearing

    return Hearing()
