"""Where a message begins and ends. One word too many does an agent no harm, so only known carriers are left off."""

from collections.abc import Sequence
from dataclasses import replace

from ....base.words import Word
from ...language import carriers
from . import decoding
from .decoding import Reading
from .tags import CARRIER, SESSION, SPARED, TEXT


def widened(text: str, reading: Reading) -> Reading:
    """After "tell X", with the words that the model passed over between the name and the message, and after it."""
    said, named = reading.having(TEXT), reading.having(SESSION, SPARED)
    if reading.clause.verb != "tell" or not said or not named or not carriers.addresses(text[: named[0].start]):
        return reading
    places = {word.start: at for at, word in enumerate(reading.words)}
    after_name, first, last = places[named[-1].start] + 1, places[said[0].start], places[said[-1].start]
    before, after = slice(after_name, first), slice(last + 1, None)
    if after_name > first:
        return reading
    if {*reading.roles[before]} == {CARRIER} and not carriers.retracts(_said(text, reading.words[before])):
        first = after_name + _carried(text, reading.words[before])
    if {*reading.roles[after]} == {CARRIER} and not carriers.closes(_said(text, reading.words[after])):
        last = len(reading.words) - 1
    roles = [TEXT if first <= at <= last else role for at, role in enumerate(reading.roles)]
    message = decoding.whole(text, reading.words[first].start, reading.words[last].end)
    clause = replace(reading.clause, slots={**reading.clause.slots, TEXT: message}, confidence=reading.edges_aside)
    return replace(reading, roles=roles, clause=clause)


def _carried(text: str, gap: Sequence[Word]) -> int:
    """How many of the first words are no part of the message."""
    if carriers.opens(_said(text, gap)):
        return len(gap)
    return next(at for at, word in enumerate(gap) if word.text.lower() not in ("to", "that", ",", ":", ".", "-"))


def _said(text: str, words: Sequence[Word]) -> str:
    return text[words[0].start : words[-1].end]
