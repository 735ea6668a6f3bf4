"""`tess listen`: hear a phrase, act on it, say what came of it; and bring the fleet's news up in between."""

import time
from contextlib import closing, suppress

from ...base.display import Span
from ...base.errors import TessError
from ...base.offer import Offer
from ...intents.dialogue.dialogue import REPLY
from ...intents.plan.plan import Outcome, Plan
from ...intents.table.step import target
from ...sessions.fleet import snapshot
from ...sessions.fleet.events import Event
from ...sessions.row import Row
from ...sessions.state import Need, State
from .. import news
from ..conversation import Conversation
from .console import Console, echo, is_short_reply
from .input.utterance import Utterance
from .output import speakable
from .output.speaker import Speaker

LULL_SECONDS = 1.2  # of silence in the room, before tess speaks first
HANDS_FREE = 'Listening on {}. Start with "tess". Space talks too · y and n answer · q leaves'
PUSH_TO_TALK = "Listening on {}. Tap Space to start and stop, or hold it · Esc cancels · y and n answer · q leaves"


def run(device: str, *, hands_free: bool, silent: bool) -> None:
    try:
        speaker, advice = Speaker(silent=silent), ""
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
        self._conversation = Conversation(console)
        self._news = news.Inbox()
        self._telling: Row | None = None
        self._lull = time.monotonic()
        self._called = False
        """The user said "tess" and nothing more, so what follows is for tess."""
        self._conversation.warm()

    def run(self) -> None:
        self._news.start(lambda: None)
        self._news.waiting.extend(Event("blocked", row) for row in snapshot.take() if row.state is State.BLOCKED)
        while True:
            heard = self._console.next()
            if self._telling and (heard or not self._speaker.busy):
                self._told(self._telling)
            if heard:
                self._take(heard)
            elif not self._console.quiet:
                self._lull = time.monotonic()
            elif time.monotonic() > self._lull + LULL_SECONDS and self._news.rows:
                self._tell_news()

    def preview(self, text: str) -> Plan:
        try:
            return self._conversation.preview(text, spoken=True, rows=self._news.rows)
        except (TessError, OSError):  # the words are still shown, and acting on them reports the fault
            return Plan(Outcome.ANSWER, "")

    def close(self) -> None:
        self._news.close()

    def _take(self, heard: Utterance) -> None:
        replying = bool(self._conversation.pending and heard.text) and self._is_reply(heard.text)
        if not (heard.woken or replying or self._called):
            return
        if replying and heard.began < self._console.asked:
            self._console.show(Span("that came before the question, so it does not answer it", "dim"))
            return
        self._called = not heard.text and not (heard.keyed or heard.doubtful)
        if self._called:
            self._console.put("Yes?")
        elif heard.text:
            self._console.show(echo(heard))
            self._act(heard)
        elif heard.keyed:
            self._console.show(echo(heard))

    def _act(self, heard: Utterance) -> None:
        self._console.stop_expecting()
        unheard = self._console.cut_off and bool(self._conversation.pending)  # so a yes cannot be for all of it
        try:
            turn = self._conversation.take(heard.text, spoken=True, doubtful=heard.doubtful or unheard)
        except KeyboardInterrupt:
            self._speaker.hush()
            self._conversation.cancel()
            self._console.show(Span("cancelled", "dim"))
            return
        self._speaker.say(turn.said)
        if turn.question:
            self._console.put(turn.aloud)

    def _is_reply(self, text: str) -> bool:
        """Talk that merely follows a question is not an answer to it."""
        plan = self.preview(text)
        about_it = bool(plan.steps) and all(target(step) == self._conversation.last for step in plan.steps)
        return is_short_reply(text) or (plan.by == REPLY and bool(plan.drafts)) or (plan.sure and about_it)

    def _tell_news(self) -> None:
        if event := next(self._news.take(), None):
            self._telling, self._called = event.row, False
            if self._conversation.pending:
                self._speaker.say("I dropped my question.")
            self._conversation.cancel()
            self._console.show(news.line(event))
            if event.row.needs is Need.APPROVAL:
                self._console.put(f"{speakable.news(event.row)} {speakable.ALLOW}", unprompted=True)
            else:
                self._console.stop_expecting()
                self._speaker.announce(event.row)
                if event.offer:
                    self._offer(event.offer)

    def _offer(self, offer: Offer) -> None:
        with suppress(TessError):  # the news stands without it
            if (turn := self._conversation.offer(offer, rows=self._news.rows)).question:
                self._console.put(turn.aloud, unprompted=True)

    def _told(self, row: Row) -> None:
        """A request that was cut off from another window was neither heard nor seen."""
        reached = not self._console.cut_off
        self._conversation.told(row, shown=reached, asked=reached and row.needs is Need.APPROVAL)
        self._telling = None
