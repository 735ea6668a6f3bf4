"""A condition and the commands that wait for it become standing orders."""

import json
from collections.abc import Sequence
from dataclasses import replace

from ....base.words import words_of
from ...language import replies
from ...plan.clause import Clause
from ...plan.plan import NEW, Draft
from ...table import command_line
from ...table.step import Step

COMMAND = "command"


class Unclear(Exception):
    """No order can be made of it. The commands must not run now in its place."""


def ordered(clauses: Sequence[Clause], bound: Sequence[list[Draft]]) -> list[Draft]:
    """The drafts of the clauses in turn, each one that waits being inside an order."""
    conditions = [at for at, drafts in enumerate(bound) if drafts and _is_condition(drafts[0], len(clauses))]
    waits_for: dict[int, int] = {}
    for at in conditions:
        end = next((other for other in conditions if other > at), len(clauses))
        waiting = [at - 1] if clauses[at].trailing or at + 1 == end else list(range(at + 1, end))
        if waiting[0] < 0 or waiting[0] in conditions or waiting[0] in waits_for:
            raise Unclear('Nothing was done. Say one condition and its command, as in "when it finishes, ship it".')
        waits_for |= dict.fromkeys(waiting, at)
    alone = len(clauses) == 2
    drafts: list[Draft] = []
    for at, own in enumerate(bound):
        if at in waits_for and _is_of_the_tests(waits_for[at], at, clauses, bound):
            drafts += [replace(draft, sure=False) for draft in own]
        elif at in waits_for:
            cuts_a_text = waits_for[at] > at and "text" in clauses[at].slots  # it may be meant for the agent
            drafts += _orders(bound[waits_for[at]], own, alone and not cuts_a_text)
        elif at not in conditions:
            drafts += own
    return drafts


def _is_of_the_tests(condition: int, command: int, clauses: Sequence[Clause], bound: Sequence[list[Draft]]) -> bool:
    """ "Test it, and if it passes ship it" needs no order, since a plan stops at the first step that fails."""
    first, when = min(condition, command), bound[condition]
    tested = [draft.session for draft in bound[first - 1] if draft.step.verb == "test"] if first else []
    if not tested or replies.holds(words_of(clauses[condition].said), "of_checks"):
        return False
    return all(draft.step.slots.get("event") == "checks-pass" and draft.session in tested for draft in when)


def _is_condition(draft: Draft, clauses: int) -> bool:
    whole = draft.step.slots.keys() & {COMMAND, "cancel"}
    return bool(draft.verb.defers) and not whole and (clauses > 1 or "event" in draft.step.slots)


def _orders(conditions: list[Draft], commands: list[Draft], alone: bool) -> list[Draft]:
    if "event" not in conditions[0].step.slots:
        raise Unclear("tess could not tell what to wait for, so nothing was done. See tess help when.")
    if len(conditions) > 1:
        raise Unclear("An order waits for one session, so nothing was done. Give an order for each.")
    [condition] = conditions
    if len(commands) > 1 and condition.session == commands[-1].session:  # "ship a and b when they are done"
        pairs = [(replace(condition, step=_with(condition.step, session=each.session)), each) for each in commands]
    else:
        pairs = [(condition, each) for each in commands]
    return [_order(when, command, alone and len(commands) == 1) for when, command in pairs]


def _order(condition: Draft, command: Draft, sure: bool) -> Draft:
    step, gap = command.step, condition.gap
    if command.gap and gap and command.gap.slot == command.verb.session_slot:
        step, gap = _with(step, **{command.gap.slot: "it"}), gap if gap.candidates else command.gap
    elif command.gap or command_line.missing(step) or NEW in (command.session, condition.session):
        raise Unclear(f"Nothing was done. Say in full what to {command.verb.command}, and name its session.")
    words = command_line.spelt(step)
    cut = words.index("--") if "--" in words else len(words)
    quoted = [json.dumps(word, ensure_ascii=False) if len(word.split()) > 1 else word for word in words[:cut]]
    order = _with(condition.step, **{COMMAND: " ".join([*quoted, *words[cut:]])})
    return Draft(order, sure and condition.sure and command.sure, gap)


def _with(step: Step, **slots: object) -> Step:
    return step._replace(slots={**step.slots, **slots})
