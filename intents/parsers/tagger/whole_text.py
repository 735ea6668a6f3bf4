"""A task or message arrives whole: after a colon, and once it has plainly begun, it runs to the end.

Only words that are plainly for tess may cut such a text short, and then tess asks first.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ....base.words import words_of
from ... import table
from ...language import replies
from ...plan.clause import SURE, UNSURE, Clause
from ...table import Risk
from . import decoding, tags
from .decoding import Reading
from .tags import CARRIER, TEXT

Read = Callable[[str], list[Reading]]

STAND_IN = "add a test for the empty case"
TAKE_PROMPTS = ("tell", "spawn", "interrupt", "orchestrate", "todo_add")
LISTING = ("spawn", "todo_add")  # a colon may open a list of these
CAUTIOUS = {"+readonly"}  # "look but don't touch" is meant for tess as well
_OPENING = re.compile(r"[^:\n]{4,160}:\s+(?=\S)")
_SENTENCE_END = re.compile(r"[\w)\"'`][.?!]+\s+\w|\n")


def clauses(text: str, found: Sequence[Reading], read: Read, is_live: Callable[[str], bool]) -> list[Clause]:
    if opened := _after_colon(text, found, read):
        *before, last = opened
        if len(found) >= len(opened) and _is_cut(found[len(before) :], last, is_live):
            return _doubted(found)
        return opened
    at = next((at for at, each in enumerate(found) if each.clause.verb in TAKE_PROMPTS and each.having(TEXT)), None)
    if at is None:
        return [each.clause for each in found]
    reading, said = found[at], found[at].having(TEXT)
    if not _SENTENCE_END.search(reading.clause.slots.get(TEXT, "")):
        cut = any(_may_be_for_the_agent(each.clause) for each in found[at + 1 : at + 2])
        return _doubted(found) if cut else [each.clause for each in found]
    if any(word.start > said[-1].start for word in reading.having(*{*reading.roles} - {CARRIER, TEXT})):
        return _doubted(found)
    if found[at + 1 :] and all(_is_for_tess(each.clause, is_live) for each in found[at + 1 :]):
        return _doubted(found)
    whole = _with_text(reading.clause, decoding.whole(text, said[0].start, len(text)))
    if any(_is_for_tess(each.clause, is_live) for each in found[at + 1 :]):
        whole = replace(whole, confidence=UNSURE)
    elif whole.confidence < SURE:  # what the message says casts no doubt on the words that open it
        alone = read(text[: said[0].start] + STAND_IN)[-1].clause
        alike = (alone.verb, alone.mentions, alone.slots) == (
            whole.verb,
            whole.mentions,
            _with_text(whole, STAND_IN).slots,
        )
        whole = replace(whole, confidence=alone.confidence if alike else whole.confidence)
    return [*(each.clause for each in found[:at]), whole]


def with_own_flags(text: str, found: list[Reading], read: Read) -> list[Reading]:
    """A flag needs words of its own. One that goes when the text is swapped for another came from inside the text."""
    clause = found[0].clause
    flags = {label for label in clause.slots if label[0] == "+"}
    if found[1:] or not flags or clause.verb not in TAKE_PROMPTS or TEXT not in clause.slots:
        return found
    other = read(text.replace(clause.slots[TEXT], STAND_IN))[0].clause
    if other.verb != clause.verb or not (inside := flags - {*other.slots} - CAUTIOUS):
        return found
    slots = {label: value for label, value in clause.slots.items() if label not in inside}
    return [replace(found[0], clause=replace(clause, slots=slots, confidence=UNSURE))]


def _after_colon(text: str, found: Sequence[Reading], read: Read) -> list[Clause]:
    """The clauses, if the words before the first colon are a command that lacks only its text."""
    opening = _OPENING.match(text)
    if not opening or any(word.end < opening.end() - 2 for each in found for word in each.having(TEXT)[2:3]):
        return []
    rest = decoding.whole(text, opening.end(), len(text))
    if found[-1].clause.slots.get(TEXT) == rest and found[-1].clause.confidence >= SURE:
        alone = list(found)
    elif (alone := read(opening[0] + STAND_IN))[-1].clause.slots.get(TEXT) != STAND_IN:
        return []
    last = alone[-1]
    # A bare name before a colon is also how a line of a log begins.
    worded = any(word.text.isalpha() and word.end < opening.end() for word in last.having(CARRIER))
    if last.clause.verb not in TAKE_PROMPTS or last.clause.confidence < SURE or not worded:
        return []
    return [*(each.clause for each in alone[:-1]), _with_text(last.clause, rest)]


def _is_cut(found: Sequence[Reading], whole: Clause, is_live: Callable[[str], bool]) -> bool:
    """Whether the model is sure of an option or a further command after the colon and a single sentence."""
    first, *later = (each.clause for each in found)
    if first.verb != whole.verb or _SENTENCE_END.search(first.slots.get(TEXT, "\n")) or first.confidence < SURE:
        return False
    if later:
        return all(any(map(is_live, each.mentions)) or each.verb == whole.verb in LISTING for each in later)
    return first.slots.keys() != whole.slots.keys()


def _is_for_tess(clause: Clause, is_live: Callable[[str], bool]) -> bool:
    plain = clause.verb in ("spawn", "todo_add") or any(map(is_live, clause.mentions))
    return tags.is_command(clause.verb) and (plain or clause.confidence >= SURE)


def _may_be_for_the_agent(clause: Clause) -> bool:
    """A command that needs a session and names none, as "and run the tests" does. For a change, "it" is no name."""
    verb = table.verbs().get(clause.verb)
    if verb is None or verb.defers or clause.verb in TAKE_PROMPTS or verb.session_slot not in verb.slots:
        return False
    vague = () if verb.risk is Risk.READ else replies.forms("pronouns")
    return verb.slots[verb.session_slot].required and all(words_of(said) in vague for said in clause.mentions)


def _with_text(clause: Clause, text: str) -> Clause:
    return replace(clause, slots={**clause.slots, TEXT: text})


def _doubted(found: Sequence[Reading]) -> list[Clause]:
    return [replace(each.clause, confidence=min(each.clause.confidence, SURE - 0.01)) for each in found]
