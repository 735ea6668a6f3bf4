"""A task or message arrives whole: after a colon, and once it has plainly begun, it runs to the end.

Only words that are plainly for tess may cut such a text short, and then tess asks first.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ...plan.clause import SURE, Clause
from . import decoding, tags
from .decoding import UNSURE, Reading
from .tags import CARRIER, SESSION, TEXT

Read = Callable[[str], list[Reading]]

STAND_IN = "add a test for the empty case"
TAKE_PROMPTS = ("tell", "spawn", "interrupt", "orchestrate", "todo_add")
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
    if _drops_a_sentence(text, reading):
        return _doubted(found)
    if not _SENTENCE_END.search(reading.clause.slots.get(TEXT, "")):
        return [each.clause for each in found]
    if any(word.start > said[-1].start for word in reading.having(*{*reading.roles} - {CARRIER, TEXT})):
        return _doubted(found)
    if found[at + 1 :] and all(_is_for_tess(each.clause, is_live) for each in found[at + 1 :]):
        return _doubted(found)
    whole = _with_text(reading.clause, decoding.whole(text, said[0].start, len(text)))
    return [*(each.clause for each in found[:at]), replace(whole, confidence=UNSURE) if found[at + 1 :] else whole]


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
        return all(any(map(is_live, clause.mentions)) or clause.verb == "spawn" == whole.verb for clause in later)
    return first.slots.keys() != whole.slots.keys()


def _is_for_tess(clause: Clause, is_live: Callable[[str], bool]) -> bool:
    plain = clause.verb in ("spawn", "todo_add") or any(map(is_live, clause.mentions))
    return tags.is_command(clause.verb) and (plain or clause.confidence >= SURE)


def _drops_a_sentence(text: str, reading: Reading) -> bool:
    """Whether a sentence lies between the target and the text, or after the text, and is in neither."""
    said, named = reading.having(TEXT), reading.having(SESSION)
    if reading.clause.verb != "tell" or not named or named[-1].end > said[0].start:
        return False
    between, after = text[named[-1].end : said[0].start + 1], text[said[-1].end - 1 : reading.words[-1].end]
    skipped = _SENTENCE_END.search(between) and not re.search(r"(?i)\b(it|him|her|them|this)\b", between)
    return bool(skipped) or (len(after.split()) > 6 and not _SENTENCE_END.search(reading.clause.slots.get(TEXT, "")))


def _with_text(clause: Clause, text: str) -> Clause:
    return replace(clause, slots={**clause.slots, TEXT: text})


def _doubted(found: Sequence[Reading]) -> list[Clause]:
    return [replace(each.clause, confidence=min(each.clause.confidence, SURE - 0.01)) for each in found]
