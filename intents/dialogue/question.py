"""An open question, and what a reply makes of it. Only a plain yes runs its plan."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from ...base.errors import TessError
from ...base.words import words_of
from ...sessions.reserved import ALL
from ...sessions.state import State
from .. import table
from ..language import replies
from ..language.replies import Kind
from ..plan.context import Context
from ..plan.plan import Draft, Outcome, Plan
from ..policy import policy
from ..table import Trait
from ..table.step import deferred, only_reads
from . import options, pipeline
from .meaning import joining

REPLY = "reply"
DROPPED = "Okay, nothing done."

Read = Callable[[str], Plan]


@dataclass(frozen=True)
class Question:
    plan: Plan
    asked: float
    standing: Hashable
    """How its sessions stood when it was asked."""
    about_dialog: bool = False
    """It is an agent's question, so a no denies."""
    offer: bool = False
    """tess brought it up, in a verb's own words."""
    asides: int = 0
    """How often it was put again, after the user had looked something up."""

    def again(self, unused: str = "") -> Plan:
        """The same question, with the same drafts."""
        return replace(self.plan, unused=unused, screen=(), lapsed="")


def short_reply(question: Question, text: str, context: Context) -> Plan | None:
    """Yes, no or never mind, and nothing more."""
    plan, kind = question.plan, replies.read(text).kind
    if _wants_text(plan) and kind is not Kind.NEVER_MIND and kind is not Kind.FILLER:
        return None if kind is Kind.YES else remark(DROPPED)
    if kind is Kind.NEVER_MIND or (kind is Kind.NO and not question.about_dialog):
        put_off = len(plan.steps) == 1 and not replies.declines(text)  # "hold on" may be followed by "go ahead"
        return replace(remark(DROPPED), suggested=plan.steps[0] if put_off else None)
    if plan.outcome is Outcome.CLARIFY and replies.is_yes(text) and (name := _only_candidate(plan)):
        return long_reply(question, name, context, lambda _: question.again())
    plain = not replies.wavers(text) if kind is Kind.NO else replies.is_yes(text)
    if plan.outcome is Outcome.CLARIFY or context.doubtful or not plain:
        return question.again()
    return _answered(question, context, yes=kind is Kind.YES)


def long_reply(question: Question, text: str, context: Context, read: Read) -> Plan:
    """An answer, a correction, or a change of subject. `read` takes words as a sentence of their own."""
    from . import corrections

    pipeline.check_length(text)
    asked, context = question.plan, pipeline.with_nicknames(context)
    if replies.is_nod(text) and not _wants_text(asked):
        return question.again()
    if asked.outcome is Outcome.CONFIRM:
        return _to_confirmation(question, text, context, read)
    if drafts := corrections.completed(asked.drafts, text, context, sure=not _is_command(asked, text, context)):
        left = "" if _wants_text(asked) else corrections.left_out(text, context)
        return _decided(asked, drafts, context, asked.unused or left)
    plan = _instead(question, text, context, read) or read(text)
    lost = plan.outcome is Outcome.ANSWER and (context.doubtful or plan.agrees or replies.read(text).kind is Kind.YES)
    return question.again(text) if lost else plan  # what could not be made out does not end the question


def standing(drafts: Sequence[Draft], context: Context) -> Hashable:
    """What must still hold for a yes to count. In a whole fleet somebody is always moving, so there it is who is in."""
    return tuple(
        (row.name, row.id) if whole else (row.name, row.id, row.state, row.dialog, row.turns)
        for draft in drafts
        for whole in [draft.session == ALL and not draft.verb.has(Trait.ANSWERS)]
        for row in sorted(policy.concerned(draft, context), key=lambda row: row.name)
    )


def proposed(drafts: Sequence[Draft], context: Context, by: str, flags: frozenset[str] = frozenset()) -> Plan:
    """The plan, with no change in it that runs unasked."""
    return policy.decide([replace(draft, sure=False) for draft in drafts], context, by, flags - {"--yes"})


def remark(sentence: str) -> Plan:
    return Plan(Outcome.ANSWER, REPLY, remark=sentence)


def _answered(question: Question, context: Context, yes: bool) -> Plan:
    plan = question.plan
    if standing(plan.drafts, context) != question.standing:
        changed = next((draft.session for draft in plan.drafts if draft.session not in (None, ALL)), "The fleet")
        return replace(remark(f"{changed} has changed since I asked, so I did nothing."), sure=False)
    drafts = plan.drafts if yes else tuple(Draft(draft.step._replace(verb="deny")) for draft in plan.drafts)
    return Plan(Outcome.RUN, REPLY, drafts, flags=plan.flags, agreed=True)


