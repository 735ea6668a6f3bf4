"""`tess listen`: hear a phrase, act on it, say what came of it; and bring the fleet's news up in between."""

import time
from contextlib import closing, suppress
from importlib.util import find_spec

from ...base.display import Span
from ...base.errors import TessError
from ...intents.dialogue.dialogue import REPLY
from ...intents.language.aloud.playback import Wish
from ...intents.plan.plan import Outcome, Plan
from ...models.speech.echo import Echo
from ...sessions.fleet import snapshot
from ...sessions.fleet.events import Event
from ...sessions.state import Need, State
from .. import news
from ..conversation import DROPPED, Conversation
from . import addressee
from .addressee import Meant
from .console import REPLY_SECONDS, Console, echo, numbered
from .input.utterance import Utterance
from .output.narrator import Narrator
from .output.script import MORE, Passage
from .output.speaker import Reading, Speaker

LULL_SECONDS = 1.2  # of silence in the room, before tess speaks first
THINKING_SECONDS = 4  # after news, before the next piece
HUSHED_SECONDS = 20  # without news, after "be quiet"
LISTENING = "I'm listening."  # the echo of a "Yes?" could answer the open question
PUZZLED = ("I did not follow that.", "I still did not follow. Start with my name, to try again.")
HANDS_FREE = 'Listening on {}. Start with "tess". Space talks too · y and n answer · q leaves'
PUSH_TO_TALK = "Listening on {}. Tap Space to start and stop, or hold it · Esc cancels · y and n answer · q leaves"


def run(device: str, *, hands_free: bool, silent: bool) -> None:
    canceller = Echo() if hands_free and find_spec("pywebrtc_audio") else None
    try:
        speaker, advice = Speaker(silent=silent, echo=canceller), ""
    except TessError as error:
        speaker, advice = Speaker(silent=True), str(error)
    console = Console(speaker)
    loop = Loop(console)
    with closing(speaker), closing(loop), console.listening(loop.preview, device, hands_free=hands_free) as opened:
        console.show(Span((HANDS_FREE if hands_free else PUSH_TO_TALK).format(opened), "dim"))
        if advice:
            console.show(Span(advice, "dim"))
        with suppress(EOFError, KeyboardInterrupt):
            loop.run()


