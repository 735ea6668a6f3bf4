"""The user of `tess listen`: a microphone, a loudspeaker, a few keys and a status line."""

import math
import queue
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ...base.display import Line, Span, asked, failed, spans
from ...base.user import Choice
from ...intents.language import replies
from ...intents.language.aloud import playback
from ...intents.language.aloud.playback import Wish
from ..ui.terminal import Terminal
from . import picking
from .addressee import GIVE_UP, MOST_MISSES, SAY_AGAIN, is_short_reply
from .input.capture import Capture
from .input.confidence import Preview
from .input.keys import END, ESCAPE, Keys
from .input.segmenter import Segmenter
from .input.toggle import Rank, Toggle
from .input.utterance import Utterance
from .output import announcements, speakable
from .output.speaker import Reading, Speaker
from .output.status_line import TICK_SECONDS, StatusLine

TALK_KEYS = (" ", "\n", "\x14")  # the last is Ctrl-T, as at the prompt
TYPED_REPLIES = {"y": "yes", "n": "no", ESCAPE: "never mind"} | {digit: digit for digit in "123456789"}
REPLY_SECONDS = 10  # a reply needs no wake word for this long after tess has spoken
LATE_SECONDS = 60  # until then, what plainly answers news, a question or an offer to read on is not ignored
ASK_SECONDS = 60
REACTION_SECONDS = 0.5
SLOW_SECONDS = 4


