"""A second request that a parser took for part of the first: "kill billing and delete its branch"."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ...parsers.tagger.tags import is_command
from ...plan.clause import CANNOT, SURE, TASK, UNSURE, Clause
from .situation import TO_A_DIALOG

_JOINT = re.compile(r"(?i),?\s+(?:and then|and also|and|then|plus)\s+(?=\S+\s+\S)")
MOST_JOINTS = 3

Read = Callable[[str], Sequence[Clause]]


def recovered(clauses: Sequence[Clause], read: Read) -> list[Clause]:
    """Such a half becomes a step that waits for a yes, or else words that are reported as unused."""
    return [each for clause in clauses for each in _split(clause, read)]


def _split(clause: Clause, read: Read) -> list[Clause]:
    if not is_command(clause.verb) or clause.verb in TO_A_DIALOG or "text" in clause.slots or clause.unused:
        return [clause]  # a text runs on, and an approval accounts for its own words
    held = [words for words in (*clause.mentions, *clause.spared, *clause.slots.values()) if isinstance(words, str)]
    for joint in list(_JOINT.finditer(clause.said))[-MOST_JOINTS:]:
        head, tail = clause.said[: joint.start()], clause.said[joint.end() :]
        if not all(words in head for words in held):
            continue
        alone, second = read(head)[-1], read(tail)[0]
        adds_nothing = alone.verb == clause.verb and alone.slots.keys() == clause.slots.keys()
        is_a_request = is_command(second.verb) or second.verb == TASK or second.verb.startswith(CANNOT)
        if not (adds_nothing and is_a_request) or second.verb == clause.verb or second.confidence < UNSURE:
            continue
        if is_command(second.verb) and second.confidence >= SURE and len(read(tail)) == 1:
            return [replace(clause, said=head), replace(second, confidence=UNSURE)]
        return [replace(clause, unused=(tail,))]
    return [clause]
