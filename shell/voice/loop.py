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
from .addressee import Meant, is_short_reply
from .attention import Attention
from .console import LATE, PUZZLED, Console, echo, numbered
from .input import reading
from .input.segmenter import live_rows
from .input.utterance import Utterance
from .output.narrator import Narrator
from .output.script import Passage
from .output.speaker import Reading, Speaker
from .user import VoiceUser

LULL_SECONDS = 1.2  # of silence in the room, before tess speaks first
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
    console = VoiceUser(speaker, Attention())
    loop = Loop(console)
    with closing(speaker), closing(loop), console.listening(loop.preview, device, hands_free=hands_free) as opened:
        console.show(Span((HANDS_FREE if hands_free else PUSH_TO_TALK).format(opened), "dim"))
        if advice:
            console.show(Span(advice, "dim"))
        with suppress(EOFError, KeyboardInterrupt):
            loop.run()


class Loop:
    def __init__(self, console: Console) -> None:
        self._console, self._speaker, self._attention = console, console.speaker, console.attention
        self._conversation = Conversation(console, by_ear=True)
        self._narrator = Narrator(self._conversation, live_rows)
        self._news = news.Inbox()
        self._saying: tuple[Passage, Reading] | None = None
        self._lull = time.monotonic()
        self._called: Utterance | None = None
        """A "tess" with nothing more. What follows is for tess, as surely as that was heard."""
        self._wished: set[Wish] = set()
        """Since the last news or step. A wish that comes twice may be talk in the room."""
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
            elif time.monotonic() > self._lull + LULL_SECONDS and self._news.rows is not None:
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

    def _say(self, passage: Passage, *, news: bool = False) -> None:
        asks = passage.asks or bool(self._conversation.pending)
        self._saying = passage, self._console.put(passage.pieces, asks=asks, news=news)

    def _note_progress(self) -> None:
        if self._saying:
            passage, said = self._saying
            self._saying = None if said.over else self._saying
            self._narrator.heard(passage, said.heard)
        if self._attention.asked < time.monotonic() and (self._console.watched or self._speaker.silent):
            self._narrator.seen()
        if self._speaker.broken and not self._broken:
            self._console.show(Span("tess cannot speak; check the loudspeaker", "warn"))
        self._broken = self._speaker.broken

    def _take(self, heard: Utterance) -> None:
        interrupting = self._speaker.busy or self._speaker.overlaps(heard.began)
        wish = self._narrator.wish(heard.text, interrupting=interrupting)
        if not wish and (nearly := playback.misheard(heard.text)) and not self._reading(heard).understood:
            wish = nearly
        if wish:
            if not heard.late or addressee.keeps(heard.text, wish):
                self._steer(heard, wish)
        elif heard.late:
            self._take_late(heard)
        elif heard.text:
            self._take_words(heard)
        else:
            self._take_nothing(heard)

    def _take_words(self, heard: Utterance) -> None:
        invited, pending = self._attention.invites(heard.began), self._conversation.pending
        plan = self.preview(heard.text)
        meant = addressee.of(heard.text, plan, self._conversation.last, invited=invited)
        if pending and heard.began < self._attention.asked and (plan.by == REPLY or is_short_reply(heard.text)):
            self._console.show(Span("that came before the question, so it does not answer it", "dim"))
            self._miss("That came before my question.")
        elif heard.woken or meant is Meant.REPLY or (self._called and not self._called.doubtful):
            self._act(heard)
        elif self._called or meant is Meant.PERHAPS:
            self._act(heard, overheard=True)
        else:
            if not self._speaker.busy:
                self._console.show(Span(f"not followed: {heard.text}", "dim"))
            self._miss(PUZZLED, last=not self._attention.awaits)

    def _take_late(self, heard: Utterance) -> None:
        """It may be talk in the room, so it does nothing, and gets a word only if it plainly fits."""
        said = self._reading(heard)
        if heard.text and (said.understood or said.plan.asks or is_short_reply(heard.text)):
            self._miss(LATE, last=True)

    def _take_nothing(self, heard: Utterance) -> None:
        if heard.keyed:
            self._console.show(echo(heard))
            self._speaker.say("I heard nothing.")
        elif heard.woken and (self._speaker.busy or not heard.doubtful):
            self._speaker.hush()
            self._console.put([LISTENING])
            self._called = heard
        elif self._attention.awaits and self._console.expecting(heard.began):
            self._miss(PUZZLED)

    def _reading(self, heard: Utterance) -> reading.Reading:
        return reading.Reading(heard.text, self.preview)

    def _steer(self, heard: Utterance, wish: Wish) -> None:
        self._speaker.hush()
        self._console.show(echo(heard._replace(doubtful=False)))
        self._called, passage = None, self._narrator.steer(wish)
        if self._speaker.silent:
            self._console.show(passage.text)
        if wish in (Wish.QUIET, Wish.MUTE):
            self._saying, self._lull = None, time.monotonic() + HUSHED_SECONDS
            self._speaker.read(passage.pieces)
            if playback.read(heard.text) is not Wish.STOP:  # "wait" is said before a reply
                self._attention.end()
            return
        self._say(passage, news=self._attention.news)
        if passage.lines and wish is Wish.MORE:
            self._attention.renew()
        elif not heard.woken and (wish in self._wished or self._attention.needs_name):
            self._console.count_miss()
        self._wished.add(wish)

    def _miss(self, remark: str, *, last: bool = False) -> None:
        self._called = None
        self._console.miss(remark, *self._narrator.question(), last=last)

    def _act(self, heard: Utterance, *, overheard: bool = False) -> None:
        if heard.began >= self._attention.asked or self._attention.news:  # else an outcome is yet to be heard
            self._speaker.hush()
        self._console.show(echo(heard))
        self._attention.took(heard.began)
        named, question = heard.woken or self._called, self._conversation.pending
        understood = not named and self._reading(heard).understood
        self._wished.clear()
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
        idle = all(result.baffled for result in turn.results)
        if named or (not idle and (understood or (question and turn.question != question))):
            self._attention.renew()
        elif idle and ((overheard and not understood) or turn.question in ("", question)):
            self._console.count_miss()

    def _tell_news(self) -> None:
        if not (event := next(self._news.take(), None)):
            return
        self._called, row, offered = None, event.row, None
        self._wished.clear()
        if self._conversation.pending:
            self._speaker.say(DROPPED)
        self._conversation.cancel()
        self._console.show(news.line(event), *(numbered(row.options) if row.needs is not Need.APPROVAL else ()))
        self._conversation.told(row, shown=False)
        if event.offer:
            with suppress(TessError):  # the news stands without it
                offered = self._conversation.offer(event.offer, rows=self._news.rows)
        self._say(self._narrator.news(event, offered), news=True)
        self._attention.broke_in()
