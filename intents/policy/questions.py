"""How tess words a step, and the questions that it asks about one."""

from collections.abc import Sequence

from ...base.text import count, listed, shorten
from ...sessions.reserved import ALL
from ...sessions.state import State
from ..parsers.tagger.tags import VERBS
from ..plan.context import Context
from ..plan.plan import Draft
from ..table import Risk, Trait
from ..table.slots import Slot

MOST_OFFERED = 5
SPELT_OUT = {
    "done": "tear down",
    "todo_add": "add the todo",
    "commands_run": "run your command",
}  # commands that make no sentence
FURTHER = {"merge": "and merge it", "done": "and tear it down"}  # flags that are a step of their own


def describe(draft: Draft) -> str:
    """`spawn (codex, budget 5) "fix the login test"`: every slot that was given."""
    given = [(slot, draft.step.slots[slot.name]) for slot in draft.verb.slots.values() if slot.name in draft.step.slots]
    arguments = [_value(value) for slot, value in given if not slot.flag and slot.arg.kind != "text"]
    flags = [(slot, value) for slot, value in given if slot.flag and not slot.arg.hidden]
    options = [_option(slot, value) for slot, value in flags if slot.name not in FURTHER]
    further = [phrase for name, phrase in FURTHER.items() if any(slot.name == name and value for slot, value in flags)]
    texts = [f'"{value}"' for slot, value in given if not slot.flag and slot.arg.kind == "text"]
    host = f"on {draft.step.host}" if draft.step.host else ""
    pieces = [_command(draft), *arguments, f"({', '.join(options)})" if options else "", *texts, host, *further]
    return " ".join(filter(None, pieces))


def confirming(drafts: Sequence[Draft], context: Context) -> str:
    """It holds each dialog that a yes would answer, so asking it shows them."""
    facts = []
    for draft in drafts:
        if draft.verb.has(Trait.ANSWERS):
            facts += [
                f"{row.name} {row.detail.rstrip('.') or 'is blocked'}."
                for row in context.on(draft.step.host).rows
                if row.state is State.BLOCKED and draft.session in (row.name, row.feature, ALL)
            ]
        elif draft.session == ALL:
            meant = sum(not row.is_request for row in context.on(draft.step.host).rows)
            facts.append(f"All means {count(meant, 'session')}.")
    guessed = [draft.verb for draft in drafts if not draft.sure and draft.verb.name not in VERBS and draft.verb.help]
    meaning = f" That is: {guessed[0].help}." if guessed else ""
    return " ".join([*dict.fromkeys(facts), _capital(", then ".join(map(describe, drafts))) + "?"]) + meaning


def clarifying(draft: Draft, context: Context) -> str:
    assert draft.gap
    gap, slot = draft.gap, draft.verb.slots[draft.gap.slot]
    if slot.name != draft.verb.session_slot:
        wanted = listed(slot.choices, "or") if slot.choices else slot.arg.help.partition(";")[0]
        return f"{_capital(describe(draft))}: what is {wanted}?"
    lead = f'No session fits "{shorten(gap.said, 40)}". ' if gap.said and not gap.candidates else ""
    choices = offered(draft, context)
    which = "Which" if draft.verb.risk is Risk.READ else f"{_capital(_command(draft))} which"
    return f"{lead}{which}" + (f": {listed(choices, 'or')}?" if choices else " session?")


def offered(draft: Draft, context: Context) -> Sequence[str]:
    """The sessions that a question names, in its order."""
    names = (draft.gap and draft.gap.candidates) or [row.name for row in context.rows]
    return sorted(names) if len(names) <= MOST_OFFERED else ()


def _command(draft: Draft) -> str:
    return SPELT_OUT.get(draft.verb.name, draft.verb.command)


def _option(slot: Slot, value: object) -> str:
    name = slot.flag.removeprefix("--").replace("-", " ")
    return name if value is True else _value(value) if slot.arg.kind == "agent" else f"{name} {_value(value)}"


def _value(value: object) -> str:
    return " ".join(value) if isinstance(value, list) else f"{value:g}" if isinstance(value, float) else str(value)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
