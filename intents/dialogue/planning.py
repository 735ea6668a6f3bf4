"""From an utterance's clauses to its plan, in which every word is accounted for."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...base.text import shorten
from ...base.words import words_of
from ..language import replies
from ..names import bind, closed
from ..parsers.tagger import tags
from ..plan.clause import AGREED, ASK, CANNOT, NONE, REPORTING, SMALL_TALK, SURE, TASK, UNSURE, Clause
from ..plan.context import Context
from ..plan.plan import Draft, Outcome, Plan
from ..policy import policy
from ..table.step import Step
from .meaning import conditions, joining, standing_orders

NOT_UNDERSTOOD = "is neither a command nor a question that tess knows, so nothing was done; see tess help"
LONGEST_NOD = 12  # words
WAITS = (CANNOT + "later", CANNOT + "condition")
JOINT = re.compile(r"(?i)(?:[,;]?\s+(?:and then|and also|and|but)|[,;]\s+then),?\s*$")


def plan(text: str, clauses: Sequence[Clause], context: Context, by: str) -> Plan:
    if len(clauses) == 1 and (nod := _nod(text, clauses[0], by)):
        return nod
    clauses = [each for each in clauses if each.verb != SMALL_TALK] or [replace(clauses[0], verb=NONE)]
    if len(clauses) == 1 and _is_guessed_question(clauses[0]):
        clauses = [replace(clauses[0], verb=NONE)]
    offered = [replace(c, verb="spawn", confidence=UNSURE) if c.verb == TASK else c for c in clauses]
    offered = [*map(_unjoined, offered[:-1]), *offered[-1:]]
    commands = [clause for clause in offered if tags.is_command(clause.verb) and not clause.lacking]
    sure = all(clause.confidence >= SURE for clause in clauses)
    lacking = [clause for clause in offered if clause.lacking]
    # A command that was to wait, or that needs what tess lacks, may be what the others hang on.
    if lacking and (not commands or any(c.verb in WAITS or tags.is_command(c.verb) for c in lacking)):
        return _refusal(lacking[0].lacking, by, sure)
    if any(each.verb.startswith(ASK) for each in clauses) and all(each.verb in REPORTING for each in commands):
        return Plan(Outcome.ANSWER, by, sure=sure, asks=True)
    if not commands:
        if all(clause.verb == NONE for clause in clauses) and (greeting := replies.to_small_talk(text)):
            return Plan(Outcome.ANSWER, by, remark=greeting)
        asks = replies.is_question(text) or any(clause.verb != NONE for clause in clauses)
        return (
            Plan(Outcome.ANSWER, by, sure=sure)
            if asks
            else _refusal(f'"{shorten(text, 60)}" {NOT_UNDERSTOOD}', by, sure)
        )
    unused = [words for c in offered for words in (c.unused if c in commands else [c.said]) if words]
    bound = bind.bind(commands, context)
    try:
        drafts = joining.joined(conditions.ordered(commands, bound))
    except conditions.Unclear as unclear:
        return _refusal(str(unclear), by, sure=False)
    if gone := next(filter(None, (closed.spelled(d.gap.said, context) for d in drafts if d.gap)), ""):
        if len(drafts) == 1 and closed.is_wanted_back(text):
            return policy.decide([Draft(Step(closed.VERB, {closed.SLOT: gone}), sure=False)], context, by)
        if all(draft.step.verb in ("report", "pr") for draft in drafts):  # its words and its pull request outlast it
            return Plan(Outcome.ANSWER, by, sure=sure, asks=True)
        why = f'{gone} was torn down; say "reopen {gone}" to bring it back.'
        return replace(_refusal(why, by, sure), suggested=Step(closed.VERB, {closed.SLOT: gone}))
    if len(drafts) == 1 and _is_about_something_else(drafts[0]):
        return Plan(Outcome.ANSWER, by, sure=False)
    drafts = [standing_orders.described(draft, context) for draft in drafts]
    decided = policy.decide([replace(draft, sure=False) for draft in drafts] if unused else drafts, context, by)
    screen = tuple(dict.fromkeys(clause.lacking for clause in lacking))
    return replace(decided, unused=" … ".join(dict.fromkeys(unused)), screen=screen)


def _is_guessed_question(clause: Clause) -> bool:
    """Words that are not put as a question may be a command that the parser does not know."""
    return clause.verb.startswith(ASK) and clause.confidence < UNSURE and not replies.is_question(clause.said)


def _nod(text: str, clause: Clause, by: str) -> Plan | None:
    """For words that ask for nothing of their own: thanks, or "fine by me"."""
    if clause.verb == AGREED:
        return replace(_refusal(f'"{shorten(text, 60)}" {NOT_UNDERSTOOD}', by, sure=True), agrees=True)
    if clause.verb == SMALL_TALK and clause.confidence >= SURE and len(words_of(text)) <= LONGEST_NOD:
        return Plan(Outcome.ANSWER, by, remark=replies.to_small_talk(text, loosely=True) or replies.OKAY)
    return None


def _unjoined(clause: Clause) -> Clause:
    """Without the "and" that joins its text to the next clause."""
    text = clause.slots.get("text")
    return replace(clause, slots={**clause.slots, "text": JOINT.sub("", text)}) if isinstance(text, str) else clause


def _refusal(why: str, by: str, sure: bool) -> Plan:
    return Plan(Outcome.ANSWER, by, sure=sure, remark=why, refused=True)


def _is_about_something_else(draft: Draft) -> bool:
    """ "When is the Acme renewal?" sounds like asking after a session, but none fits, and the notes may know."""
    nobody = draft.gap is not None and bool(draft.gap.said) and not draft.gap.candidates
    pronoun = draft.gap is not None and words_of(draft.gap.said) in replies.forms("pronouns")
    return draft.step.verb in ("status", "report") and nobody and not pronoun
