"""The questions that tess asks about a plan."""

import re
from collections.abc import Sequence

from ...base.text import count, listed, shorten
from ...sessions.reserved import ALL
from ...sessions.row import Row
from ...sessions.state import State
from ..plan.context import Context
from ..plan.plan import Draft
from ..table import Risk, Trait
from ..table.step import Step
from . import sentences, wording

MOST_OFFERED = 5
MOST_NAMED = 12
SELF_EVIDENT = ("spawn", "tell", "approve", "deny", "kill", "ship", "done", "todo_add", "interrupt", "reopen")
MERGES = " That merges the base into its branch, and does not rebase. Any conflict goes to its agent."


def describe(draft: Draft, *, aloud: bool = False) -> str:
    return wording.found(draft.stakes) or wording.action(draft.step, aloud=aloud)


def confirming(drafts: Sequence[Draft], context: Context, *, aloud: bool = False) -> str:
    """It holds each dialog that a yes would answer, so asking it shows them."""
    facts = []
    for draft in drafts:
        rows = context.on(draft.step.host).rows
        if draft.verb.has(Trait.ANSWERS):
            meant = (r for r in rows if r.state is State.BLOCKED and draft.session in (r.name, r.feature, ALL))
            facts += [_asked_by(row, draft.step) for row in meant]
        elif draft.session == ALL:
            names = [row.name for row in rows if not row.is_request]
            who = f": {listed(names)}" if 0 < len(names) <= MOST_NAMED else ""
            facts.append(f"All means {count(len(names), 'session')}{who}.")
    merges = any(draft.step.verb == "sync" and not draft.sure for draft in drafts)
    meaning = MERGES if merges else _gloss(drafts[0]) if len(drafts) == 1 else ""
    actions = [_of_an_open_pull(draft, context) or describe(draft, aloud=aloud) for draft in drafts]
    return " ".join([*dict.fromkeys(facts), wording.asking(actions)]) + meaning


def clarifying(draft: Draft, context: Context, *, aloud: bool = False) -> str:
    assert draft.gap
    gap, slot = draft.gap, draft.verb.slots[draft.gap.slot]
    if slot.name != draft.verb.session_slot:
        if draft.verb.has(Trait.ANSWERS):
            return f"What is your answer to {draft.session}?"
        wanted = listed(slot.choices, "or") if slot.choices else slot.arg.help.partition(";")[0]
        step = wording.capital(describe(draft, aloud=aloud))
        if slot.arg.kind == "session":
            return f"{step}: {slot.name} {listed(offered(draft, context), 'or') or 'which session'}?"
        if slot.type in (int, float):
            return f"{step}: how many {wanted}?"
        return f"{step}: what {'are' if slot.type is list else 'is'} {wanted}?"
    if len(gap.candidates) == 1 and gap.said:
        return f'No session fits "{shorten(gap.said, 40)}". Did you mean {gap.candidates[0]}?'
    lead = f'No session fits "{shorten(gap.said, 40)}". ' if gap.said and not gap.candidates else ""
    choices = offered(draft, context)
    which = "Which" if draft.verb.risk is Risk.READ else f"{wording.capital(wording.command(draft.step))} which"
    return f"{lead}{which}" + (f": {listed(choices, 'or')}?" if choices else " session?")


def offered(draft: Draft, context: Context) -> Sequence[str]:
    """The sessions that a question names, in its order."""
    names = (draft.gap and draft.gap.candidates) or [row.name for row in context.rows]
    return sorted(names) if len(names) <= MOST_OFFERED else ()


def _of_an_open_pull(draft: Draft, context: Context) -> str:
    """A `ship` that is only to add reviewers to a pull request, or to end its being a draft."""
    slots, row = draft.step.slots, None if draft.step.host else context.row(draft.session)
    wishes = {name for name, value in slots.items() if value} - {"session"}
    if draft.step.verb != "ship" or not (row and row.pr and row.pr.is_open and set() < wishes <= {"reviewer", "ready"}):
        return ""
    pull, people = f"{row.name}'s pull request", listed(slots.get("reviewer") or ())
    ready = [f"mark {pull} ready"] * ("ready" in wishes)
    review = [f"ask {people} to review {'it' if ready else pull}"] * ("reviewer" in wishes)
    return f"{' and '.join([*ready, *review])}, and push any new work"


def _gloss(draft: Draft) -> str:
    """What a command does that tess only guessed at, where its name alone would not say."""
    verb = draft.verb
    if draft.sure or draft.stakes or not verb.help or verb.name in (*SELF_EVIDENT, *sentences.SENTENCES):
        return ""
    return f" That would {re.split(r';| [(]also', verb.help)[0]}."


def _asked_by(row: Row, step: Step) -> str:
    """All of it, also aloud: a yes covers only what was said."""
    asked = row.detail if row.detail.endswith((" .", "..", "/.")) else row.detail.rstrip(".")
    said = f"{row.name} {asked or 'is blocked'}{'.' * (not asked.endswith(('.', '?', '!')))}"
    return f"{said} {wording.option_meant(step, row.options)}".rstrip()
