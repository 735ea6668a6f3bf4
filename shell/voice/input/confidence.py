"""Whether a transcript can be believed, and which of two is the better."""

from collections.abc import Callable

from ....base.words import split_runs
from ....intents.language import phonetics
from ....intents.plan.plan import Outcome, Plan
from ....intents.table import Risk
from ....intents.table.step import target
from ....models.speech.transcript import Transcript
from .utterance import Utterance

# The confidence that is enough on its own, and when a second listening agrees.
CONFIDENT, CONFIDENT_TWICE = 0.6, 0.35
CONFIDENT_TO_ACT, CONFIDENT_TWICE_TO_ACT = 0.8, 0.55  # for a change that would run without a question
SOUNDS_THE_SAME = 0.88

Preview = Callable[[str], Plan]


class Reading:
    """A transcript, and what the parser makes of it."""

    def __init__(self, transcript: Transcript, preview: Preview | None) -> None:
        self.transcript, self.text = transcript, transcript.text
        plan = preview(self.text) if preview and self.text else Plan(Outcome.ANSWER, "")
        self.understood = plan.sure
        self.commands = [(step.verb, target(step)) for step in plan.steps]
        changes = any(draft.verb.risk is not Risk.READ for draft in plan.drafts)
        self.acts = changes and plan.outcome is Outcome.RUN and not plan.agreed

    @property
    def clear(self) -> bool:
        enough = CONFIDENT_TO_ACT if self.acts else CONFIDENT
        return not self.transcript.faulty and self.transcript.confidence >= enough

    @property
    def settled(self) -> bool:
        return self.clear and self.understood and not self.transcript.nearly_woken

    @property
    def merit(self) -> tuple[float, ...]:
        command, sound_text = bool(self.commands), not self.transcript.faulty
        return bool(self.text), command and self.understood, command, sound_text, self.transcript.confidence

    def bears_out(self, other: "Reading") -> bool:
        """It has the same words or the same command, or makes no sense but sounds the same."""
        ours, theirs = "".join(split_runs(self.text)), "".join(split_runs(other.text))
        garbled = not self.understood and phonetics.likeness(ours[:200], theirs[:200]) >= SOUNDS_THE_SAME
        return ours == theirs or self.commands == other.commands != [] or garbled


def weighed(first: Reading, second: Reading) -> Utterance:
    """The better of two listenings, which is doubtful unless the other bears it out."""
    if second.transcript == Transcript() and not first.clear:
        return Utterance()
    best, other = sorted((first, second), key=lambda reading: reading.merit, reverse=True)
    confident = best.transcript.confidence >= (CONFIDENT_TWICE_TO_ACT if best.acts else CONFIDENT_TWICE)
    both_faulty = first.transcript.faulty and second.transcript.faulty
    return Utterance(best.text, both_faulty or not (confident and other.bears_out(best)), _woken(first, second))


def _woken(first: Reading, second: Reading) -> bool:
    one, two = first.transcript, second.transcript
    if one.woken:
        return two.woken or not (one.faulty or one.nearly_woken)
    return one.nearly_woken and two.woken and bool(second.commands)
