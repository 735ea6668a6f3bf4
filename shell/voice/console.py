"""What `tess listen` works through: a microphone, a loudspeaker, a few keys and a status line."""

import math
import queue
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ...base.display import Line, Span, failed, spans
from ..ui.terminal import Terminal
from .attention import Attention
from .input.capture import Capture
from .input.confidence import Preview
from .input.keys import END, ESCAPE, Keys
from .input.segmenter import Segmenter
from .input.toggle import Rank, Toggle
from .input.utterance import Utterance
from .output.script import MORE
from .output.speaker import Reading, Speaker
from .output.status_line import TICK_SECONDS, StatusLine

TALK_KEYS = (" ", "\n", "\x14")  # the last is Ctrl-T, as at the prompt
TYPED_REPLIES = {"y": "yes", "n": "no", ESCAPE: "never mind"} | {digit: digit for digit in "123456789"}
SLOW_SECONDS = 4
# None of these is a question, since a yes to it would answer the open one.
PUZZLED = "I did not follow that."
LATE = "I am not sure that was for me."
ECHOED = "If that was you, say it again."
BY_NAME = "Start with my name, to try again."


class Console(Terminal):
    def __init__(self, speaker: Speaker, attention: Attention) -> None:
        super().__init__()
        self.speaker, self.attention = speaker, attention
        self.watched = False
        """Since tess last spoke, a key was pressed in this window, so the user has its screen before them."""
        self._last: Sequence[str] = ()
        self._considering = False
        self._working: threading.Timer | None = None
        self._inbox: queue.SimpleQueue[Utterance | Span | None] = queue.SimpleQueue()
        self._keys = Keys(self._key)
        self._status = StatusLine()
        self._away = False

    @property
    def quiet(self) -> bool:
        """Nobody is speaking, and no answer is awaited."""
        return not (self.speaker.busy or self.attention.patient) and self._is_idle()

    @contextmanager
    def listening(self, preview: Preview | None, device: str, *, hands_free: bool) -> Iterator[str]:
        """Gives the microphone's name, once it is open and the model has loaded."""
        self._segmenter = Segmenter(
            self._heard,
            lambda why: self._inbox.put(Span(why)),
            preview,
            hands_free,
            self.expecting,
            self.attention.turned_away,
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
        """What was not spoken is answered from the room only if it is a question that the user is waiting to read."""
        unheard = self.speaker.broken or (self.speaker.silent and (self.attention.news or not self.attention.asks))
        return self.attention.expects(began) and not unheard

    def put(self, pieces: Sequence[str], *, asks: bool = True, news: bool = False) -> Reading:
        """Speak, and for a while take a reply without the wake word."""
        self._stop_working()
        self.watched, self._last = False, pieces
        self.attention.said(asks=asks, news=news, offers_more=MORE in pieces)
        return self.speaker.read(pieces)

    def miss(self, remark: str, *question: str, last: bool = False) -> None:
        """Say that a phrase came to nothing. If it broke into a reading, that goes on instead."""
        if not (self.speaker.busy or self.attention.needs_name):
            self._remark(remark, *[BY_NAME] if self.attention.missed(last=last) else question)

    def count_miss(self) -> None:
        """For a phrase that tess has answered, though it may have been talk in the room."""
        if self.attention.missed():
            self._remark(BY_NAME)

    @contextmanager
    def working(self) -> Iterator[None]:
        """A step that takes a while says that it has begun."""
        self.start_working()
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
            self.speaker.say(item.text)
            return None
        self._considering = True
        heard = item if item.keyed else self._weighed(item)
        if heard and heard.woken and (heard.text or not heard.doubtful):
            self.attention.renew()
        return heard

    def show(self, *lines: Line) -> None:
        self._status.draw("")
        super().show(*lines)

    def stream(self, text: str) -> None:
        self._status.draw("")
        super().stream(text)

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

    def _remark(self, *pieces: str) -> None:
        if self.speaker.silent:
            self.show(Span(" ".join(pieces), "dim"))
        self._last = pieces
        self.speaker.read(pieces)
        self.attention.speaking()

    def _weighed(self, heard: Utterance) -> Utterance | None:
        """Words that had tess's voice in them may be partly its own, so they change nothing without a yes."""
        attention, overlapped = self.attention, self.speaker.overlaps(heard.began)
        if self.speaker.echoed(heard.text, heard.began):
            if (attention.asks or attention.offers_more) and ECHOED not in self._last:  # "Allow it?" "Allow it."
                self.miss(ECHOED)
            return None
        if overlapped and not (heard.text or heard.woken):
            return None
        before_news = attention.news and heard.began < attention.asked  # its "it" is not the one in the news
        late = not heard.woken and attention.is_late(heard.began)
        return heard._replace(doubtful=heard.doubtful or overlapped or before_news, late=late)

    def _is_idle(self) -> bool:
        return not self._segmenter.busy and self._inbox.empty() and not self._considering

    def start_working(self) -> None:
        self._stop_working()
        self._working = threading.Timer(SLOW_SECONDS, self.speaker.say, ["Working on it."])
        self._working.daemon = True
        self._working.start()

    def _stop_working(self) -> None:
        if self._working:
            self._working.cancel()

    def _heard(self, heard: Utterance) -> None:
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
        elif key in TYPED_REPLIES and self.attention.asked < math.inf:
            self._inbox.put(Utterance(TYPED_REPLIES[key], woken=True, keyed=True, began=time.monotonic()))

    def _tick(self) -> None:
        if self._capture.failure:
            raise self._capture.failure
        if (device := self._capture.device) and device.name != self._device:
            self._device = device.name
            self.show(Span(f"now listening on {device.name}", "warn"))
        if self.speaker.busy:
            self.attention.speaking()
        idle: Line = [Span("○ ", "dim"), self._capture.meter] if self._segmenter.hands_free else Span("○", "dim")
        self._status.draw(self._capture.status or idle)


def echo(heard: Utterance) -> Line:
    doubt = Span("   (not sure of that)" if heard.doubtful else "", "warn")
    return ["you ", Span("▸ ", "accent"), heard.text, doubt] if heard.text else Span("nothing was heard", "dim")


def numbered(options: Sequence[Line]) -> list[Line]:
    return [[Span(f"  {number}  ", "accent"), *spans(option)] for number, option in enumerate(options, 1)]
