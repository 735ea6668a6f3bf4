"""From an utterance's clauses to its plan, in which every word is accounted for."""

from collections.abc import Sequence
from dataclasses import replace

from ...base.words import words_of
from .. import table
from ..language import replies
from ..names import bind, closed
from ..plan.clause import NONE, OTHER, SURE, TASK, Clause
from ..plan.context import Context
from ..plan.plan import Draft, Outcome, Plan
from ..policy import policy
from ..table import Reach
from . import conditions

UNSURE = SURE / 2


def plan(text: str, clauses: Sequence[Clause], context: Context, by: str) -> Plan:
    offered = [replace(c, verb="spawn", confidence=UNSURE) if c.verb == TASK else c for c in clauses]
    commands = [clause for clause in offered if clause.verb in table.verbs(Reach.WORDS)]
    sure = all(clause.confidence >= SURE and clause.verb != OTHER for clause in clauses)
    if lacking := next((clause.lacking for clause in clauses if clause.lacking), ""):
        return _refusal(lacking, by, sure)
    if not commands:
        return Plan(Outcome.ANSWER, by, sure=sure)
    unused = [c.said for c in offered if c not in commands and (c.verb != NONE or c.confidence < SURE)]
    bound = bind.bind(commands, context)
    try:
        drafts = conditions.ordered(commands, bound)
    except conditions.Unclear as unclear:
        return _refusal(str(unclear), by, sure=False)
    if gone := next(filter(None, (closed.spelled(d.gap.said, context) for d in drafts if d.gap)), ""):
        return _refusal(f'{gone} was torn down; say "reopen {gone}" to bring it back.', by, sure)
    if len(drafts) == 1 and _is_about_something_else(drafts[0]):
        return Plan(Outcome.ANSWER, by, sure=False)
    decided = policy.decide([replace(draft, sure=False) for draft in drafts] if unused else drafts, context, by)
    return replace(decided, unused=" … ".join(filter(None, unused)))


def _refusal(why: str, by: str, sure: bool) -> Plan:
    return Plan(Outcome.ANSWER, by, sure=sure, remark=why, refused=True)


def _is_about_something_else(draft: Draft) -> bool:
    """ "When is the Acme renewal?" sounds like asking after a session, but none fits, and the notes may know."""
    nobody = draft.gap is not None and bool(draft.gap.said) and not draft.gap.candidates
    pronoun = draft.gap is not None and words_of(draft.gap.said) in replies.forms("pronouns")
    return draft.step.verb in ("status", "report") and nobody and not pronoun
