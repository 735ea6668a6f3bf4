"""Reaches the verbs that the embedded model was not trained on, through their example phrasings."""

from dataclasses import replace

from ...models import encoder
from .. import mentions, table
from ..clause import NONE, OTHER, SURE, TASK, Clause
from ..scene import Scene
from ..table import Reach, Risk
from ..tags import VERBS
from . import fitting, phrasings, typed
from .phrasings import Phrasing

ANSWER = "answer"
GUESSED = 0.7  # the confidence of a reading that a change needs a yes for
# The likeness that a phrasing needs, by what the embedded model made of the clause.
LIKE_OTHER, LIKE_UNSURE, LIKE_SURE = 0.6, 0.78, 0.85


def warm() -> None:
    from . import meaning

    meaning.warm(everything())


def everything() -> list[Phrasing]:
    return [*phrasings.own().phrasings, *phrasings.of_table()]


def own(text: str, scene: Scene) -> Clause | None:
    """A sentence that fits one of the user's own phrasings, which outrank every model."""
    found = fitting.literal(text, phrasings.own().phrasings, scene)
    return found[0] if found else None


def second_opinion(clause: Clause, scene: Scene) -> Clause | None:
    """What the phrasings make of a clause, when that should count for more than the embedded model's reading."""
    sure = clause.confidence >= SURE
    refused = sure and clause.verb == NONE
    known = clause.verb not in (NONE, OTHER, TASK)
    if found := fitting.literal(clause.said, everything(), scene):
        literal, phrasing = found
        fixed = all(map(phrasing.takes_session, phrasing.holes))
        if _is_new(literal) and (fixed or not (sure and known)):
            return replace(literal, confidence=GUESSED if (refused and not fixed) or (sure and known) else 1)
    if sure and known:
        return None
    guess = _as_command(clause.said, scene) or _by_meaning(clause, scene)
    if guess is None or (refused and table.verbs()[guess.verb].risk is not Risk.READ):
        return None
    return replace(guess, confidence=GUESSED)


def _is_new(clause: Clause) -> bool:
    return clause.verb not in VERBS and clause.verb != ANSWER


def _as_command(text: str, scene: Scene) -> Clause | None:
    command = typed.loosely(text)
    if command is None or command.step.verb not in table.verbs(Reach.WORDS):
        return None
    clause = fitting.clause_of(command.step)
    return clause if _is_new(clause) and all(mentions.is_mention(words, scene) for words in clause.mentions) else None


def _by_meaning(clause: Clause, scene: Scene) -> Clause | None:
    if not encoder.ready():
        return None
    from . import meaning

    needed = LIKE_OTHER if clause.verb == OTHER else LIKE_UNSURE if clause.confidence < SURE else LIKE_SURE
    found = meaning.nearest(clause.said, everything(), scene, free=needed < LIKE_SURE)
    return found[0] if found and found[1] >= needed and _is_new(found[0]) else None