def _to_confirmation(question: Question, text: str, context: Context, read: Read) -> Plan:
    from . import corrections, narrowing

    asked, kind = question.plan, replies.read(text).kind
    qualified = replies.after_yes(text)
    if words_of(replies.read(text).rest if kind is Kind.FILLER else text) in replies.forms("unsure"):
        return question.again()
    if context.doubtful and not words_of(text)[1:]:  # more likely a yes, misheard, than a new plan
        return question.again()
    if kind is Kind.NEVER_MIND and not question.about_dialog and (plan := _only_starts_so(asked, text, read)):
        return plan
    if narrowing.restates(text, asked.drafts, asked.question if question.offer else ""):
        return question.again() if context.doubtful else _answered(question, context, yes=True)
    if drafts := narrowing.reshaped(text, asked.drafts, context):
        return _asked_anew(asked, drafts, context)
    if drafts is not None and not _answers_dialog(asked):
        return remark(DROPPED)
    if replies.has_proviso(qualified) and words_of(qualified)[:1] not in replies.forms("adding"):
        return _with_proviso(question, qualified, lambda: read(text), context)
    corrects = qualified or replies.corrects(text) or (kind is None and len(replies.content(text)) == 1)
    picks = _answers_dialog(asked) and options.is_choice(text)  # "the second one" is then no session
    if corrects and not picks and (drafts := corrections.corrected(asked.drafts, text, context)):
        return replace(_asked_anew(asked, drafts, context), unused=corrections.left_out(text, context))
    if kind is Kind.YES or (qualified and kind is not Kind.NEVER_MIND):
        return _after_yes(question, text, context, read)
    return _instead(question, text, context, read) or _new_subject(question, text, context, read)


def _only_starts_so(asked: Plan, text: str, read: Read) -> Plan | None:
    """ "Cancel that order" and "stop billing" begin as calling off does, and are commands of their own."""
    from .planning import NOT_UNDERSTOOD

    rest = replies.read(text).rest
    if not rest or not text.removesuffix(rest).rstrip()[-1:].isalpha():
        return None
    plan = read(text)
    another = plan.sure and plan.drafts and plan.drafts[0].step.verb not in (draft.step.verb for draft in asked.drafts)
    turned_down = plan.refused and not plan.agrees and not plan.remark.endswith(NOT_UNDERSTOOD)
    return plan if turned_down or (another and not _answers_dialog(plan)) else None


def _new_subject(question: Question, text: str, context: Context, read: Read) -> Plan:
    """Words that neither agree to the plan nor correct it."""
    asked, kind, rest = question.plan, replies.read(text).kind, replies.after_no(text) or text
    plan = read(text)
    if plan.outcome is Outcome.ANSWER and ((context.doubtful and not plan.asks) or plan.agrees):
        return question.again()
    if kind is Kind.NO and not _answers_dialog(asked) and (instead := read(rest)).asks:
        return instead  # "no, tell me which tests failed"
    if words_of(text)[:1] in replies.forms("adding") and not question.offer and (both := _added(asked, plan, context)):
        return both
    if plan.outcome is Outcome.ANSWER and kind in (Kind.NO, Kind.NEVER_MIND) and not replies.is_question(text):
        return _with_reason(question, text, context) or replace(remark(DROPPED), unused=rest)
    if _answers_dialog(asked) or not _answers_dialog(plan):
        return plan
    # "Let it" and "don't let it" may be meant for tess's question, not for an agent's.
    if kind in (Kind.NO, Kind.NEVER_MIND):
        return replace(remark(DROPPED), unused=rest)
    return _for_an_agent(question, plan, text, context)


def _instead(question: Question, text: str, context: Context, read: Read) -> Plan | None:
    """ "No, test it first": what follows the no, if that is a command. To an agent's request it is a reason."""
    if _answers_dialog(question.plan) or not (rest := replies.after_declining(text)):
        return None
    plan = pipeline.as_command(rest, context) or read(rest)
    is_task = any(draft.verb.has(Trait.STARTS) and not draft.sure for draft in plan.drafts)
    if not plan.drafts or is_task or _answers_dialog(plan) or plan.steps == question.plan.steps != ():
        return None
    return proposed(plan.drafts, context, plan.by, plan.flags) if "--yes" in plan.flags else plan


def _added(asked: Plan, more: Plan, context: Context, reading_too: bool = False) -> Plan | None:
    """ "And billing too": the plan that was asked about, with further steps."""
    added = [draft for draft in more.drafts if draft.step not in asked.steps]
    if not added or more.unused or not (reading_too or not (more.only_reads or _answers_dialog(asked))):
        return None
    return _asked_anew(asked, joining.joined([*asked.drafts, *added]), context)


def _only_candidate(plan: Plan) -> str:
    """The session of a "did you mean?"."""
    gap = next(draft.gap for draft in plan.drafts if draft.gap)
    return gap.candidates[0] if gap.said and len(gap.candidates) == 1 else ""


