"""What becomes of a plan in a conversation: it runs, waits for a yes, or needs a question first."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ...base.errors import TessError
from ...base.words import words_of
from ...sessions.reserved import ALL
from ...sessions.row import Row
from ...sessions.state import NOT_BLOCKED, State
from ..plan.context import Context
from ..plan.plan import NEW, Draft, Gap, Outcome, Plan
from ..plan.yes import Given, Yes
from ..table import Risk, Trait, command_line
from ..table.result import Result, Stakes
from ..table.step import Step, only_reads, placed, rehearsal, risk
from . import futile, questions, rules

STAND_FOR_TEXT = ("name", "file", "issue", "pr")  # with one of these slots, a verb needs no words

Rehearse = Callable[[Step], Result[Any]]


def decide(drafts: Sequence[Draft], context: Context, by: str, flags: frozenset[str] = frozenset()) -> Plan:
    drafts = tuple(replace(draft, gap=draft.gap or _gap(draft, by), sure=_sure(draft, context, by)) for draft in drafts)
    sure = all(draft.sure and not draft.gap for draft in drafts)
    plan = Plan(Outcome.RUN, by, drafts, sure=sure, flags=flags)
    if open_draft := next((draft for draft in drafts if draft.gap), None):
        question, aloud = (questions.clarifying(open_draft, context, aloud=aloud) for aloud in (False, True))
        return replace(plan, outcome=Outcome.CLARIFY, question=question, aloud=aloud if aloud != question else "")
    if not (any(_needs_yes(draft, context) for draft in drafts) or _changes_a_set(drafts)):
        return plan
    if "--yes" in flags and not context.doubtful:
        return replace(plan, agreed=True)
    question, aloud = questions.confirming(drafts, context), questions.confirming(drafts, context, aloud=True)
    return replace(plan, outcome=Outcome.CONFIRM, question=question, aloud=aloud if aloud != question else "")


def rehearsed(plan: Plan, context: Context, rehearse: Rehearse) -> Plan:
    """The plan, with what its first change would act on. A later one may find other things, so it asks in its turn."""
    first = next((draft for draft in plan.drafts if not only_reads(draft.step)), None)
    if plan.outcome is not Outcome.CONFIRM or not first or first.stakes or first.step.host:
        return plan
    if not (rules.finds_targets(first.step) and (trial := rehearsal(first.step))):
        return plan
    found = rehearse(trial)
    stakes = found.stakes or Stakes()
    held = replace(first, step=first.step._replace(slots={**first.step.slots, **stakes.pins}), stakes=stakes)
    again = decide([held if draft is first else draft for draft in plan.drafts], context, plan.by, plan.flags)
    return replace(again, screen=tuple(found.screen) if again.question else (), unused=plan.unused, notice=plan.notice)


def due(plan: Plan, context: Context) -> Plan:
    """A plan that runs, with its exact steps and the yes for each. No other place in a conversation makes a `Yes`."""
    pairs = [(step, _yes(plan, draft, step, context)) for draft in plan.drafts for step in pinned([draft], context)]
    return replace(plan, due=tuple(step for step, _ in pairs), yeses=tuple(yes for _, yes in pairs))


def following(step: Step, yes: Yes | None, started: Sequence[str]) -> tuple[Step, Yes | None]:
    """A step and its yes, once the sessions that earlier steps of the plan have started are known."""
    slot = Draft(step).verb.session_slot
    if not started or step.slots.get(slot) not in (NEW, ALL):
        return step, yes
    named = step._replace(slots={**step.slots, slot: started[-1]}) if step.slots[slot] == NEW else step
    if yes is None:
        return named, None
    yes.use(step)
    newcomers = (rules.sessions_of(step._replace(slots={slot: name})) for name in started)
    return named, Yes(named, yes.given, None if yes.sessions is None else yes.sessions.union(*newcomers))


def check(plan: Plan, context: Context) -> None:
    """Refuse a plan that has nobody to act on, or that must fail, rather than ask about it."""
    for at, step in enumerate(plan.steps if plan.by != "exact" and not plan.agreed else ()):
        row = None if step.host else context.row(Draft(step).session)
        if row and (why := futile.reason(step, row, plan.steps[:at])):
            raise TessError(why)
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
            rows = [row for row in rows if row.dialog] or rows
            steps += [
                _at(step, row, {slot: row.name, "dialog": step.slots.get("dialog") or row.dialog}) for row in rows
            ]
        elif draft.session == ALL and draft.verb.slots[slot].arg.kind == "session":
            steps += [_at(step, row, {slot: row.name}) for row in concerned(draft, context)]
        elif draft.session == ALL and draft.verb.risk is not Risk.READ and (rows := concerned(draft, context)):
            steps += [step._replace(host=host or None) for host in dict.fromkeys(row.host for row in rows)]
        elif rules.needs_yes(step) and not step.host and (rows := concerned(draft, context)):
            steps.append(step._replace(host=min(row.host for row in rows) or None))  # this host's, if it has one
        else:
            steps.append(step)
    return steps


def concerned(draft: Draft, context: Context) -> list[Row]:
    """The sessions that a step acts on."""
    context, session = context.on(draft.step.host), draft.session
    if session == ALL:
        answers = draft.verb.has(Trait.ANSWERS)
        return [row for row in context.rows if (row.state is State.BLOCKED if answers else not row.is_request)]
    return [row for row in context.rows if session in (row.name, row.feature)] if session else []


def _at(step: Step, row: Row, slots: dict[str, str]) -> Step:
    return placed(Step(step.verb, {**step.slots, **slots}, row.host or step.host))


def _yes(plan: Plan, draft: Draft, step: Step, context: Context) -> Yes | None:
    moot = bool(draft.stakes and draft.stakes.moot)
    if not (plan.agreed or moot):
        shown = risk(step) is Risk.APPROVAL and not _needs_yes(draft, context)
        return Yes(step, Given.BY_ORDER) if shown else None
    if only_reads(step) or (rules.finds_targets(step) and not draft.stakes and "--yes" not in plan.flags):
        return None
    sessions = [row.id for row in concerned(draft, context)] if draft.session and not step.host else None
    return Yes(step, Given.BY_REPLY, sessions)


def _sure(draft: Draft, context: Context, by: str) -> bool:
    return draft.sure and not context.doubtful and by != "ollama"


def _needs_yes(draft: Draft, context: Context) -> bool:
    if only_reads(draft.step) or (draft.sure and draft.stakes and draft.stakes.moot):
        return False
    if rules.is_grave(draft.step) or not draft.sure:
        return True
    if not draft.verb.has(Trait.ANSWERS):
        return False
    row, shown = context.on(draft.step.host).row(draft.session), context.shown.get(draft.session or "")
    if row and row.dialog and shown == row.dialog:
        return False
    agrees = risk(draft.step) is Risk.APPROVAL or words_of(draft.step.slots.get("text", ""))[:1] == ("yes",)
    return agrees or shown is not None  # a no was meant for the dialog that was shown


def _changes_a_set(drafts: Sequence[Draft]) -> bool:
    """The same change to several sessions, as "tell the idle ones to rebase" is."""
    changes = [
        (draft.step.verb, {**draft.step.slots, draft.verb.session_slot: None})
        for draft in drafts
        if draft.session and not only_reads(draft.step)
    ]
    return any(changes.count(change) > 1 for change in changes)


def _gap(draft: Draft, by: str) -> Gap | None:
    if lacking := command_line.missing(draft.step):
        return Gap(lacking[0].name)
    verb, slots = draft.verb, draft.step.slots
    if verb.risk_for and verb.risk_for(slots) is Risk.READ:
        return None
    text = next((slot.name for slot in verb.slots.values() if slot.arg.kind == "text"), "")
    if not text or verb.risk is Risk.READ or slots.keys() & {text, *STAND_FOR_TEXT}:
        return None
    if slots.get("agent") == "terminal" or {"role", "join"} <= slots.keys():  # a role is a task for another's work
        return None
    # A command line may leave the text to standard input. Words cannot, if that is how the verb is usually said.
    usual = 2 * sum(f"{{{text}}}" in example for example in verb.examples) > len(verb.examples)
    return Gap(text) if usual and (by != "exact" or draft.session) else None
