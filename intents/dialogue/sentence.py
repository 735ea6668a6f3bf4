"""Words that are no reply to a question of tess's own. They may still lean on what was just shown or suggested."""

import re
from dataclasses import replace

from ...base.words import words_of
from ...sessions.row import Row
from ...sessions.state import State
from ..language import replies
from ..language.replies import Kind
from ..names import mentions
from ..plan.context import Context
from ..plan.plan import Draft, Outcome, Plan
from ..policy import approvals, policy
from ..table import Trait
from ..table.step import Step, placed
from . import complaints, musing, options, pipeline
from .pipeline import Parser
from .question import DROPPED, REPLY, proposed, remark

WHICH_THEN = "I could not tell which option you want, so nothing was done. Say just that one."
PASTED = re.compile(
    r"\w(?:Error|Exception|Warning)\b|\b(?:ERROR|FAILED|FAIL|FATAL|WARN|ERR!|Traceback|E[A-Z]{4,}:)"
    r"|(?i:\b(?:error|fatal|panic|warning)(?:\[\w+\]| \w+\d)?:)|\w\.[a-z]{1,4}(?::\d|\", line \d)"
)


def read(text: str, context: Context, parser: Parser) -> Plan:
    kind, rest = replies.read(text)
    bare = kind is not None and not rest
    idle = bare and kind in (Kind.FILLER, Kind.NEVER_MIND) and words_of(text) not in replies.forms("also_verbs")
    if (idle or replies.is_nod(text)) and "?" not in text:
        # Hands-free takes a reply without the wake word, and a "nice" in the room is none.
        return Plan(Outcome.ANSWER, REPLY if idle else "embedded", remark=replies.to_small_talk(text) or replies.OKAY)
    if bare and kind is Kind.YES and (plan := taken_up(text, context)):
        return plan
    plan = pipeline.as_sentence(text, context, parser)
    if choice := _choice(text, plan, context) or options.as_own_answer(text, plan, context):
        return policy.decide([choice], context, plan.by)
    if any(options.rules_out(text, draft) for draft in plan.drafts):
        return replace(remark(WHICH_THEN), refused=True)
    if answer := _in_its_own_words(text, plan, context):
        return answer
    if plan.outcome is not Outcome.ANSWER:  # an "okay" may be no more than a nod
        doubted = bare and not _picks_what_was_shown(plan, text, context)
        return proposed(plan.drafts, context, plan.by) if doubted else _accounted(plan, text, context)
    agrees = plan.agrees or (bare and kind is Kind.YES)
    if agrees and (taken := taken_up(text, context) or to_an_agent(text, context, agrees=True)):
        return taken
    if (bare or agrees) and (row := context.row(context.last)) and row.state is State.BLOCKED:
        step = Step("approve" if agrees else "deny", {"session": row.name}, row.host or None)
        return proposed([Draft(step)], context, REPLY)  # "go ahead", to the news that an agent asks
    if agrees:
        nod = words_of(text) in replies.forms("nodding")
        return replace(plan, remark=replies.OKAY if nod else "Nothing is waiting for a yes.", refused=False)
    if bare:
        return replace(plan, remark=DROPPED)
    if kind is Kind.NO and "?" not in text and not (plan.asks and replies.is_question(rest)):
        return _after_no(text, context) or replace(plan, remark=DROPPED, unused=rest)
    return _for_an_agent(text, plan, context) or plan


def taken_up(text: str, context: Context) -> Plan | None:
    """ "Do that", of an offer that is no open question. It is no yes, so tess asks about the step."""
    step = context.recent.suggested
    is_there = step and (step.host or not Draft(step).session or policy.concerned(Draft(step), context))
    nod = words_of(text) in replies.forms("nodding")
    return proposed([Draft(step)], context, REPLY) if step and is_there and not nod else None


def to_an_agent(text: str, context: Context, agrees: bool = False) -> Plan | None:
    """ "Yes", "no, keep it at 1.4" or "the second one", to the question that ended a turn, as it was said."""
    if not (row := context.recent.awaited):
        return None
    now, (kind, rest) = context.row(row.name), replies.read(text)
    if not (agrees or kind in (Kind.YES, Kind.NO) or replies.after_no(text) or options.is_choice(text)) or "?" in text:
        return None
    command = pipeline.as_sentence(rest, context, "embedded") if rest and not options.is_choice(text) else None
    if command and command.sure and any(d.session and not d.verb.has(Trait.ANSWERS) for d in command.drafts):
        return None  # "okay, ship it" is for tess
    may_be_for_tess = bool(command and _could_be_for_tess(command, rest))
    if may_be_for_tess and words_of(text.removesuffix(rest))[:1] in replies.forms("nodding"):
        return None  # "ok, who's blocked" has no yes in it
    if not now or (now.id, now.state, now.turns) != (row.id, row.state, row.turns):
        return replace(remark(f"{row.name} has moved on since it asked, so I did nothing."), sure=False)
    step = Step("tell", {"session": row.name, "text": text.strip()}, row.host or None)
    of_others = set(mentions.spoken_of(text[:200], (), context)) - {row.name}
    nods = words_of(text)[:1] in replies.forms("nodding")
    takes_an_offer = row.ended != "asked" and kind is not Kind.NO and (rest or nods)  # which needed no answer
    doubted = agrees or takes_an_offer or may_be_for_tess or of_others or replies.is_aside(text)
    return policy.decide([Draft(step, sure=not doubted)], context, REPLY)


