"""Whether words without the wake word, said soon after tess spoke, were meant for it."""

from enum import Enum, auto

from ...base.words import words_of
from ...intents.dialogue.dialogue import REPLY
from ...intents.language import replies
from ...intents.language.aloud.playback import Wish
from ...intents.plan.plan import Outcome, Plan


class Meant(Enum):
    REPLY = auto()
    PERHAPS = auto()  # it is taken, but changes nothing without a yes
    UNCLEAR = auto()


def of(text: str, plan: Plan, last: str | None, *, invited: bool) -> Meant:
    """`invited`: tess gave news or asked something, so anything that could be typed may follow."""
    about_it = bool(last and plan.drafts) and all(draft.session == last for draft in plan.drafts)
    understood = bool(plan.drafts) and all(draft.sure for draft in plan.drafts)
    answers = is_short_reply(text) or (plan.by == REPLY and bool(plan.drafts or plan.remark))
    if invited and (answers or (plan.sure and about_it)):
        return Meant.REPLY
    asks = plan.asks or (plan.outcome is Outcome.ANSWER and replies.is_question(text))
    if asks and plan.sure:  # it changes nothing, and doubt would only have tess repeat its own question
        return Meant.REPLY
    return Meant.PERHAPS if answers or understood or about_it or asks else Meant.UNCLEAR


def keeps(text: str, wish: Wish) -> bool:
    """Whether a wish still counts when it comes late. A bare "sorry?" is by then more likely said to a person."""
    plain = len(said := words_of(text)) > 2 or "repeat" in said
    return wish in (Wish.MORE, Wish.EVERYTHING, Wish.OPTIONS) or (wish is Wish.AGAIN and plain)


def is_short_reply(text: str) -> bool:
    """A yes, a no or a number, with nothing more."""
    kind, rest = replies.read(text)
    return (kind not in (None, replies.Kind.FILLER) and not rest) or replies.ordinal(text, 9) is not None
