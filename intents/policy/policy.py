"""The safety rules: which steps just run, which wait for a yes, and which need a question first."""

from collections.abc import Sequence
from dataclasses import replace

from ...base.errors import TessError
from ...sessions.reserved import ALL
from ...sessions.row import Row
from ...sessions.state import NOT_BLOCKED, State
from ..plan.context import Context
from ..plan.plan import Draft, Gap, Outcome, Plan
from ..table import Risk, Trait, command_line
from ..table.step import Step, only_reads, placed
from . import questions


def decide(drafts: Sequence[Draft], context: Context, by: str, flags: frozenset[str] = frozenset()) -> Plan:
    drafts = tuple(replace(draft, gap=draft.gap or _gap(draft, by), sure=_sure(draft, context, by)) for draft in drafts)
    sure = all(draft.sure and not draft.gap for draft in drafts)
    plan = Plan(Outcome.RUN, by, drafts, sure=sure, flags=flags)
    if open_draft := next((draft for draft in drafts if draft.gap), None):
        return replace(plan, outcome=Outcome.CLARIFY, question=questions.clarifying(open_draft, context))
    if not any(_needs_yes(draft, context) for draft in drafts):
        return plan
    if "--yes" in flags:
        return replace(plan, agreed=True)
    return replace(plan, outcome=Outcome.CONFIRM, question=questions.confirming(drafts, context))


def check(plan: Plan, context: Context) -> None:
    """Refuse a plan that has nobody to act on, rather than ask about it."""
    for draft in plan.drafts if plan.outcome is not Outcome.RUN or ALL in (d.session for d in plan.drafts) else ():
        if draft.step.host or not (draft.session or (draft.gap and draft.gap.slot == draft.verb.session_slot)):
            continue
        if not context.rows and draft.session in (None, ALL) and draft.verb.name != "status":
            raise TessError('there are no sessions; start one with, for example, "get claude to fix the build"')
        rows = concerned(draft, context) if draft.session else context.rows
        if draft.verb.has(Trait.ANSWERS) and not any(row.state is State.BLOCKED for row in rows):
            who = "nobody is" if draft.session in (None, ALL) else f"{draft.session} is not"
            raise TessError(f"{who} blocked, so there is nothing to answer", NOT_BLOCKED)


def pinned(drafts: Sequence[Draft], context: Context) -> list[Step]:
    """The steps to run: each answer is tied to the dialog that is open now, and `all` is spelt out where need be."""
    steps = []
    for draft in drafts:
        step, slot = draft.step, draft.verb.session_slot
        if draft.verb.has(Trait.ANSWERS) and (rows := concerned(draft, context)):
            steps += [_at(step, row, {slot: row.name, "dialog": row.dialog}) for row in rows]
        elif draft.session == ALL and draft.verb.slots[slot].arg.kind == "session":
            steps += [_at(step, row, {slot: row.name}) for row in concerned(draft, context)]
        elif draft.session == ALL and draft.verb.risk is not Risk.READ and (rows := concerned(draft, context)):
            steps += [step._replace(host=host or None) for host in dict.fromkeys(row.host for row in rows)]
        else:
            steps.append(step)
    return steps


def concerned(draft: Draft, context: Context) -> list[Row]:
    """The sessions that a step acts on."""
    context = context.on(draft.step.host)
    if draft.session == ALL:
        answers = draft.verb.has(Trait.ANSWERS)
        return [row for row in context.rows if (row.state is State.BLOCKED if answers else not row.is_request)]
    return [row for row in context.rows if draft.session in (row.name, row.feature)] if draft.session else []


def _at(step: Step, row: Row, slots: dict[str, str]) -> Step:
    return placed(Step(step.verb, {**step.slots, **slots}, row.host or step.host))


def _sure(draft: Draft, context: Context, by: str) -> bool:
    return draft.sure and not context.doubtful and by != "ollama"


def _needs_yes(draft: Draft, context: Context) -> bool:
    if only_reads(draft.step):
        return False
    if draft.verb.risk is Risk.HIGH or not draft.sure or draft.session == ALL:
        return True
    if not draft.verb.has(Trait.ANSWERS):
        return False
    row, shown = context.on(draft.step.host).row(draft.session), context.shown.get(draft.session or "")
    if row and row.dialog and shown == row.dialog:
        return False
    return draft.verb.risk is Risk.APPROVAL or shown is not None  # a no was meant for the dialog that was shown


def _gap(draft: Draft, by: str) -> Gap | None:
    if lacking := command_line.missing(draft.step):
        return Gap(lacking[0].name)
    verb, slots = draft.verb, draft.step.slots
    text = next((slot.name for slot in verb.slots.values() if slot.arg.kind == "text"), "")
    if not text or verb.risk is Risk.READ or slots.keys() & {text, "name", "file"} or slots.get("agent") == "terminal":
        return None
    # A command line may leave the text to standard input. Words cannot, if that is how the verb is usually said.
    usual = 2 * sum(f"{{{text}}}" in example for example in verb.examples) > len(verb.examples)
    return Gap(text) if usual and (by != "exact" or draft.session) else None
