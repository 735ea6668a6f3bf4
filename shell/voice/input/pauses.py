"""How long a silence has to be, in seconds, before it means that the user has finished."""

import re
from typing import TYPE_CHECKING

from ....intents.dialogue.dialogue import REPLY
from ....intents.language import replies
from ....intents.policy import rules
from ....intents.table.step import only_reads
from . import wake
from .utterance import Utterance

if TYPE_CHECKING:
    from ....intents.plan.plan import Plan
    from .confidence import Preview

CLOSING = 0.4
AFTER_A_LOOK = 0.25  # a whole command that only reads does no harm if more was to come
AFTER_A_MESSAGE = 0.8  # nothing shows whether a task or a message is whole, and half of one does harm
UNFINISHED = 1.6
AFTER_A_YES, AFTER_A_GRAVE_YES = 0.8, 1.6  # "but don't merge it" may follow
AFTER_A_NO = 0.8  # its reason may follow
_TRAILS_OFF = (
    r"(?:,|\.\.\.|…|-)$"
    r"|\b(?:a|an|the|and|or|but|then|because|if|when|of|for|with|my|tell|ask|also|um|uh|er|(?<!up )to)\W*$"
)


def before_a_guess(recorded: float) -> float:
    """A guess at a long recording keeps the decoder busy for longer, so it waits for a longer pause."""
    return 0.06 + max(recorded - 4, 0) * 0.03


def closing(heard: Utterance, preview: "Preview | None") -> float:
    if not heard.text:
        return UNFINISHED if heard.woken else CLOSING
    plan = preview(heard.text) if preview else None
    if _may_be_a_name(heard, plan):  # what follows "Jess," or "Test," must not become a phrase of its own
        return UNFINISHED
    if re.search(_TRAILS_OFF, heard.text, re.IGNORECASE) or (plan and plan.unfinished):
        return UNFINISHED
    if plan and plan.agreed:
        return AFTER_A_GRAVE_YES if any(map(rules.is_grave, plan.steps)) else AFTER_A_YES
    if replies.read(heard.text) == (replies.Kind.NO, ""):
        return AFTER_A_NO
    if plan and any("text" in step.slots for step in plan.steps):
        return AFTER_A_MESSAGE
    looks = plan and plan.sure and plan.steps and all(map(only_reads, plan.steps))
    return AFTER_A_LOOK if looks and not heard.doubtful and heard.text.endswith((".", "?")) else CLOSING


def _may_be_a_name(heard: Utterance, plan: "Plan | None") -> bool:
    if heard.woken or len(heard.text.split()) > 1:
        return False
    answers = replies.read(heard.text).kind or (plan and plan.by == REPLY and (plan.sure or plan.steps))
    return wake.is_mistakable(heard.text) or not answers
