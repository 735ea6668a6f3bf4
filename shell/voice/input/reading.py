"""What the parser makes of a text that may have been said."""

from collections.abc import Callable, Hashable

from ....base.words import words_of
from ....intents.dialogue.dialogue import REPLY
from ....intents.language import replies
from ....intents.language.aloud import playback
from ....intents.plan.plan import Outcome, Plan
from ....intents.table import Risk, Trait
from ....intents.table.step import only_reads, target
from .candidates import letters
from .writing.digits import in_digits

Preview = Callable[[str], Plan]

# What a reading earns, in log odds.
UNDERSTOOD, GUESSED, INCOMPLETE = 2.0, 1.0, 0.4
_FOR_NO = ("now", "know", "noh", "note", "snow")  # what "no" is heard as
_RHYMES = ("go", "oh", "so")


class Reading:
    def __init__(self, said: str, preview: Preview | None) -> None:
        self.text = "No." if len(words := words_of(said)) == 1 and words[0] in _FOR_NO else in_digits(said)
        self.plan = plan = preview(self.text) if preview and self.text else Plan(Outcome.ANSWER, "")
        # An open question comes back as it was, to words that are no answer to it.
        self._idle = bool(preview and plan.question and preview("").drafts is plan.drafts)
        self.steps = () if self._idle else plan.steps
        self._reply = replies.read(self.text)

    @property
    def commands(self) -> list[tuple[str, str | None]]:
        return [(step.verb, target(step)) for step in self.steps]

    @property
    def effect(self) -> Hashable:
        """Equal for readings that would do the very same."""
        slots = (sorted((name, letters(str(value))) for name, value in step.slots.items()) for step in self.steps)
        return repr([self.commands, *slots]) if self.steps else letters(self.text)

    @property
    def acts(self) -> bool:
        """It would change something with no further question."""
        return self.plan.outcome is Outcome.RUN and not all(map(only_reads, self.steps))

    @property
    def refuses(self) -> bool:
        return self._reply.kind in (replies.Kind.NO, replies.Kind.NEVER_MIND) and not self._reply.rest

    @property
    def starts_with_no(self) -> bool:
        return self._reply.kind is replies.Kind.NO or "".join(words_of(self.text)[:1]) in _FOR_NO

    @property
    def approves(self) -> bool:
        """A verb's own question is not known to the parser, so a yes counts with no question in sight."""
        allows = any(each.verb.has(Trait.ANSWERS) and each.verb.risk is Risk.APPROVAL for each in self.plan.drafts)
        return not self.refuses and (replies.is_yes(self.text) or (self.acts and (allows or self.plan.agreed)))

    @property
    def sounds_like_no(self) -> bool:
        return self.starts_with_no or " ".join(words_of(self.text)) in _RHYMES

    @property
    def understood(self) -> bool:
        return self.refuses or self._steers or bool(self.steps and self.plan.sure and not self.plan.unused)

    @property
    def _steers(self) -> bool:
        """It only steers what tess reads out. "Go on" may be a yes instead."""
        return self.plan.by == REPLY and bool(playback.read(self.text)) and not (self.steps or self.approves)

    @property
    def merit(self) -> float:
        """Making sense never turns a sound into a yes."""
        if self.approves and self.plan.agreed:
            return 0
        if self.understood and (self.steps or self.plan.by == REPLY):
            return UNDERSTOOD
        return GUESSED if self.steps else INCOMPLETE if self.plan.drafts and not self._idle else 0
