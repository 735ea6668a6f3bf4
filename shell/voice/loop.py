"""`tess listen`: hear a phrase, act on it, say what came of it; and bring the fleet's news up in between."""

import time
from contextlib import closing, suppress
from importlib.util import find_spec

from ...base.display import Span
from ...base.errors import TessError
from ...intents.dialogue.dialogue import REPLY
from ...intents.language.aloud import playback
from ...intents.language.aloud.playback import Wish
from ...intents.plan.plan import Outcome, Plan
from ...models.speech.echo import Echo
from ...sessions.fleet import snapshot
from ...sessions.fleet.events import Event
from ...sessions.state import Need, State
from .. import news
from ..conversation import DROPPED, Conversation
from . import addressee
from .addressee import BY_NAME, GIVE_UP, MOST_MISSES, PUZZLED, SAY_AGAIN, Meant, is_short_reply
from .console import REPLY_SECONDS, Console, echo, numbered
from .input import reading
from .input.utterance import Utterance
from .output.narrator import Narrator
from .output.script import MORE, Passage
from .output.speaker import Reading, Speaker

LULL_SECONDS = 1.2  # of silence in the room, before tess speaks first
THINKING_SECONDS = 4  # after news, before the next piece
HUSHED_SECONDS = 20  # without news, after "be quiet"
LISTENING = "I'm listening."  # the echo of a "Yes?" could answer the open question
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
        self._offers_more = False
        self._misses = 0
        """Phrases in a row, without the wake word, that came to nothing."""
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
        self._invited, self._offers_more = asks or unprompted, MORE in passage.closing
        patience = REPLY_SECONDS if asks else THINKING_SECONDS if unprompted or self._offers_more else 0
        self._saying = passage, self._console.put(passage.pieces, patience=patience, unprompted=unprompted)

    def _note_progress(self) -> None:
        if self._saying:
            passage, said = self._saying
            self._saying = None if said.over else self._saying
            self._narrator.heard(passage, said.heard)
        if self._console.asked < time.monotonic() and (self._console.watched or self._speaker.silent):
            self._narrator.seen()
        if self._speaker.broken and not self._broken:
            self._console.show(Span("tess cannot speak; check the loudspeaker", "warn"))
        self._broken = self._speaker.broken

    def _take(self, heard: Utterance) -> None:
        interrupting = self._speaker.busy or self._speaker.overlaps(heard.began)
        wish = self._narrator.wish(heard.text, interrupting=interrupting)
        if heard.late or heard.echoed:
            self._take_stray(heard, wish)
        elif not heard.text:
            self._take_nothing(heard)
        elif wish:
            self._steer(heard, wish)
        else:
            self._take_words(heard)

    def _take_words(self, heard: Utterance) -> None:
        meant = addressee.of(heard.text, self.preview(heard.text), self._conversation.last, invited=self._invited)
        if meant is Meant.REPLY and self._conversation.pending and heard.began < self._console.asked:
            self._console.show(Span("that came before the question, so it does not answer it", "dim"))
            self._miss("That came before my question.")
        elif (wish := playback.misheard(heard.text)) and not self._reading(heard).steps:
            self._steer(heard, wish)
        elif heard.woken or meant is Meant.REPLY or (self._called and not self._called.doubtful):
            self._act(heard)
        elif self._called or meant is Meant.PERHAPS:
            self._act(heard, overheard=True)
        else:
            self._miss(PUZZLED, heard.text)

    def _take_stray(self, heard: Utterance, wish: Wish | None) -> None:
        """It may be talk in the room, or tess's own voice, so it never acts. What plainly fits is asked for again."""
        if not wish:
            if self._reading(heard).understood or is_short_reply(heard.text):
                self._miss(SAY_AGAIN, asks=not heard.echoed)  # its last words would again be the user's first
        elif not heard.echoed and addressee.keeps(heard.text, wish):
            self._steer(heard, wish)

    def _reading(self, heard: Utterance) -> reading.Reading:
        return reading.Reading(heard.text, self.preview)

    def _take_nothing(self, heard: Utterance) -> None:
        if heard.keyed:
            self._console.show(echo(heard))
            self._speaker.say("I heard nothing.")
        elif not heard.woken:
            if self._invited or self._offers_more or self._called:
                self._miss(PUZZLED)
        elif self._speaker.busy or not heard.doubtful:
            self._speaker.hush()
            self._console.put([LISTENING])
            self._called, self._misses = heard, 0

    def _steer(self, heard: Utterance, wish: Wish) -> None:
        self._speaker.hush()
        self._console.show(echo(heard._replace(doubtful=False)))
        self._called, self._misses = None, 0
        passage = self._narrator.steer(wish)
        if self._speaker.silent:
            self._console.show(passage.text)
        if wish in (Wish.QUIET, Wish.MUTE):
            self._saying, self._invited, self._lull = None, False, time.monotonic() + HUSHED_SECONDS
            self._misses = MOST_MISSES
            self._speaker.read(passage.pieces)
        else:
            self._say(passage)

    def _miss(self, remark: str, words: str = "", *, asks: bool = True) -> None:
        """A reading that the words broke into goes on by itself, and after "be quiet" tess keeps quiet."""
        if self._speaker.busy or self._misses >= MOST_MISSES:
            return
        self._called, self._misses = None, self._misses + 1 if self._invited or self._offers_more else MOST_MISSES
        if words and self._invited:
            self._console.show(Span(f"not followed: {words}", "dim"))
        if self._misses < MOST_MISSES:
            self._console.put(self._narrator.aside(remark).pieces if asks else [remark])
        else:
            self._speaker.say(GIVE_UP)
            self._console.require_name()

    def _act(self, heard: Utterance, *, overheard: bool = False) -> None:
        self._speaker.hush()
        self._console.show(echo(heard))
        self._console.stop_expecting()
        named, question = heard.woken or self._called, self._conversation.pending
        self._saying, self._called, self._lull = None, None, time.monotonic()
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
        idle = (question and turn.question == question and not turn.results) or any(r.baffled for r in turn.results)
        self._misses = self._misses + 1 if idle and not named else 0
        if self._misses >= MOST_MISSES:
            self._speaker.say(BY_NAME)
            self._console.require_name()

    def _tell_news(self) -> None:
        if not (event := next(self._news.take(), None)):
            return
        self._called, self._misses, row, offered = None, 0, event.row, None
        if self._conversation.pending:
            self._speaker.say(DROPPED)
        self._conversation.cancel()
        self._console.show(news.line(event), *(numbered(row.options) if row.needs is not Need.APPROVAL else ()))
        self._conversation.told(row, shown=False)
        if event.offer:
            with suppress(TessError):  # the news stands without it
                offered = self._conversation.offer(event.offer, rows=self._news.rows)
        self._say(self._narrator.news(event, offered), unprompted=True)
