"""The end of "tell billing to rebase and ping me when it's finished", which is for tess and not for the agent."""

import re
from collections.abc import Sequence

from ....sessions.reserved import ALL
from ...names import resolve
from ...plan.clause import TASK, UNSURE, Clause
from ...plan.context import Context
from . import awaiting

STARTING = ("spawn", TASK)
SETTING_TO_WORK = (*STARTING, "tell", "forward", "approve", "choose")
REPORTING_BACK = ("test", "sync")  # they say how it went without being asked
_JOINT = re.compile(r"(?i)(?:,? (?:and then|and|then)|,) ")
_RUNS_TO_THE_END = re.compile(r"[:.?!]\s|[\n\"“`]")


def split(text: str) -> tuple[str, str]:
    """The words before such an ending, and the ending. After a colon or a first sentence, a text keeps it."""
    for joint in reversed(list(_JOINT.finditer(text))[-2:]):
        head, tail = text[: joint.start()], text[joint.end() :]
        if _whom(tail) and not _RUNS_TO_THE_END.search(text.strip()):
            return head, tail
    return text, ""


def clauses(ending: str, before: Sequence[Clause], context: Context) -> list[Clause] | None:
    """An order for one session's status. A new session, or several, can have none, so notifications are offered.

    None, where the ending has to be read with the rest.
    """
    meant = before if _whom(ending) == awaiting.THEY else before[-1:]
    if not (silent := [clause for clause in meant if clause.verb not in REPORTING_BACK]):
        return []
    last = silent[-1]
    if last.verb not in SETTING_TO_WORK or any(clause.verb == "when" for clause in before):
        return None
    names = [
        name
        for words in last.mentions
        for name in resolve.resolve(words, context.rows, context.last, context.nicknames).names
    ]
    if last.verb in STARTING or meant[1:] or len(names) != 1 or ALL in names:
        return [Clause("watch", slots={"+on": True}, confidence=UNSURE, said=ending)]
    return [Clause("when", ("it",), {"+finishes": True}, UNSURE, said=ending), Clause("status", ("it",), said=ending)]


def _whom(ending: str) -> str:
    """IT or THEY, if the words ask only to be told when that has finished."""
    found = awaiting.read(ending)
    is_closing = found and found.alone and found.event == "finishes" and found.whom in (awaiting.IT, awaiting.THEY)
    return found.whom if found and is_closing else ""
