"""Where a message begins and ends. One word too many does an agent no harm, so only known carriers are left off."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ....base.words import Word, words_of
from ...language import carriers, phonetics
from ...language.vocabulary import meanings, phrases
from ...plan.clause import SURE, UNSURE
from . import decoding, hints
from .decoding import Reading
from .hints import LONGEST_NAME
from .tags import CARRIER, SESSION, SPARED, TEXT


def widened(text: str, reading: Reading, names: Collection[str]) -> Reading:
    """After "tell X", with the words that the model passed over between the name and the message, and after it."""
    reading = _with_its_last_word(text, reading)
    if reading.clause.verb != "tell":
        return reading
    reading = _with_its_name(text, reading, names)
    said, named = reading.having(TEXT), reading.having(SESSION, SPARED)
    if not said or not named or not carriers.addresses(text[: named[0].start]):
        return reading
    reading = _cut_where_the_name_ends(text, reading, names)
    said, named = reading.having(TEXT), reading.having(SESSION, SPARED)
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


def _with_its_last_word(text: str, reading: Reading) -> Reading:
    """No text ends with "on my", so the word after that is the text's, whatever the model took it for."""
    said, clause = reading.having(TEXT), reading.clause
    if not said or said[-1].text.lower() not in phrases("message", "dangling") or TEXT not in clause.slots:
        return reading
    at = reading.words.index(said[-1]) + 1
    if at == len(reading.words) or reading.roles[at] != CARRIER or not reading.words[at].text.isalnum():
        return reading
    slots = {**clause.slots, TEXT: decoding.whole(text, said[0].start, reading.words[at].end)}
    return replace(
        reading, clause=replace(clause, slots=slots), roles=[*reading.roles[:at], TEXT, *reading.roles[at + 1 :]]
    )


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


def _cut_where_the_name_ends(text: str, reading: Reading, names: Collection[str]) -> Reading:
    """Where no word parts a name from its message, a word of the live name is the name's, and no other word is."""
    words, roles, clause = reading.words, reading.roles, reading.clause
    if len(clause.mentions) != 1 or clause.spared or SESSION not in roles:
        return reading
    start, cut = roles.index(SESSION), roles.index(TEXT)
    if cut <= start or {*roles[start:cut]} != {SESSION}:
        return reading
    last = max(at for at, role in enumerate(roles) if role == TEXT)
    spellings = [phonetics.parts(name) for name in names]
    ends = [at for at in range(cut, min(last, cut + LONGEST_NAME) + 1) if words[at - 1].text.isalnum()]
    whole = [at for at in ends if phonetics.parts(_said(text, words[start:at])) in spellings]
    end = first = whole[0] if whole else start + _of_a_name([word.text for word in words[start:cut]], names)
    while end > cut and first < last and carriers.opens(words[first].text):
        first += 1
    if end == cut:
        return reading
    # With nothing between them, the "fix" of "tell redis fix the key" may well begin the message.
    sure = reading.edges_aside if end < cut or first > end else UNSURE
    roles = [*roles[:start], *[SESSION] * (end - start), *[CARRIER] * (first - end), *[TEXT] * (last + 1 - first)]
    clause = replace(clause, mentions=(_said(text, words[start:end]),))
    return replace(reading, clause=clause, roles=[*roles, *reading.roles[last + 1 :]], edges_aside=sure)


def _of_a_name(mention: Sequence[str], names: Collection[str]) -> int:
    """How many of its words are the name's. All of them, if it describes a session."""
    marks = [len(word) < 3 or any(hints.hints([word], names, ())) for word in mention]  # a letter may spell it
    length = max((at + 1 for at, mark in enumerate(marks) if mark), default=0)
    more = [word.lower() for word in mention[length:]]
    plain = any(hints.hints(mention[:1], names, ())) and all(map(str.isalnum, more)) and not _describe(more)
    return length if plain else len(mention)


def _describe(words: Sequence[str]) -> bool:
    return bool({*words} & {*meanings("mention"), *meanings("agent"), *meanings("state")})


def _runs_on(name: str, mentions: Sequence[str], names: Collection[str]) -> bool:
    """Whether the only target is that name and further words, none of which describes a session."""
    more = words_of(mentions[0].removeprefix(name)) if mentions[0].startswith(f"{name} ") else ()
    of_names = {*more} & {*words_of(" ".join(names).replace("-", " "))}
    return bool(more) and not (mentions[1:] or of_names or _describe(more))


def _carried(text: str, gap: Sequence[Word]) -> int:
    """How many of the first words are no part of the message."""
    if carriers.opens(_said(text, gap)):
        return len(gap)
    return next(at for at, word in enumerate(gap) if word.text.lower() not in ("to", "that", ",", ":", ".", "-"))


def _said(text: str, words: Sequence[Word]) -> str:
    return text[words[0].start : words[-1].end]