class Console(Terminal):
    """A User. The questions that a verb asks on its way are spoken, and answered aloud or by a key."""

    def __init__(self, speaker: Speaker) -> None:
        super().__init__()
        self.speaker = speaker
        self.asked = math.inf
        """When tess last began to say something that may be replied to."""
        self.watched = False
        """Since then a key was pressed in this window, so the user has its screen before them."""
        self._spoke = -math.inf
        self._patience = 0.0
        self._considering = False
        self._working: threading.Timer | None = None
        self._inbox: queue.SimpleQueue[Utterance | Span | None] = queue.SimpleQueue()
        self._keys = Keys(self._key)
        self._status = StatusLine()
        self._away = self._needs_name = False

    @property
    def interactive(self) -> bool:
        return True

    @property
    def quiet(self) -> bool:
        """Nobody is speaking, and no answer is awaited."""
        return not (self.speaker.busy or time.monotonic() < self._spoke + self._patience) and self._is_idle()

    @contextmanager
    def listening(self, preview: Preview | None, device: str, *, hands_free: bool) -> Iterator[str]:
        """Gives the microphone's name, once it is open and the model has loaded."""
        self._segmenter = Segmenter(
            self._heard, lambda why: self._inbox.put(Span(why)), preview, hands_free, self.expecting
        )
        with ExitStack() as stack:
            self._capture = capture = stack.enter_context(
                closing(Capture(self._segmenter, device, echo=self.speaker.echo))
            )
            self.speaker.may_resume = self._is_idle
            self._keys.start()
            stack.callback(self._keys.stop)
            stack.callback(self._status.close)
            self._device = capture.await_ready().name
            stack.enter_context(closing(Toggle(Rank.LISTENING, self._toggled)))
            yield self._device

    def expecting(self, began: float) -> bool:
        seconds = LATE_SECONDS if self._patience else REPLY_SECONDS
        return self.asked < began < self._spoke + seconds and not self._needs_name

    def put(self, pieces: Sequence[str], *, patience: float = REPLY_SECONDS, unprompted: bool = False) -> Reading:
        """Speak, and for a while take a reply without the wake word. News waits for `patience` seconds afterwards.

        The user does not expect what is `unprompted`, so needs a moment to take it in, and to have heard it.
        """
        self._stop_working()
        reading = self.speaker.read(pieces)
        self.asked = self._spoke = time.monotonic() + (REACTION_SECONDS if unprompted else 0)
        self._patience, self.watched = patience, False
        self._needs_name = self.speaker.silent and (unprompted or patience < REPLY_SECONDS)
        return reading

    def stop_expecting(self) -> None:
        self.asked, self._spoke = math.inf, -math.inf

    def require_name(self) -> None:
        """What was asked stays open, but only to the wake word and the keys."""
        self._needs_name = True

    @contextmanager
    def working(self) -> Iterator[None]:
        """A step that takes a while says that it has begun."""
        self._start_working()
        try:
            yield
        finally:
            self._stop_working()

    def next(self) -> Utterance | None:
        """What was said or answered by a key within one tick. Raises EOFError when the user leaves."""
        self._considering = False
        self._tick()
        try:
            item = self._inbox.get(timeout=TICK_SECONDS)
        except queue.Empty:
            return None
        if item is None:
            self._inbox.put(None)  # for the loop too, if a verb's question got it first
            raise EOFError
        if isinstance(item, Span):
            self.show(failed(item.text))
            return None
        self._considering = True
        return item

    def show(self, *lines: Line) -> None:
        self._status.draw("")
        super().show(*lines)

    def stream(self, text: str) -> None:
        self._status.draw("")
        super().stream(text)

    def ask(self, question: str, options: str = "") -> str:
        self.show(asked(question))
        pieces = speakable.pieces(f"{options} {speakable.whole(question.removesuffix(' [y/N]'))}")
        reading, misses = self.put(pieces), 0
        try:
            while time.monotonic() < self._spoke + ASK_SECONDS:
                if not (heard := self.next()) or heard.began < self.asked:
                    continue
                wish = playback.read(heard.text)
                fits = wish or replies.read(heard.text).kind or is_short_reply(heard.text) or (options and heard.text)
                if heard.late or heard.echoed or not (heard.woken or fits):
                    if not self.speaker.busy and (is_short_reply(heard.text) or not (heard.late or heard.echoed)):
                        misses += 1
                        self._prompt(SAY_AGAIN if fits else "Which one?" if options else "Yes or no?", misses)
                    continue
                self.speaker.hush()
                self.show(echo(heard))
                whole = reading.heard == len(reading.pieces) or self.watched or self.speaker.silent
                if wish in (Wish.QUIET, Wish.MUTE):
                    continue
                wish = None if wish is Wish.GO_ON and whole else wish
                if declines(heard.text) or (heard.text and whole and not (wish or heard.doubtful)):
                    self._start_working()
                    return heard.text
                reading = self.put(["Once more."] * (not wish) + pieces)
        except EOFError:
            pass
        finally:
            self.stop_expecting()
        return ""

    def choose(self, question: str, options: Sequence[str]) -> int | None:
        self.show(*numbered(options))
        return replies.chosen(self.ask(question, announcements.numbered(options)), options)

    def pick(self, query: str, search: Callable[[str], Sequence[Choice]]) -> Choice | None:
        return picking.pick(self._offer, query, search)

    def _offer(self, question: str, offered: Sequence[Choice]) -> str:
        self.show(*numbered([choice.line for choice in offered]))
        return self.ask(question, announcements.numbered([speakable.plain(picking.name(each)) for each in offered]))

    def piped(self) -> str:
        return ""

    def hand_over(self, command: Sequence[str], env: Mapping[str, str] | None = None, cwd: Path | None = None) -> int:
        """What is said meanwhile is dropped; it would be acted on long afterwards."""
        self._status.draw("")
        self._stop_working()
        self._keys.stop()
        self._away = True
        try:
            return super().hand_over(command, env, cwd)
        finally:
            self._away = False
            self._keys.start()

    def _prompt(self, words: str, misses: int) -> None:
        self.speaker.say(words if misses < MOST_MISSES else GIVE_UP)
        self._needs_name = misses >= MOST_MISSES

    def _is_idle(self) -> bool:
        return not self._segmenter.busy and self._inbox.empty() and not self._considering

    def _start_working(self) -> None:
        self._stop_working()
        self._working = threading.Timer(SLOW_SECONDS, self.speaker.say, ["Working on it."])
        self._working.daemon = True
        self._working.start()

    def _stop_working(self) -> None:
        if self._working:
            self._working.cancel()

    def _heard(self, heard: Utterance) -> None:
        """Words that had tess's voice in them may be partly its own, so they change nothing without a yes."""
        if not heard.keyed:
            echoed, overlapped = self.speaker.echoed(heard.text, heard.began), self.speaker.overlaps(heard.began)
            if overlapped and not (heard.text or heard.woken):
                return
            late = not heard.woken and heard.began > self._spoke + REPLY_SECONDS
            woken, doubtful = heard.woken and not echoed, heard.doubtful or overlapped
            heard = heard._replace(doubtful=doubtful, woken=woken, late=late, echoed=echoed)
        if not self._away:
            self._inbox.put(heard)

    def _toggled(self) -> None:
        self.speaker.hush()
        self._segmenter.press()

    def _key(self, key: str) -> None:
        self.watched = True
        self.speaker.hush()
        if key in TALK_KEYS:
            self._segmenter.press()
        elif key in ("q", END):
            self._inbox.put(None)
        elif key == ESCAPE and self._segmenter.busy:
            self._segmenter.cancel()
        elif key in TYPED_REPLIES and self.asked < math.inf:
            self._inbox.put(Utterance(TYPED_REPLIES[key], woken=True, keyed=True, began=time.monotonic()))

    def _tick(self) -> None:
        if self._capture.failure:
            raise self._capture.failure
        if (device := self._capture.device) and device.name != self._device:
            self._device = device.name
            self.show(Span(f"now listening on {device.name}", "warn"))
        if self.speaker.busy and self.asked < math.inf:
            self._spoke = max(self._spoke, time.monotonic())
        idle: Line = [Span("○ ", "dim"), self._capture.meter] if self._segmenter.hands_free else Span("○", "dim")
        self._status.draw(self._capture.status or idle)


def echo(heard: Utterance) -> Line:
    doubt = Span("   (not sure of that)" if heard.doubtful else "", "warn")
    return ["you ", Span("▸ ", "accent"), heard.text, doubt] if heard.text else Span("nothing was heard", "dim")


def numbered(options: Sequence[Line]) -> list[Line]:
    return [[Span(f"  {number}  ", "accent"), *spans(option)] for number, option in enumerate(options, 1)]


def declines(text: str) -> bool:
    """A plain no is safe to take, however little of the question was heard."""
    kind, rest = replies.read(text)
    return kind in (replies.Kind.NO, replies.Kind.NEVER_MIND) and not rest
