"""A yes, as a value."""

from collections.abc import Iterable
from enum import Enum, auto

from ...base.errors import TessError
from ..table.step import Step, placed


class Given(Enum):
    """How a yes was given."""

    BY_ORDER = auto()  # the order itself: an exact command, a client's right, an answer to a dialog that was shown
    BY_FLAG = auto()  # `--yes` on the command line
    BY_REPLY = auto()  # to a question that held the step


class Yes:
    """Consent to one step, with exactly its slots and its host, once."""

    def __init__(self, step: Step, given: Given, sessions: Iterable[str] | None = None) -> None:
        self.given = given
        self.sessions = None if sessions is None else frozenset(sessions)
        """The ids of the sessions that were shown, where any were. The step may act on no other."""
        self._unused = {_fixed(step): True}

    def use(self, step: Step) -> None:
        if not self._unused.pop(_fixed(step), False):
            why = "was for another step" if self._unused else "has been used"
            raise TessError(f"the yes {why}, so {step.verb} was not run")


def _fixed(step: Step) -> str:
    """As text, which no later change to the slots reaches."""
    verb, slots, host = placed(step)
    return repr((verb, sorted(slots.items()), host))
