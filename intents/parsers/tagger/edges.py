"""Where a message begins and ends. One word too many does an agent no harm, so only known carriers are left off."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ....base.words import Word, words_of
from ...language import carriers
from ...language.vocabulary import meanings
from ...plan.clause import SURE, UNSURE
from . import decoding
from .decoding import Reading
from .tags import CARRIER, SESSION, SPARED, TEXT


def widened(text: str, reading: Reading, names: Collection[str]) -> Reading:
    """After "tell X", with the words that the model passed over between the name and the message, and after it."""
    if reading.clause.verb != "tell":
        return reading
    reading = _with_its_name(text, reading, names)
    said, named = reading.having(TEXT), reading.having(SESSION, SPARED)
    if not said or not named or not carriers.addresses(text[: named[0].start]):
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


def _with_its_name(text: str, reading: Reading, names: Collection[str]) -> Reading:
    """An exact name after a first word such as "tell" is the target, even if the model lost it or ran it on."""
    clause, (verb, *words) = reading.clause, reading.words
    name = next(iter(text[verb.end :].split(maxsplit=1)), "").rstrip(",:")
    if name not in names or clause.spared or not carriers.addresses(verb.text):
        return reading
    rest = [word for word in words if word.start >= words[0].start + len(name)] if words else []
    if not rest or (clause.mentions and not _runs_on(name, clause.mentions, names)):
        return reading
    carried = _carried(text, rest)
    if carried == len(rest):
        return reading
    roles = [CARRIER, *[SESSION] * (len(words) - len(rest)), *[CARRIER] * carried, *[TEXT] * (len(rest) - carried)]
    plain = {*reading.roles} <= {CARRIER, TEXT} and clause.said == text.strip()
    clause = replace(clause, mentions=(name,), unused=())
    return replace(reading, clause=clause, roles=roles, edges_aside=SURE if plain else UNSURE)


def _runs_on(name: str, mentions: Sequence[str], names: Collection[str]) -> bool:
    """Whether the only target is that name and further words, none of which describes a session."""
    more = words_of(mentions[0].removeprefix(name)) if mentions[0].startswith(f"{name} ") else ()
    fixed = (*meanings("mention"), *meanings("agent"), *meanings("state"), *words_of(" ".join(names).replace("-", " ")))
    return bool(more) and not mentions[1:] and not {*more} & {*fixed}


def _carried(text: str, gap: Sequence[Word]) -> int:
    """How many of the first words are no part of the message."""
    if carriers.opens(_said(text, gap)):
        return len(gap)
    return next(at for at, word in enumerate(gap) if word.text.lower() not in ("to", "that", ",", ":", ".", "-"))


def _said(text: str, words: Sequence[Word]) -> str:
    return text[words[0].start : words[-1].end]
