"""The user of `tess listen`. The questions that a verb asks on its way are spoken, and answered aloud or by a key."""

import time
from collections.abc import Callable, Sequence

from ...base.display import asked
from ...base.user import Choice
from ...intents.language import replies
from ...intents.language.aloud import playback
from ...intents.language.aloud.playback import Wish
from . import picking
from .addressee import is_short_reply, keeps
from .console import LATE, PUZZLED, Console, echo, numbered
from .input.utterance import Utterance
from .output import announcements, speakable

ASK_SECONDS = 60


class VoiceUser(Console):
    @property
    def interactive(self) -> bool:
        return True

    def ask(self, question: str, options: str = "", fits: Callable[[str], bool] = is_short_reply) -> str:
        """Without the wake word, only a no and what `fits` are taken for an answer."""
        self.show(asked(question))
        question = speakable.whole(question.removesuffix(" [y/N]"))
        pieces = speakable.pieces(f"{options} {question}")
        reading = self.put(pieces)
        try:
            while self.attention.silence < ASK_SECONDS:
                if not (heard := self.next()) or heard.began < self.attention.asked:
                    continue
                if not self._is_for_the_question(heard, wish := playback.read(heard.text), fits, question):
                    continue
                self.speaker.hush()
                self.show(echo(heard))
                whole = reading.heard == len(reading.pieces) or self.watched or self.speaker.silent
                if wish in (Wish.QUIET, Wish.MUTE):
                    self.attention.end()
                    continue
                wish = None if wish is Wish.GO_ON and whole else wish
                if declines(heard.text) or (heard.text and whole and not (wish or heard.doubtful)):
                    self.attention.took(heard.began)
                    self.start_working()
                    return heard.text
                reading = self.put(["Once more."] * (not wish) + pieces)
                if not heard.woken:
                    self.count_miss()
        except EOFError:
            pass
        self.attention.took(time.monotonic())
        return ""

    def choose(self, question: str, options: Sequence[str]) -> int | None:
        def fits(text: str) -> bool:
            return replies.chosen(text, options) is not None

        self.show(*numbered(options))
        return replies.chosen(self.ask(question, announcements.numbered(options), fits), options)

    def pick(self, query: str, search: Callable[[str], Sequence[Choice]]) -> Choice | None:
        return picking.pick(self._offer, query, search)

    def _offer(self, question: str, offered: Sequence[Choice]) -> str:
        self.show(*numbered([choice.line for choice in offered]))
        names = [speakable.plain(picking.name(each)) for each in offered]
        return self.ask(question, announcements.numbered(names), fits=bool)  # any words may be a further hint

    def piped(self) -> str:
        return ""

    def _is_for_the_question(
        self, heard: Utterance, wish: Wish | None, fits: Callable[[str], bool], question: str
    ) -> bool:
        """If not, tess has said so."""
        if heard.woken or (wish and (not heard.late or keeps(heard.text, wish))):
            return True
        answers = fits(heard.text) or replies.declines(heard.text)
        if heard.late and answers:
            self.miss(LATE, last=True)
        elif not (heard.late or answers):
            self.miss(PUZZLED, *speakable.pieces(question))
        return answers and not heard.late


def declines(text: str) -> bool:
    """A plain no is safe to take, however little of the question was heard."""
    kind, rest = replies.read(text)
    return kind in (replies.Kind.NO, replies.Kind.NEVER_MIND) and not rest
