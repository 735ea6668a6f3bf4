"""Fitting a sentence to a phrasing word for word, and turning the words in its holes into slots."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....base.errors import UsageError
from ....base.words import Word, split_words
from ... import table
from ...language import replies
from ...names import mentions
from ...plan.clause import Clause
from ...plan.context import Context
from ...table import Reach, command_line
from ...table.slots import Slot
from ...table.step import Step
from .. import slots
from .phrasings import HOLE, Phrasing

MAX_TRIES = 50
MAX_COURTESIES = 4


def literal(text: str, phrasings: Sequence[Phrasing], context: Context) -> Clause | None:
    """The reading by the phrasing that accounts for the most words."""
    found = split_words(text)
    said = {word.text for word in found}
    possible = [phrasing for phrasing in phrasings if all(w in said or w[0] == "{" for w in phrasing.words)]
    for phrasing in sorted(possible, key=lambda phrasing: len(phrasing.holes) - len(phrasing.words)):
        for words in _without_courtesies(found):
            for places, _ in zip(_alignments(phrasing, words), range(MAX_TRIES), strict=False):
                spans = {hole: span(text, words[start:end]) for hole, (start, end) in places.items()}
                if clause := filled(phrasing, spans, context):
                    return clause
    return None


def filled(phrasing: Phrasing, spans: Mapping[str, str], context: Context) -> Clause | None:
    """The clause, or None when some words cannot be what their hole takes."""
    verb = table.verbs()[phrasing.verb]
    if not all(mentions.is_mention(words, context) for hole, words in spans.items() if phrasing.takes_session(hole)):
        return None
    try:
        values = {hole: _value(verb.slots.get(hole), words) for hole, words in spans.items()}
        command = command_line.read([word for part in phrasing.command for word in _spelt(part, values)], Reach.WORDS)
    except UsageError:
        return None
    return clause_of(command.step) if command else None


def clause_of(step: Step) -> Clause:
    """A step whose session is still the user's words for it."""
    given = dict(step.slots)
    mention = given.pop(table.verbs()[step.verb].session_slot, None)
    return Clause(step.verb, (mention,) if mention else (), given, host=step.host)


def span(text: str, words: Sequence[Word]) -> str:
    """The text of some words, with the brackets and quotes that cling to them."""
    start, end = words[0].start, words[-1].end
    before, after = re.search(r"[\"'“‘(\[<`#@$~/.]*\Z", text[max(start - 4, 0) : start]), re.match(r"\W*", text[end:])
    assert before and after
    return before[0] + text[start:end] + "".join(after[0].split(" ")[:1]).rstrip(".,;:!?\n")


def _without_courtesies(words: Sequence[Word]) -> list[Sequence[Word]]:
    """The barest reading first. The others are for phrasings that hold such words themselves."""
    said, starts, ends = [word.text for word in words], [0], [len(words)]
    for _ in range(MAX_COURTESIES):
        starts += [starts[-1] + n for n in [replies.leading(said[starts[-1] :], "openers")] if n]
        closing = (n for n in (2, 1) if tuple(said[max(ends[-1] - n, 0) : ends[-1]]) in replies.forms("closers"))
        ends += [ends[-1] - n for n in [next(closing, 0)] if n]
    return [words[start:end] for end in reversed(ends) for start in reversed(starts) if start < end] or [words]


def _alignments(
    phrasing: Phrasing, words: Sequence[Word], done: int = 0, at: int = 0
) -> Iterator[dict[str, tuple[int, int]]]:
    """Each way to lay the rest of the phrasing over the rest of the words, as the words of each hole."""
    pattern = phrasing.words[done:]
    if not pattern or at == len(words):
        if not pattern and at == len(words):
            yield {}
    elif pattern[0][0] != "{":
        if pattern[0] == words[at].text:
            yield from _alignments(phrasing, words, done + 1, at + 1)
    else:
        hole = pattern[0][1:-1]
        furthest = min(at + mentions.LONGEST, len(words)) if phrasing.takes_session(hole) else len(words)
        for end in range(at + 1, furthest + 1) if pattern[1:] else [len(words)]:
            for places in _alignments(phrasing, words, done + 1, end):
                yield {hole: (at, end), **places}


def _value(slot: Slot | None, words: str) -> Any:
    return words if slot is None or slot.type is bool else slots.of_words(slot, words)


def _spelt(part: str, values: Mapping[str, Any]) -> list[str]:
    whole = re.fullmatch(HOLE, part)
    if whole and isinstance(items := values[whole[1]], list):
        return items
    return [re.sub(HOLE, lambda hole: str(values[hole[1]]), part)]
