"""What tess makes of an utterance."""

from dataclasses import dataclass
from enum import StrEnum

from ...base.display import Line
from .. import table
from ..table import Verb
from ..table.result import Stakes
from ..table.step import Step, only_reads, target
from .yes import Yes

NEW = "the new session"  # stands for what an earlier step will start; no name has spaces


class Outcome(StrEnum):
    RUN = "run"
    CONFIRM = "confirm"  # the steps wait for a yes
    CLARIFY = "clarify"  # a slot is missing or ambiguous
    ANSWER = "answer"  # not a command


@dataclass(frozen=True)
class Gap:
    """A slot that has to be asked for."""

    slot: str
    said: str = ""
    """The words that were meant to fill it."""
    candidates: tuple[str, ...] = ()


@dataclass(frozen=True)
class Draft:
    """A step as it was understood, before the policy has seen it."""

    step: Step
    sure: bool = True
    gap: Gap | None = None
    stakes: Stakes | None = None
    """What its dry run found, once that has been run for the question."""

    @property
    def verb(self) -> Verb:
        return table.verbs()[self.step.verb]

    @property
    def session(self) -> str | None:
        return target(self.step)

    @property
    def only_reads(self) -> bool:
        return only_reads(self.step)


@dataclass(frozen=True)
class Plan:
    outcome: Outcome
    by: str
    """`exact`, `embedded`, `examples`, `ollama`, or `reply` for an answer to tess's own question."""
    drafts: tuple[Draft, ...] = ()
    question: str = ""
    sure: bool = True
    """The words were understood. A risky step may still wait for a yes."""
    flags: frozenset[str] = frozenset()
    """The common flags of an exact command."""
    agreed: bool = False
    """The user said yes to these very steps."""
    remark: str = ""
    """All there is to say to words that are neither a command nor a question."""
    refused: bool = False
    """The remark says that what was asked was not done."""
    notice: str = ""
    """Why ollama could not be asked."""
    due: tuple[Step, ...] = ()
    """The steps to run now, each tied to the session and the dialog that were meant."""
    yeses: tuple[Yes | None, ...] = ()
    """The yes for each step that is due, where it has one."""
    aloud: str = ""
    """The question for speech, where that differs: every step is in it, but a long text is cut short."""
    screen: tuple[Line, ...] = ()
    """What to show above the question."""
    unused: str = ""
    """Words of the utterance that no step accounts for. The user is told, and a yes in advance does not count."""
    lapsed: str = ""
    """The question that these words left unanswered."""
    asks: bool = False
    """The words are a question about the work, even if they lack the form of one."""
    agrees: bool = False
    """The words only take up a suggestion, such as "fine by me", and name no step."""
    suggested: Step | None = None
    """What the remark proposes in place of what was asked."""

    @property
    def steps(self) -> tuple[Step, ...]:
        return () if self.outcome is Outcome.CLARIFY else tuple(draft.step for draft in self.drafts)

    @property
    def only_reads(self) -> bool:
        return all(draft.only_reads for draft in self.drafts)

    @property
    def unfinished(self) -> bool:
        """Something that the command needs was not said at all."""
        return any(draft.gap and not draft.gap.said for draft in self.drafts)