class Loop:
    def __init__(self, console: Console) -> None:
        self._console, self._speaker = console, console.speaker
        self._conversation = Conversation(console, by_ear=True)
        self._narrator = Narrator(self._conversation)
        self._news = news.Inbox()
        self._saying: tuple[Passage, Reading] | None = None
        self._lull = time.monotonic()
        self._called: Utterance | None = None
        """A "tess" with nothing more. What follows is for tess, as surely as that was heard."""
        self._invited = False
        """What tess said last was news or a question."""
        self._puzzled = 0
        self._broken = False
        self._conversation.warm()

    def run(self) -> None:
        self._news.start(lambda: None)
        self._news.waiting.extend(Event("blocked", row) for row in snapshot.take() if row.state is State.BLOCKED)
        while True:
            heard = self._console.next()
            self._note_progress()
            if heard:
                self._take(heard)
            elif not self._console.quiet or self._narrator.muted:
                self._lull = max(self._lull, time.monotonic())
            elif time.monotonic() > self._lull + LULL_SECONDS and self._news.rows:
                self._tell_news()

    def preview(self, text: str) -> Plan:
        if self._narrator.wish(text):
            return Plan(Outcome.ANSWER, REPLY)
        try:
            return self._conversation.preview(text, spoken=True, rows=self._news.rows)
        except (TessError, OSError):  # the words are still shown, and acting on them reports the fault
            return Plan(Outcome.ANSWER, "")

    def close(self) -> None:
        self._news.close()

    def _say(self, passage: Passage, *, unprompted: bool = False) -> None:
        asks = passage.asks or bool(self._conversation.pending)
        patience = REPLY_SECONDS if asks else THINKING_SECONDS if unprompted or MORE in passage.closing else 0
        self._invited = asks or unprompted
        self._saying = passage, self._console.put(passage.pieces, patience=patience, unprompted=unprompted)

    def _note_progress(self) -> None:
        if self._saying:
            passage, reading = self._saying
            self._saying = None if reading.over else self._saying
            self._narrator.heard(passage, reading.heard)
        if self._console.asked < time.monotonic() and (self._console.watched or self._speaker.silent):
            self._narrator.seen()
        if self._speaker.broken and not self._broken:
            self._console.show(Span("tess cannot speak; check the loudspeaker", "warn"))
        self._broken = self._speaker.broken

    def _take(self, heard: Utterance) -> None:
        if not heard.text:
            self._take_nothing(heard)
            return
        interrupting = self._speaker.busy or self._speaker.overlaps(heard.began)
        if wish := self._narrator.wish(heard.text, interrupting=interrupting):
            self._steer(heard, wish)
            return
        meant = addressee.of(heard.text, self.preview(heard.text), self._conversation.last, invited=self._invited)
        if meant is Meant.REPLY and self._conversation.pending and heard.began < self._console.asked:
            self._console.show(Span("that came before the question, so it does not answer it", "dim"))
        elif heard.woken or meant is Meant.REPLY or (self._called and not self._called.doubtful):
            self._act(heard)
        elif self._called or meant is Meant.PERHAPS:
            self._act(heard, overheard=True)
        elif (self._invited or self._console.offers_more) and not interrupting:
            self._puzzle()

    def _take_nothing(self, heard: Utterance) -> None:
        if heard.keyed:
            self._console.show(echo(heard))
            self._speaker.say("I heard nothing.")
        elif heard.woken and not (heard.doubtful and not self._speaker.busy):
            self._speaker.hush()
            self._console.put([LISTENING])
            self._called = heard

    def _steer(self, heard: Utterance, wish: Wish) -> None:
        self._speaker.hush()
        self._console.show(echo(heard._replace(doubtful=False)))
        self._called, self._puzzled = None, 0
        passage = self._narrator.steer(wish)
        if self._speaker.silent:
            self._console.show(passage.text)
        if wish in (Wish.QUIET, Wish.MUTE):
            self._saying, self._invited, self._lull = None, False, time.monotonic() + HUSHED_SECONDS
            self._speaker.read(passage.pieces)
        else:
            self._say(passage)

    def _puzzle(self) -> None:
        """A reply is never met with silence, and talk in the room is not answered for ever."""
        self._puzzled += 1
        if self._puzzled < len(PUZZLED):
            self._console.put(self._narrator.aside(PUZZLED[0]).pieces)
        else:
            self._speaker.say(PUZZLED[-1])
            self._console.stop_expecting()

    def _act(self, heard: Utterance, *, overheard: bool = False) -> None:
        self._speaker.hush()
        self._console.show(echo(heard))
        self._console.stop_expecting()
        self._saying, self._called, self._puzzled, self._lull = None, None, 0, time.monotonic()
        doubtful = heard.doubtful or overheard or self._narrator.unheard
        try:
            with self._console.working():
                turn = self._conversation.take(heard.text, spoken=True, doubtful=doubtful)
        except KeyboardInterrupt:
            self._speaker.hush()
            self._conversation.cancel()
            self._console.show(Span("cancelled", "dim"))
            return
        self._say(self._narrator.reply(turn))

    def _tell_news(self) -> None:
        if not (event := next(self._news.take(), None)):
            return
        self._called, self._puzzled, row, offered = None, 0, event.row, None
        if self._conversation.pending:
            self._speaker.say(DROPPED)
        self._conversation.cancel()
        self._console.show(news.line(event), *(numbered(row.options) if row.needs is not Need.APPROVAL else ()))
        self._conversation.told(row, shown=False)
        if event.offer:
            with suppress(TessError):  # the news stands without it
                offered = self._conversation.offer(event.offer, rows=self._news.rows)
        self._say(self._narrator.news(event, offered), unprompted=True)
