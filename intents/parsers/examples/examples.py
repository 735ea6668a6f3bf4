"""Reaches the verbs that the embedded model was not trained on, through their example phrasings."""

from collections.abc import Sequence
from dataclasses import replace

from ....base.words import words_of
from ....models.embedding import encoder
from ....sessions.state import State
from ... import table
from ...language import replies
from ...names import mentions
from ...plan.clause import NONE, OTHER, SURE, TASK, Clause
from ...plan.context import Context
from ...table import Reach, Risk, Trait
from .. import typed
from ..tagger.tags import VERBS
from . import fitting, phrasings
from .phrasings import Phrasing

ANSWER = "answer"
TELLING_WORDS = 3  # a phrasing with this many plain words is no chance fit
GUESSED = 0.7  # the confidence of a reading that a change needs a yes for
# The likeness that a phrasing needs grows with the embedded model's confidence in something else.
LEAST_LIKENESS, MOST_LIKENESS = 0.62, 0.85


def warm() -> None:
    from . import meaning

    meaning.warm(everything())


def everything() -> list[Phrasing]:
    return [*phrasings.own().phrasings, *phrasings.of_table()]


def verbatim(text: str, context: Context) -> Clause | None:
    """What needs no model: one of the user's own phrasings, or an example that has no free words."""
    if found := fitting.literal(text, phrasings.own().phrasings, context):
        return found[0]
    found = fitting.literal(text, [row for row in phrasings.of_table() if _is_new(row.verb) and row.is_fixed], context)
    return found[0] if found else None


def opinions(text: str, clauses: Sequence[Clause], context: Context) -> list[Clause]:
    """The embedded model's clauses, except where the phrasings know better."""
    if len(clauses) > 1 and not any(map(_is_settled, clauses)):
        whole = Clause(OTHER, said=text)
        if literal := _literal(whole, context):
            return [replace(literal, confidence=GUESSED)]
    # Among several clauses, low confidence is mostly doubt about where they part, and no reason to guess other verbs.
    return [
        _literal(clause, context)
        or (_guess(clause, context) if len(clauses) == 1 or clause.verb == OTHER else None)
        or clause
        for clause in clauses
    ]


def _is_settled(clause: Clause) -> bool:
    return clause.confidence >= SURE and clause.verb not in (NONE, OTHER, TASK)


def _literal(clause: Clause, context: Context) -> Clause | None:
    found = fitting.literal(clause.said, everything(), context)
    if not found or not _is_new(found[0].verb):
        return None
    literal, phrasing = found
    if phrasing.is_fixed:
        return literal
    if not _outweighs(literal, phrasing, clause, context):
        return None
    disputed = clause.confidence >= SURE and clause.verb != OTHER
    return replace(literal, confidence=GUESSED) if disputed else literal


def _outweighs(literal: Clause, phrasing: Phrasing, clause: Clause, context: Context) -> bool:
    """Free words fit a great deal, so it takes more than the fit to overrule the model."""
    if literal.mentions:
        return not _is_settled(clause) or _can_take(literal, context)
    if any(mentions.is_mention(words, context) for words in clause.mentions) and clause.verb != OTHER:
        return not _is_settled(clause) and table.verbs()[literal.verb].risk is not Risk.READ
    stranger = bool(clause.mentions)  # "text Sam that…", where no session is called Sam
    same_task = clause.verb == "spawn" and clause.slots.get("text", "") == literal.slots.get("text")
    telling = len(phrasing.words) - len(phrasing.holes) >= TELLING_WORDS
    return not _is_settled(clause) or stranger or same_task or telling


def _can_take(clause: Clause, context: Context) -> bool:
    """Only a blocked session can take an answer."""
    blocked = [row for row in context.rows if row.state is State.BLOCKED]
    meant = mentions.named(clause.mentions[0], context)
    return not table.verbs()[clause.verb].has(Trait.ANSWERS) or any(meant and r.name in meant.names for r in blocked)


def _guess(clause: Clause, context: Context) -> Clause | None:
    wonders = words_of(clause.said)[:1] in replies.forms("question_words")
    refused = wonders or (clause.confidence >= SURE and clause.verb == NONE)
    if _is_settled(clause):
        return None
    guess = _as_command(clause.said, context) or _by_meaning(clause, context)
    if guess is None or (refused and table.verbs()[guess.verb].risk is not Risk.READ):
        return None
    return replace(guess, confidence=GUESSED)


def _is_new(verb: str) -> bool:
    return verb not in VERBS and verb != ANSWER


def _as_command(text: str, context: Context) -> Clause | None:
    command = typed.loosely(text)
    if command is None or command.step.verb not in table.verbs(Reach.WORDS):
        return None
    clause = fitting.clause_of(command.step)
    named = all(mentions.is_mention(words, context) for words in clause.mentions)
    return clause if named and _is_new(clause.verb) else None


def _by_meaning(clause: Clause, context: Context) -> Clause | None:
    if not encoder.ready():
        return None
    from . import meaning

    against = 0 if clause.verb == OTHER else clause.confidence
    needed = LEAST_LIKENESS + (MOST_LIKENESS - LEAST_LIKENESS) * against
    found = meaning.nearest(clause.said, everything(), context, free=against < SURE)
    return found[0] if found and found[1] >= needed and _is_new(found[0].verb) else None