def _with_proviso(question: Question, words: str, read: Callable[[], Plan], context: Context) -> Plan:
    """A condition is no command to run now. It counts only as a whole standing order for the very steps asked about."""
    try:
        plan = read()
    except TessError:  # its "yes" was read as an approval, which cannot wait
        return question.again(words)
    whole = bool(plan.drafts) and not plan.unused and all(draft.verb.defers and not draft.gap for draft in plan.drafts)
    if whole and [deferred(draft.step) for draft in plan.drafts] == list(question.plan.steps):
        return proposed(plan.drafts, context, plan.by)
    return question.again(words)


def _after_yes(question: Question, text: str, context: Context, read: Read) -> Plan:
    """A yes with more words. They may qualify it, so no change runs before another yes."""
    asked, rest = question.plan, replies.after_yes(text) or text
    plan = read(rest if options.is_choice(rest) else text)
    same = plan.steps == asked.steps
    if same and _answers_dialog(asked) and plan.outcome is Outcome.RUN and replies.is_plainly_marked(text):
        return _answered(question, context, yes=True)  # "yes, allow it": every word of an approval is accounted for
    adds = words_of(rest)[:1] in replies.forms("adding")
    if adds and (both := _added(asked, read(rest), context, reading_too=True)):
        return both
    if same or plan.outcome is Outcome.ANSWER or _adds_nothing(plan, asked):
        return question.again(rest)
    if _answers_dialog(plan) and not _answers_dialog(asked):
        return question.again(rest)  # a parser takes most any yes for an approval
    changes = not all(only_reads(draft.step) for draft in plan.drafts)
    return replace(proposed(plan.drafts, context, plan.by), unused=plan.unused) if changes else plan


def _adds_nothing(plan: Plan, asked: Plan) -> bool:
    """Whether a parser heard only some of the same plan, so that it is not known what the other words were for."""
    return bool(plan.drafts) and all(
        any(new.step.verb == old.verb and new.step.slots.items() <= old.slots.items() for old in asked.steps)
        for new in plan.drafts
    )


def _for_an_agent(question: Question, plan: Plan, words: str, context: Context) -> Plan:
    meant = [row for draft in plan.drafts for row in policy.concerned(draft, context) if row.state is State.BLOCKED]
    return proposed(plan.drafts, context, plan.by) if meant and not plan.unused else question.again(words)


def _with_reason(question: Question, text: str, context: Context) -> Plan | None:
    """ "No, use pnpm instead", to an agent's request."""
    slot = next((slot.name for slot in table.verbs()["deny"].slots.values() if slot.arg.kind == "text"), "")
    if not (question.about_dialog and slot and (reason := replies.after_no(text))):
        return None
    if replies.is_aside(text):
        return question.again(reason)
    plan = _answered(question, context, yes=False)
    steps = (draft.step._replace(slots={**draft.step.slots, slot: reason}) for draft in plan.drafts)
    return replace(plan, drafts=tuple(map(Draft, steps)), agreed=False)


def _asked_anew(asked: Plan, drafts: Sequence[Draft], context: Context) -> Plan:
    plan = policy.decide(drafts, context, REPLY, asked.flags - {"--yes"})
    return plan if plan.question else proposed(drafts, context, REPLY, asked.flags)


def _decided(asked: Plan, drafts: Sequence[Draft], context: Context, unused: str) -> Plan:
    if unused:
        return replace(_asked_anew(asked, drafts, context), unused=unused)
    return policy.decide(drafts, context, REPLY, asked.flags - {"--yes"})


def _answers_dialog(plan: Plan) -> bool:
    return any(draft.verb.has(Trait.ANSWERS) for draft in plan.drafts)


def _wants_text(plan: Plan) -> bool:
    first = next((draft for draft in plan.drafts if draft.gap), None)
    return bool(first and first.gap and first.verb.slots[first.gap.slot].arg.kind == "text")


def _is_command(asked: Plan, text: str, context: Context) -> bool:
    """Whether words that would fill a slot may instead be meant for tess: a new command, or calling this one off."""
    first = next(draft for draft in asked.drafts if draft.gap)
    if first.gap and first.gap.slot == first.verb.session_slot:
        return False
    if words_of(text)[:1] == ("the",) and not _wants_text(asked):  # "the one about the index" names a thing
        return False
    if _wants_text(asked) and (replies.read(text).kind in (Kind.NO, Kind.NEVER_MIND) or replies.is_aside(text)):
        return True
    plan = pipeline.as_sentence(text, context, "embedded")
    if replies.is_question(text) and plan.only_reads and "it" in words_of(text) and "you" not in words_of(text):
        return True  # "what was it doing?" speaks of the agent, and not to it
    if first.verb.has(Trait.STARTS) and replies.is_question(text) and (plan.asks or (plan.drafts and plan.only_reads)):
        return True  # a question about the work is no task
    # One that only lacks which of several sessions is a command too.
    return bool(plan.drafts) and all(d.sure and (not d.gap or (d.gap.said and d.gap.candidates)) for d in plan.drafts)
