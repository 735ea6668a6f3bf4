"""The spoken side of a conversation: what to say, what "go on" reads, and what counts as read out.

It makes no sound. Whoever speaks a passage reports how far that got.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ....base.display import unstyled
from ....intents.language import replies
from ....intents.language.aloud import gist, playback
from ....intents.language.aloud.playback import Wish
from ....intents.plan.plan import Outcome
from ....intents.table import Trait
from ....sessions.row import Row
from ....sessions.state import Need
from ...conversation import DROPPED, Conversation, Turn, live_rows
from . import announcements, speakable
from .script import Passage, Script, prose, says

if TYPE_CHECKING:
    from ....sessions.fleet.events import Event

NOTHING_YET = "I have said nothing yet."
LAPSED = "My question has lapsed."
MUTED = "I will keep quiet until you speak to me."


class Narrator:
    def __init__(self, conversation: Conversation, rows: Callable[[], Sequence[Row]] = live_rows) -> None:
        self._conversation, self._rows = conversation, rows
        self._script = Script([NOTHING_YET])
        self._script.note(self._script.opening(), 1)
        self._asked = False
        self._read: set[tuple[str, str]] = set()
        self.muted = False
        """News is to wait until the user speaks again."""

    @property
    def unheard(self) -> bool:
        """A question is open that was not said to its end, so no yes can be for all of it."""
        return bool(self._conversation.pending) and not self._asked

    def reply(self, turn: Turn) -> Passage:
        self.muted = False
        results = turn.results
        shown = {pair for result in results for pair in result.dialogs}
        lost = not turn.question and (all(result.baffled for result in results) if results else turn.code)
        if lost and (asker := self._script.asker):  # words that tess can make nothing of do not end a request
            shown.add((asker.name, asker.dialog))
        dialogs = [row for row in self._rows() if row.dialog and (row.name, row.dialog) in shown] if shown else []
        texts = [result.in_full or "\n".join(map(unstyled, result.screen)) for result in results]
        brief, full = prose(speakable.reply(turn.said)), prose("\n".join(texts))
        hints = any(result.in_full for result in results)
        if len(dialogs) == 1:
            [row] = dialogs
            resumed = self._conversation.by_ear and not turn.question and self._was_asking(row)
            if resumed and not says(brief, announcements.request(row)):
                brief += speakable.pieces(f"{speakable.whole(row.name) if lost else 'It'} {announcements.request(row)}")
            if row.needs is not Need.APPROVAL and not says(brief, announcements.options(row)):
                brief += speakable.pieces(announcements.options(row))
            if resumed:
                brief = [piece for piece in brief if piece != DROPPED]
                return self._begin(Script(brief, full, announcements.of_dialog(row).question, hints, dialogs, row))
        if not (brief or turn.question):
            brief = full or ["That did not work." if turn.code else "Done."]
        return self._begin(Script(brief, full, turn.aloud, hints, dialogs))

    def news(self, event: "Event", offered: Turn | None = None) -> Passage:
        """`offered` is what came of putting its offer."""
        script = announcements.of(event)
        script.question = offered.aloud if offered and offered.question else script.question
        return self._begin(script)

    def wish(self, text: str, *, interrupting: bool = False) -> Wish | None:
        """What the words ask of the reading. None if they are for the conversation."""
        wish = playback.read(text)
        if wish is Wish.STOP:
            return Wish.QUIET if interrupting else None
        if wish is Wish.GO_ON:
            no_answer = self._script.asker and self._script.has_more and not replies.is_yes(text)
            return Wish.MORE if self._script.goes_on or no_answer else None
        return wish

    def steer(self, wish: Wish) -> Passage:
        self.muted, script = wish is Wish.MUTE, self._script
        if not (self._conversation.pending or script.asker):
            script.question = ""
        if wish is Wish.OPTIONS:
            return self._options()
        if wish in (Wish.QUIET, Wish.MUTE):
            return Passage(0, (), (MUTED,) * self.muted)
        if wish is Wish.AGAIN:
            lapsed = script.last.asks and not (script.question or script.asker)
            passage = script.last._replace(closing=(), asks=False) if lapsed else script.last
        else:
            passage = script.everything() if wish is Wish.EVERYTHING else script.onward()
        return passage if passage.pieces else Passage(0, (), (LAPSED,))

    def question(self) -> list[str]:
        """The open question, to put again after a remark."""
        return (
            speakable.pieces(speakable.whole(self._script.question))
            if self._conversation.pending and self._asked
            else []
        )

    def heard(self, passage: Passage, pieces: int) -> None:
        """So many pieces of the last passage were said to their end."""
        script = self._script
        script.note(passage, pieces)
        for row in script.dialogs:
            if (row.name, row.dialog) in self._read or script.has_said(announcements.request(row)):
                self._read_out(row, listed=bool(row.options) and script.has_said(announcements.options(row)))
        if passage.asks and pieces == len(passage.pieces) and self._conversation.by_ear:
            self._ask()

    def seen(self) -> None:
        """The user is at the screen, which shows all of it."""
        for row in self._script.dialogs:
            self._read_out(row, listed=row.needs is not Need.APPROVAL)
        if not self._asked:
            self._ask()

    def _was_asking(self, row: Row) -> bool:
        """Its dialog was tess's last question, which is put again after an answer about it."""
        asker = self._script.asker
        return bool(asker and (asker.name, asker.dialog) == (row.name, row.dialog))

    def _begin(self, script: Script) -> Passage:
        self._script, self._asked = script, False
        return script.opening()

    def _read_out(self, row: Row, *, listed: bool) -> None:
        self._read.add((row.name, row.dialog))
        self._conversation.saw([(row.name, row.dialog)], listed=listed)

    def _ask(self) -> None:
        self._asked = True
        if asker := self._script.asker:
            self._conversation.told(asker, asked=True)
        else:
            self._conversation.heard()

    def _options(self) -> Passage:
        """Of tess's own question, or else of the session that was last spoken of, or of the only one that asks."""
        asking = [row for row in self._rows() if row.dialog or row.ended == "asked"]
        meant = [row for row in asking if row.name == self._conversation.last] or asking
        plan = self._conversation.asked
        if plan and not (len(meant) == 1 and all(draft.verb.has(Trait.ANSWERS) for draft in plan.drafts)):
            lead = ["Yes or no."] * (plan.outcome is Outcome.CONFIRM)
            return self._begin(Script(lead, question=plan.aloud or plan.question))
        if len(meant) != 1:
            names = ", ".join(row.name for row in meant)
            said = f"Several are asking: {names}. Ask me about one." if meant else "Nobody is waiting for an answer."
            return self._begin(Script(prose(said)))
        [row] = meant
        self._conversation.cancel()
        self._conversation.told(row, shown=False)
        if not row.dialog:
            message = announcements.last_message(row)
            brief = prose(f"{row.name} asks: {gist.question(message) or row.detail.removeprefix('asks: ')}")
            return self._begin(Script(brief, prose(message), asker=row))
        known = (row.name, row.dialog) in self._read and bool(row.options)
        return self._begin(announcements.of_dialog(row, with_request=not known, with_options=bool(row.options)))
