"""Second thoughts about the steps that have just run: "scratch that", "no, don't", "sorry, I meant billing"."""

from collections.abc import Sequence
from dataclasses import replace

from ..language import replies
from ..plan.context import Context
from ..plan.plan import Draft, Plan
from ..policy import policy, wording
from ..table.step import Step, placed
from . import pipeline, taking_back
from .question import DROPPED, REPLY, Read, proposed, remark


def read(text: str, done: Sequence[Draft], context: Context, sentence: Read) -> Plan:
    """`sentence` takes words that are none of these."""
    if plan := _order_scrapped(text, done, context):
        return plan
    if taking_back.is_asked(text, done):
        return _reversed(done, context, sure="?" not in text)
    if plan := _corrected(text, done, context):
        return plan
    plan = sentence(text)
    if not plan.drafts and taking_back.may_mean_a_turn(text) and (row := context.row(context.last)):
        return proposed([Draft(placed(Step("undo", {"session": row.name}, row.host or None)))], context, REPLY)
    late = plan.remark == DROPPED and not replies.read(text).rest and taking_back.last_change(done)
    return _reversed(done, context, sure=False) if late else plan  # "nothing done" would be untrue


def _order_scrapped(text: str, done: Sequence[Draft], context: Context) -> Plan | None:
    if not any(draft.verb.defers for draft in done):
        return None
    from . import planning
    from .meaning import standing_orders

    if not (found := standing_orders.scrapped(text, done, context)):
        return None
    return replace(planning.plan(text, [found[0]], context, REPLY), unused=found[1])


def _reversed(done: Sequence[Draft], context: Context, sure: bool) -> Plan:
    """Only withdrawing a message needs no yes, since that is a race with its delivery."""
    if not (step := taking_back.last_change(done)):
        return remark("There is nothing to take back.")
    if not (reverse := taking_back.reverse(step, context.last)):
        return replace(remark(f"tess cannot take that back: {wording.action(step, aloud=True)}."), refused=True)
    return policy.decide([Draft(reverse, sure=sure and reverse.verb == "unsend")], context, REPLY)


def _corrected(text: str, done: Sequence[Draft], context: Context) -> Plan | None:
    """The steps cannot be taken back, so doing them again is an offer."""
    if not (done and replies.corrects(text)):
        return None
    from . import corrections

    drafts = corrections.afterwards(done, text, pipeline.with_nicknames(context))
    return proposed(drafts, context, REPLY) if drafts else None