def _could_be_for_tess(plan: Plan, words: str) -> bool:
    """Whether the words are a question about the work, or a command that lacks at most which session."""
    if plan.asks and replies.is_question(words):
        return True
    return any(
        draft.sure and not draft.verb.has(Trait.ANSWERS) and (not draft.gap or draft.gap.candidates)
        for draft in plan.drafts
    )


def _in_its_own_words(text: str, plan: Plan, context: Context) -> Plan | None:
    """ "Use Redis", to the question that has just ended a turn. Words that are no clear command are offered to it."""
    asked = context.recent.awaited
    if not (asked and (row := context.row(asked.name)) and (row.id, row.turns) == (asked.id, asked.turns)):
        return None
    guessed = all(
        (draft.verb.has(Trait.STARTS) and not draft.sure) or (draft.verb.has(Trait.ANSWERS) and not draft.session)
        for draft in plan.drafts
    )
    small_talk = not replies.read(text).rest or (plan.remark and not plan.refused)
    asks = "?" in text or (plan.asks and any(map(replies.is_question, (text, replies.read(text).rest))))
    return _offered_to(row, text, plan, context) if guessed and not (small_talk or asks) else None


def _offered_to(row: Row, text: str, plan: Plan, context: Context) -> Plan:
    step = Step("tell", {"session": row.name, "text": text.strip()}, row.host or None)
    return proposed([Draft(placed(step))], context, plan.by)


def _picks_what_was_shown(plan: Plan, text: str, context: Context) -> bool:
    """Whether a yes or a no is an option of the question that the user has just seen."""
    row = context.row(context.last)
    just_seen = row and context.recent.just_listed.get(row.name) == row.dialog
    picks = [(draft.step.verb, draft.session) for draft in plan.drafts] == [("choose", context.last)]
    return bool(just_seen and picks) and words_of(text) not in replies.forms("nodding")


def _after_no(text: str, context: Context) -> Plan | None:
    """ "No good, revert": the command that follows a no, as an offer."""
    plan = pipeline.as_sentence(replies.after_declining(text), context, "embedded")
    if not plan.drafts or any(d.verb.has(Trait.STARTS) or d.verb.has(Trait.ANSWERS) for d in plan.drafts):
        return None
    return replace(proposed(plan.drafts, context, plan.by), unused=plan.unused)


def _for_an_agent(text: str, plan: Plan, context: Context) -> Plan | None:
    """A pasted error or a complaint, as a message to the session that it concerns. It is only offered."""
    from .planning import NOT_UNDERSTOOD

    if not plan.remark.endswith(NOT_UNDERSTOOD):
        return None
    is_pasted = not context.spoken and PASTED.search(text)
    row = context.row(context.recent.addressed) if is_pasted else complaints.about(text, context)
    return _offered_to(row, text, plan, context) if row and row.takes_messages else None


def _choice(text: str, plan: Plan, context: Context) -> Draft | None:
    """A parser does not know whose options were shown, so its reading stands only where it can mean no other."""
    if not options.is_choice(text) or not (choice := options.meant(text, context, context.recent.listed)):
        return None
    only = plan.drafts[0] if len(plan.drafts) == 1 else None
    agrees = only and only.step.verb == choice.step.verb == "choose" and only.session == choice.session
    return None if agrees and plan.sure else choice


def _accounted(plan: Plan, text: str, context: Context) -> Plan:
    drafts, unused = approvals.accounted(plan.drafts, text, pipeline.with_nicknames(context))
    runs = plan.outcome is Outcome.RUN
    unused = unused or (options.left_over(text, drafts, context) if runs else "")
    doubted = unused or approvals.is_wondered(drafts, text) or (runs and musing.only_speaks_of(drafts, text, context))
    if unused.lower() == "but" and drafts[-1].step.verb == "tell":  # it only brings in the message
        unused = ""
    if not doubted and tuple(drafts) == plan.drafts:
        return plan
    anew = (proposed if doubted else policy.decide)(drafts, context, plan.by)
    return replace(anew, unused=unused or plan.unused, notice=plan.notice, screen=plan.screen)
