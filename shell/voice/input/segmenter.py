"""Cuts a stream of sound into phrases, by the talk key or by the pauses, and has each one heard.

Decoding starts at every pause, on the guess that the phrase is over, so the words are ready when it is. Parakeet also
follows the phrase as it is spoken, which leaves only its last second to do.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ....base.errors import TessError, explain
from ....models.speech import FRAME_SECONDS, MAX_MINUTES
from ....sessions.row import Row
from .. import floor
from . import pauses, wake
from .phrase import Guess, Phrase
from .talk_key import TalkKey
from .utterance import Utterance

if TYPE_CHECKING:
    from ....models.speech.audio import Samples
    from .confidence import Preview
    from .transcribe import Transcriber

PRE_ROLL_FRAMES = 14  # people start to speak as they press, and the detector is a little late
ONSET_FRAMES = 2
CLEAR_FRAMES = 8  # a phrase that starts sooner after a gap in the sound may have lost its "don't"
OVERHEARD_SECONDS = 1.5  # this much speech without the wake word is not for tess
MUFFLED_SECONDS = 0.3  # this much speech that gives no words is a reply that could not be made out


def live_rows() -> Sequence[Row]:
    from ...conversation import live_rows

    try:
        return live_rows()
    except TessError:  # acting on the words meets the same fault, and reports it
        return ()


@dataclass
class Segmenter:
    """Its methods may be called from any thread, and never wait for the decoder."""

    deliver: Callable[[Utterance], None]
    complain: Callable[[str], None]
    preview: "Preview | None" = None
    hands_free: bool = False
    expecting: Callable[[float], bool] = lambda began: False
    """Whether a phrase that began then may do without the wake word."""
    turned_away: Callable[[], None] = lambda: None
    """Such a phrase called somebody else."""
    rows: Callable[[], Sequence[Row]] = live_rows
    jobs: Executor = field(default_factory=lambda: ThreadPoolExecutor(1))

    def __post_init__(self) -> None:
        self._lock = threading.RLock()
        self._recent: deque[tuple[Samples, bool]] = deque(maxlen=PRE_ROLL_FRAMES)
        self._phrase: Phrase | None = None
        self._closing: list[Phrase] = []
        self._since_gap = CLEAR_FRAMES
        self._transcriber = self.jobs.submit(_transcriber)

    @property
    def recording(self) -> bool:
        """By the talk key."""
        return bool((phrase := self._phrase) and phrase.key)

    @property
    def decoding(self) -> bool:
        return bool(self._closing)

    @property
    def busy(self) -> bool:
        """Somebody is speaking, or has just done so."""
        with self._lock:
            return bool(self._phrase or self._closing)

    def press(self, *, hands_off: bool = False) -> None:
        with self._lock:
            if self._phrase and self._phrase.key:
                self._phrase.key.press(time.monotonic())
                self._advance(self._phrase)
            else:
                self._open(TalkKey(time.monotonic()), hands_off)

    def feed(self, frame: "Samples", voiced: bool) -> None:
        with self._lock:
            self._recent.append((frame, voiced))
            self._since_gap += 1
            if phrase := self._phrase:
                phrase.add(frame, voiced)
                self._advance(phrase)
            elif self.hands_free and voiced and sum(mark for _, mark in self._recent) >= ONSET_FRAMES:
                self._open()

    def skip(self) -> None:
        """Sound was left out: it was tess's own voice, or the microphone has gone."""
        with self._lock:
            self._recent.clear()
            self._since_gap = 0
            if phrase := self._phrase:
                phrase.broken = phrase.broken or phrase.voiced > 0
                if phrase.key:
                    self._advance(phrase)
                else:
                    self._drop()

    def cancel(self) -> None:
        with self._lock:
            self._drop()
            for phrase in self._closing:
                phrase.cancelled = True

    def await_model(self) -> None:
        self._transcriber.result().ready()

    def close(self) -> None:
        self.hands_free = False
        self.cancel()
        self._transcriber.add_done_callback(lambda loaded: None if loaded.exception() else loaded.result().close())
        self.jobs.shutdown(wait=False)

    def _open(self, key: TalkKey | None = None, hands_off: bool = False) -> None:
        self._drop()
        frames, marks = [frame for frame, _ in self._recent], [mark for _, mark in self._recent]
        self._phrase = phrase = Phrase(frames, marks, time.monotonic(), key, hands_off, voiced=sum(marks))
        phrase.broken = not key and self._since_gap < CLEAR_FRAMES
        floor.user_talking.set()
        self._submit(phrase, self._prime)

    def _drop(self) -> None:
        if self._phrase:
            self._phrase.cancelled = True
            self._phrase = None
            floor.user_talking.clear()

    def _advance(self, phrase: Phrase) -> None:
        if phrase.seconds > MAX_MINUTES * 60:
            self.complain(f"a recording can be {MAX_MINUTES} minutes long; this one ends here")
            phrase.broken = True
            self._close(phrase)
        elif phrase.overheard:
            if phrase.quiet >= pauses.CLOSING:
                self._drop()
        elif phrase.over:
            self._close(phrase)
        elif phrase.worth_a_guess:
            phrase.guessed = phrase.voiced
            self._submit(phrase, self._guess)
        elif phrase.worth_a_glance:
            phrase.glanced = True
            self._submit(phrase, self._glance)
        elif phrase.worth_following:
            phrase.following = False
            self._submit(phrase, self._follow)

    def _close(self, phrase: Phrase) -> None:
        self._phrase = None
        self._recent.clear()
        self._closing.append(phrase)
        floor.user_talking.clear()
        self._submit(phrase, self._finish).add_done_callback(lambda _: self._closing.remove(phrase))

    def _submit(self, phrase: Phrase, job: Callable[[Phrase], None]) -> Future[None]:
        def attempt() -> None:
            try:
                if not phrase.cancelled:
                    job(phrase)
            except Exception as error:
                with self._lock:
                    wanted, phrase.cancelled = not phrase.cancelled, True
                    if phrase is self._phrase:
                        self._drop()
                if wanted:
                    self.complain(str(explain(error)))

        return self.jobs.submit(attempt)

    def _prime(self, phrase: Phrase) -> None:
        phrase.rows = self.rows()

    def _follow(self, phrase: Phrase) -> None:
        transcriber = self._transcriber.result()
        if not transcriber.follows:
            return
        with self._lock:
            frames, marks = phrase.frames[:], phrase.marks[:]
            if phrase is not self._phrase or phrase.quiet or phrase.overheard:  # a guess is waiting, or soon will be
                phrase.following = True
                return
            phrase.followed = len(frames)
        maybe_called = transcriber.follow(frames, marks, phrase.rows)
        too_soon = sum(marks) * FRAME_SECONDS < OVERHEARD_SECONDS
        phrase.following = maybe_called or too_soon or self._addressed(phrase)

    def _glance(self, phrase: Phrase) -> None:
        """A whole command that only reads does not wait for the end of its last word."""
        transcriber = self._transcriber.result()
        with self._lock:
            frames, marks, voiced, guess = phrase.frames[:], phrase.marks[:], phrase.voiced, phrase.current
            # The whole of it is here by now, or will be long before Whisper is done.
            if not guess and (phrase.quiet or not transcriber.follows):
                return
        heard = guess.heard if guess else transcriber.glance(frames, marks, phrase.rows, self.preview)
        if not heard.doubtful and pauses.closing(heard, self.preview) == pauses.AFTER_A_LOOK:
            with self._lock:
                phrase.guess, phrase.settled = Guess(voiced, heard, 0), True
                if phrase is self._phrase:
                    self._advance(phrase)

    def _addressed(self, phrase: Phrase) -> bool:
        return bool(phrase.key) or self.expecting(phrase.began)

    def _guess(self, phrase: Phrase) -> None:
        with self._lock:
            frames, marks, voiced = phrase.frames[:], phrase.marks[:], phrase.voiced
            if phrase.current or phrase.overheard or (phrase is self._phrase and phrase.guess and not phrase.quiet):
                phrase.guessed = phrase.guess.voiced if phrase.guess else 0
                return
        addressed, undecided = self._addressed(phrase), False

        def wanted(maybe_called: bool) -> bool:
            nonlocal undecided
            whole = phrase.voiced == voiced and not phrase.cancelled
            undecided = maybe_called and not whole  # it takes the second listening to tell
            return whole and (addressed or maybe_called)

        heard = self._transcriber.result().phrase(frames, marks, phrase.rows, self.preview, wanted, phrase.followed > 0)
        ours = bool(phrase.key) or heard.woken or (addressed and not wake.is_for_another(heard.text))
        if not (heard.text or heard.woken or phrase.key):
            heard = Utterance(doubtful=voiced * FRAME_SECONDS >= MUFFLED_SECONDS)
        closing = pauses.closing(heard, self.preview) if (ours or addressed) and not phrase.key else pauses.CLOSING
        with self._lock:
            phrase.guess = Guess(voiced, heard if ours else Utterance(), closing)
            phrase.for_another = addressed and not ours
            if phrase is self._phrase:
                if not (ours or undecided) and voiced * FRAME_SECONDS > OVERHEARD_SECONDS:
                    phrase.overheard, phrase.frames, phrase.marks = True, [], []
                    floor.user_talking.clear()
                    if phrase.for_another:
                        self.turned_away()
                self._advance(phrase)

    def _finish(self, phrase: Phrase) -> None:
        self._guess(phrase)
        self._transcriber.result().forget()
        heard = phrase.guess.heard if phrase.guess else Utterance()
        if phrase.for_another:
            self.turned_away()
        if (phrase.key or heard.text or heard.woken or heard.doubtful) and not phrase.cancelled:
            doubtful, keyed = heard.doubtful or phrase.broken, bool(phrase.key)
            self.deliver(Utterance(heard.text, doubtful, heard.woken or keyed, phrase.hands_off, keyed, phrase.began))


def _transcriber() -> "Transcriber":
    from .transcribe import Transcriber

    return Transcriber()
