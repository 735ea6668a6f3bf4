"""Words that the embedded model let pass, and that may change what was asked. They make a clause a question."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....base.words import split_pieces, words_of
from ... import table
from ...language import replies
from ...plan.clause import Clause
from ...table import Risk
from . import window
from .decoding import Reading
from .tags import CARRIER, SPARED, TEXT, UNUSED


def with_its_limits(text: str, reading: Reading) -> Reading:
    """A change with a condition or an exception that no role or flag stands for, as in "kill all but"."""
    clause, verb = reading.clause, table.verbs().get(reading.clause.verb)
    if verb is None or verb.risk is Risk.READ or verb.defers or any(label[0] == "+" for label in clause.slots):
        return reading
    return replace(reading, clause=replace(clause, unused=(*clause.unused, *_limits(text, reading))))


def with_the_unread(text: str, clauses: Sequence[Clause]) -> list[Clause]:
    """The model reads only the ends of a long utterance, which is enough only when the rest lies inside a text."""
    every = split_pieces(text)
    read = {*window.read([word.text for word in every])}
    unread = [word for at, word in enumerate(every) if at not in read and word.text[0].isalnum()]
    middle = text[unread[0].start : unread[-1].end] if unread else ""
    if any(middle in clause.slots.get(TEXT, "") for clause in clauses):
        return list(clauses)
    return [replace(clause, unused=(*clause.unused, middle)) for clause in clauses]


def _limits(text: str, reading: Reading) -> Iterator[str]:
    """In the middle of a clause, an "if" mostly belongs to its verb: "ask it if…", "see if…"."""
    words, roles = reading.words, reading.roles
    for at, word in enumerate(words):
        if roles[at] != CARRIER or not word.text.isalpha():
            continue
        end = next((later for later in range(at, len(words)) if roles[later] != CARRIER), len(words))
        stretch, last = text[word.start : words[end - 1].end], end == len(words)
        loose = not words_of(text[words[end - 1].end :]) if last else roles[end] not in (SPARED, TEXT, UNUSED)
        limits = (last or roles[end] not in (SPARED, UNUSED)) and _is_limit(words_of(stretch), opens=not at)
        if limits or ((last or not at) and _is_condition(words_of(stretch))):
            yield stretch
        elif loose and words_of(stretch) in replies.forms("excepting"):
            yield text[word.start : words[min(end, len(words) - 1)].end]


def _is_limit(said: Sequence[str], opens: bool) -> bool:
    """Further on, a "without" is mostly as harmless as "without delay"."""
    return bool(replies.leading(said[:-1], "limiting")) or (opens and said[0] == "without")


def _is_condition(said: Sequence[str]) -> bool:
    """ "If you can" and "once more" are none."""
    rest = said[length:] if (length := replies.leading(said, "provisos")) else ()
    return bool(rest) and not replies.leading(rest, "no_proviso")
