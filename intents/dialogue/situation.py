"""Words that mean something only beside an agent's open question, or the session that was last on the screen."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...base.errors import TessError
from ...base.words import split_runs, words_of
from ...sessions.row import Row
from ...sessions.state import State
from ..language import choices, replies
from ..language.replies import Kind
from ..names import resolve
from ..plan.clause import NONE, SURE, TASK, Clause
from ..plan.context import Context

UNSURE = SURE / 2
LONGEST_CHOICE = 8  # words
MOST_OPTIONS = 20
ANSWERS = (NONE, TASK, "choose", "deny", "approve")  # what an answer sounds like to a model that sees no question


def applied(text: str, clauses: Sequence[Clause], context: Context) -> list[Clause]:
    if len(clauses) == 1 and (meant := _answer(text, clauses[0], context) or _objection(text, clauses[0], context)):
        return [meant]
    return [_by_number(clause) if clause.verb == "choose" else clause for clause in clauses]


def _by_number(clause: Clause) -> Clause:
    """ "The second option" as 2. Which is the last, only the dialog knows."""
    words = str(clause.slots.get("text", ""))
    place = replies.ordinal(words, MOST_OPTIONS)
    return clause if place in (None, MOST_OPTIONS - 1) else replace(clause, slots={"text": str((place or 0) + 1)})


def _answer(text: str, clause: Clause, context: Context) -> Clause | None:
    """ "SHA-512", "no, use pnpm instead" and "tell it Postgres", while an agent asks which."""
    asking = [row for row in context.rows if row.state is State.BLOCKED and row.dialog_kind == "question"]
    if not asking or clause.unused or clause.mentions[1:]:
        return None
    if clause.mentions:
        named = resolve.resolve(clause.mentions[0], context.rows, context.last, context.nicknames).names
        asking = [row for row in asking if row.name in named] if named else asking
        if named and (clause.verb not in ("tell", "choose") or named[1:]):
            return None
    just_asked = [row for row in asking if row.name == context.last]
    words = str(clause.slots.get("text", "")) if clause.verb in ("tell", "choose") else ""
    fitting = [(row, choice) for row in just_asked or asking if (choice := _option(words or text, row))]
    answers = clause.verb in ANSWERS or bool(words) or clause.confidence < SURE
    if len(fitting) == 1 and (answers or words_of(text) == words_of(fitting[0][1])):
        [(row, choice)] = fitting
        addressed = bool(just_asked) or clause.verb in ("tell", "choose")
        return Clause("choose", (row.name,), {"text": choice}, 1 if addressed else UNSURE, said=text)
    free = clause.verb in (NONE, TASK) or (clause.verb == "deny" and "text" in clause.slots)
    if just_asked and free and not replies.is_question(text) and replies.read(text).rest:
        return Clause("choose", (just_asked[0].name,), {"text": text.strip()}, UNSURE, said=text)
    return None


def _option(words: str, row: Row) -> str:
    """Its number if it was given by place, or else its label."""
    said = re.sub(r"(?i)\binstead\b", "", replies.after_no(words) or replies.after_yes(words) or words)
    try:
        found = choices.read(said, row.options) if len(words_of(said)) <= LONGEST_CHOICE and "?" not in said else None
    except TessError:
        return ""
    if not found:
        return ""
    label = row.options[found[0]]
    return label if {*split_runs(said)} & {*split_runs(label)} - {"the", "one"} else str(found[0] + 1)


def _objection(text: str, clause: Clause, context: Context) -> Clause | None:
    """ "No, use pnpm instead" refuses a request if that is what was just seen. Else it is meant for whoever spoke."""
    if clause.verb != "deny" or clause.mentions or "text" not in clause.slots or replies.read(text).kind is not Kind.NO:
        return None
    row = context.row(context.last)
    if row and row.state is not State.BLOCKED:
        return Clause("tell", (row.name,), {"text": text.strip()}, UNSURE, said=text)
    return None if row else replace(clause, confidence=UNSURE)
