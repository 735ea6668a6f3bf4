"""What tess makes of an utterance."""

from dataclasses import dataclass
from enum import StrEnum

from .. import table
from ..table import Verb
from ..table.step import Step, target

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

    @property
    def verb(self) -> Verb:
        return table.verbs()[self.step.verb]

    @property
    def session(self) -> str | None:
        return target(self.step)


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
    remark: str = ""
    """All there is to say to words that are neither a command nor a question."""
    notice: str = ""
    """Why ollama could not be asked."""
    due: tuple[Step, ...] = ()
    """The steps to run now, each tied to the session and the dialog that were meant."""

    @property
    def steps(self) -> tuple[Step, ...]:
        return () if self.outcome is Outcome.CLARIFY else tuple(draft.step for draft in self.drafts)

    @property
    def unfinished(self) -> bool:
        """Something that the command needs was not said at all."""
        return any(draft.gap and not draft.gap.said for draft in self.drafts)
