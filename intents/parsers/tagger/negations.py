"""A message that is cut from after its negation would say the opposite of what was meant."""

from dataclasses import replace
from itertools import takewhile

from ....base.words import Word, split_words
from ...language.vocabulary import phrases
from . import decoding
from .decoding import Reading
from .tags import CARRIER, TEXT

TO_AN_AGENT = ("tell", "deny", "interrupt")
PAUSES = (*",;:!?–—", ". ")


def kept(text: str, reading: Reading) -> Reading:
    """ "Billing shouldn't overwrite that file" is offered whole, and never as "overwrite that file"."""
    said, clause = reading.having(TEXT), reading.clause
    if clause.verb not in TO_AN_AGENT or not said or TEXT not in clause.slots:
        return reading
    since = max(reading.words[0].start, *(text.rfind(pause, 0, said[0].start) + 1 for pause in PAUSES))
    lead = [*takewhile(_goes_on, reversed(split_words(text[since : said[0].start])))][::-1]
    if not _negates([word.text for word in lead]):
        return reading
    after = (pair for pair in zip(reading.words, reading.roles, strict=True) if pair[0].start > said[-1].start)
    rest = [word for word, _ in takewhile(lambda pair: pair[1] == CARRIER and _goes_on(pair[0]), after)]
    slots = {**clause.slots, TEXT: decoding.whole(text, since + lead[0].start, [*said, *rest][-1].end)}
    return replace(reading, clause=clause.doubted(slots=slots))


def _goes_on(word: Word) -> bool:
    return word.text.lower() not in {*PAUSES, *phrases("message", "addressing"), *phrases("negation", "ending")}


def _negates(lead: list[str]) -> bool:
    if "from" in lead[-3:] and {*lead} & phrases("negation", "barring"):
        return True
    return bool({*lead} & phrases("negation", "negating")) and lead[-1] not in phrases("negation", "completing")
