""" "Scratch that": the steps that reverse what was just done."""

from collections.abc import Sequence

from ...base.words import words_of
from ...sessions.reserved import ALL
from .. import table
from ..language import replies, vocabulary
from ..plan.plan import NEW, Draft
from ..table.step import Step, only_reads

OPPOSITES = {"tell": "unsend", "undo": "redo", "redo": "undo", "todo_done": "todo_reopen", "todo_reopen": "todo_done"}


def is_asked(text: str, done: Sequence[Draft]) -> bool:
    """After a message, or after nothing, "undo that" is about the agent's own last turn."""
    kind = _kind(text)
    return kind == "step" or (
        kind == "step_or_turn" and (step := last_change(done)) is not None and step.verb != "tell"
    )


def may_mean_a_turn(text: str) -> bool:
    return _kind(text) == "step_or_turn"


def _kind(text: str) -> str | None:
    forms = vocabulary.meanings("taking_back")
    said = words_of((replies.after_no(text) or text)[:80])
    return forms.get(" ".join(word for word in said if forms.get(word) != "filler"))


def last_change(done: Sequence[Draft]) -> Step | None:
    return next((draft.step for draft in reversed(done) if not only_reads(draft.step)), None)


def reverse(step: Step, last: str | None) -> Step | None:
    """None when it cannot be taken back. `last` is the session that the step started, if it started one."""
    slots, session = step.slots, Draft(step).session
    session = last if session == NEW or step.verb == "spawn" else session
    if step.verb in OPPOSITES and session != ALL:
        found = Step(OPPOSITES[step.verb], {"session": session} if session else {"ids": slots.get("ids")})
    elif step.verb == "spawn" and session:
        found = Step("done", {"session": session})
    elif step.verb in ("kill", "done", "rm") and session != ALL:
        found = Step("reopen", {"name": session})
    elif step.verb == "rename":
        found = Step("rename", {"session": slots["name"], "name": session})
    elif step.verb == "todo_add":
        found = Step("todo_rm", {"ids": slots["text"].split()})
    else:
        return None
    return found._replace(host=step.host) if found.verb in table.verbs() else None
