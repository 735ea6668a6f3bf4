"""The user of `tess listen`: a microphone, a loudspeaker, a few keys and a status line."""

import math
import queue
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ...base.display import Line, Span, asked, failed, spans, unstyled
from ...base.text import listed
from ...base.user import Choice
from ...intents.language import replies
from ..ui.terminal import Terminal
from .input.capture import Capture
from .input.confidence import Preview
from .input.keys import END, ESCAPE, Keys
from .input.segmenter import Segmenter
from .input.toggle import Rank, Toggle
from .input.utterance import Utterance
from .output.speaker import Speaker
from .output.status_line import TICK_SECONDS, StatusLine

TALK_KEYS = (" ", "\n", "\x14")  # the last is Ctrl-T, as at the prompt
TYPED_REPLIES = {"y": "yes", "n": "no", ESCAPE: "never mind"} | {digit: digit for digit in "123456789"}
REPLY_SECONDS = 10  # a reply needs no wake word for this long after the question
ASK_SECONDS = 60
REACTION_SECONDS = 0.5
MAX_OFFERED = 3


class Console(Terminal):
    """A User. The questions that a verb asks on its way are spoken, and answered aloud or by a key."""

    def __init__(self, speaker: Speaker) -> None:
        super().__init__()
        self.speaker = speaker
        self.asked = math.inf
        """When the open question was put."""
        self.cut_off = False
        """The talk key, pressed in another window, stopped tess before it had said the question."""
        self._open_until = -math.inf
        self._inbox: queue.SimpleQueue[Utterance | Span | None] = queue.SimpleQueue()
        self._keys = Keys(self._key)
        self._status = StatusLine()
        self._away = self._unheard = False

    @property
    def interactive(self) -> bool:
        return True

    @property
    def quiet(self) -> bool:
        """Nobody is speaking, and no answer is awaited."""
        return (
            not (self._segmenter.busy or self.speaker.busy or time.monotonic() < self._open_until)
            and self._inbox.empty()
        )

    @contextmanager
    def listening(self, preview: Preview | None, device: str, *, hands_free: bool) -> Iterator[str]:
        """Gives the microphone's name, once it is open and the model has loaded."""
        self._segmenter = Segmenter(
            self._heard, lambda why: self._inbox.put(Span(why)), preview, hands_free, self.expecting
        )
        with ExitStack() as stack:
            self._capture = capture = stack.enter_context(closing(Capture(self._segmenter, device)))
            self._keys.start()
            stack.callback(self._keys.stop)
            stack.callback(self._status.close)
            self._device = capture.await_ready().name
            stack.enter_context(closing(Toggle(Rank.LISTENING, self._toggled)))
            yield self._device

    def expecting(self, began: float) -> bool:
        return self.asked < began < self._open_until and not self._unheard

    def put(self, sentence: str, *, unprompted: bool = False) -> None:
        """Ask, and for a while take a reply without the wake word.

        The user does not expect an `unprompted` question, so needs a moment to take it in, and to have heard it.
        """
        self.speaker.ask(sentence)
        self.asked, self.cut_off = time.monotonic() + (REACTION_SECONDS if unprompted else 0), False
        self._open_until, self._unheard = self.asked + REPLY_SECONDS, unprompted and self.speaker.silent

    def stop_expecting(self) -> None:
        self.asked, self._open_until = math.inf, -math.inf

    def next(self) -> Utterance | None:
        """What was said or answered by a key within one tick. Raises EOFError when the user leaves."""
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
        return item

    def show(self, *lines: Line) -> None:
        self._status.draw("")
        super().show(*lines)

    def stream(self, text: str) -> None:
        self._status.draw("")
        super().stream(text)

    def ask(self, question: str, spoken: str = "") -> str:
        self.show(asked(question))
        self.put(spoken or question.removesuffix(" [y/N]"))
        try:
            while time.monotonic() < self.asked + ASK_SECONDS:
                heard = self.next()
                if not heard or heard.began < self.asked or not (heard.woken or is_short_reply(heard.text)):
                    continue
                self.show(echo(heard))
                if self.cut_off:
                    self.put(spoken or question.removesuffix(" [y/N]"))
                elif heard.text and not heard.doubtful:
                    return heard.text
                else:
                    self.put("Say that again?")
        except EOFError:
            pass
        finally:
            self.stop_expecting()
        return ""

    def pick(self, query: str, search: Callable[[str], Sequence[Choice]]) -> Choice | None:
        offered = search(query)[:MAX_OFFERED]
        if not offered:
            return None
        names = [choice.spoken or unstyled(choice.line) for choice in offered]
        for number, (choice, name) in enumerate(zip(offered, names, strict=True), 1):
            self.show([Span(f"  {number}  ", "accent"), *spans(choice.line)])
            self.speaker.say(f"{number}: {name}.")
        numbers = listed(map(str, range(1, len(offered) + 1)), "or")
        reply = self.ask(f"Which one: {numbers}?" if offered[1:] else "That one?")
        at = 0 if not offered[1:] and replies.is_yes(reply) else replies.chosen(reply, names)
        return None if at is None else offered[at]

    def piped(self) -> str:
        return ""

    def hand_over(self, command: Sequence[str], env: Mapping[str, str] | None = None, cwd: Path | None = None) -> int:
        """What is said meanwhile is dropped; it would be acted on long afterwards."""
        self._status.draw("")
        self._keys.stop()
        self._away = True
        try:
            return super().hand_over(command, env, cwd)
        finally:
            self._away = False
            self._keys.start()

    def _heard(self, heard: Utterance) -> None:
        if not self._away and (heard.woken or not self.speaker.echoed(heard.text, heard.began)):
            self._inbox.put(heard)

    def _toggled(self) -> None:
        self.cut_off = self.cut_off or self.speaker.busy
        self.speaker.hush()
        self._segmenter.press()

    def _key(self, key: str) -> None:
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
        if self.speaker.busy and self._open_until > -math.inf:
            self._open_until = time.monotonic() + REPLY_SECONDS
        idle: Line = [Span("○ ", "dim"), self._capture.meter] if self._segmenter.hands_free else Span("○", "dim")
        self._status.draw(self._capture.status or idle)


def echo(heard: Utterance) -> Line:
    doubt = Span("   (not sure of that)" if heard.doubtful else "", "warn")
    return ["you ", Span("▸ ", "accent"), heard.text, doubt] if heard.text else Span("nothing was heard", "dim")


def is_short_reply(text: str) -> bool:
    """A yes, a no or a number, with nothing more."""
    kind, rest = replies.read(text)
    return (kind not in (None, replies.Kind.FILLER) and not rest) or replies.ordinal(text, 9) is not None
