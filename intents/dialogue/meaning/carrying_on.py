""" "Resume billing" and "let it carry on", of a live agent that is idle. Only a message sets that one going."""

from dataclasses import replace
from itertools import chain

from ....base.words import words_of
from ....sessions.reserved import ALL
from ....sessions.row import Row
from ....sessions.state import State
from ...language.vocabulary import phrases
from ...names import mentions, referents
from ...plan.clause import NONE, TASK, UNSURE, Clause
from ...plan.context import Context

MESSAGE = "carry on"
SOUNDS_LIKE = ("reopen", "approve", "resume", "wait", NONE, TASK)


def offered(clause: Clause, context: Context) -> list[Clause]:
    """The message, which waits for a yes. Nothing if the words may be about a dead, blocked or past session."""
    said = f" {' '.join(words_of(clause.said))} "
    wish = max((each for each in phrases("carrying_on", "asking") if f" {each} " in said), key=len, default="")
    if (
        not wish
        or clause.verb not in SOUNDS_LIKE
        or clause.host
        or clause.slots.keys() - {"text"}
        or "?" in clause.said
    ):
        return []
    is_a_command = clause.verb in ("reopen", "approve")
    if not is_a_command and not said.startswith(f" {wish} "):
        return []
    length = len(wish.split())
    whom = clause.mentions if is_a_command else clause.said.rstrip(".!").split(maxsplit=length)[length:]
    rows = [row for words in whom or ("it",) for row in _rows(words, context)]
    spared = [_rows(words, context) for words in clause.spared]
    if not all(spared):
        return []
    idle = [row for row in rows if row.state is State.IDLE and row.takes_messages and row not in chain(*spared)]
    paused = [row for row in idle if row.ended == "interrupted"]
    if clause.verb == "approve" and any(row.state is State.BLOCKED for row in (rows if whom else context.rows)):
        return []
    meant = idle if clause.verb != "resume" and len(idle) == len(rows) == len(whom) else paused
    told = replace(clause, verb="tell", slots={"text": MESSAGE}, confidence=UNSURE, spared=())
    return [replace(told, mentions=tuple(row.name for row in meant))] if meant else []


def _rows(words: str, context: Context) -> list[Row]:
    found = referents.several(words, context) or mentions.named(words, context)
    if not found and set(words_of(words)) & phrases("carrying_on", "paused"):
        return list(context.rows)
    return [row for row in context.rows if found and {row.name, ALL} & {*found.names}]
