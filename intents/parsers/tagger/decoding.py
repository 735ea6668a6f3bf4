"""From the embedded model's scores for each word to clauses."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....base.words import Word
from ...language import option_values
from ...plan.clause import NONE, OTHER, TASK, Clause
from . import tags
from .hints import Hint
from .tags import CARRIER, MORE_SESSION, OPTIONS, ROLES, SESSION, TEXT, VERBS

Floats = NDArray[np.floating[Any]]

VERB_WEIGHT = 0.4  # the words of a clause are not independent witnesses to its verb
CUT_COST = 1.0  # in doubt, an `and` goes on with the same clause
_TARGET = (SESSION, MORE_SESSION, "host")
ROLES_OF = dict.fromkeys(VERBS, _TARGET) | {
    NONE: (),
    OTHER: ROLES,
    TASK: (TEXT,),
    "spawn": (TEXT, *(option for option in OPTIONS if option != "merge")),
    "tell": (*_TARGET, TEXT),
    "ship": (*_TARGET, "merge"),
    "todo_add": (TEXT,),
    "resume": (TEXT,),
    "digest": ("host",),
    "todo_list": (),
    "spend": ("host",),
}


def clauses(text: str, words: Sequence[Word], scores: Floats, hints: Sequence[Hint]) -> list[Clause]:
    scores = scores.astype(float)
    verbs, roles = _softmax(scores[:, tags.VERB_SCORES]), _softmax(scores[:, tags.ROLE_SCORES])
    starts = 1 / (1 + np.exp(-scores[:, tags.START_SCORE].clip(-30, 30)))
    cuts = _cuts(np.log(verbs), starts)
    while True:
        sure = _cut_confidence(cuts, starts)
        found = [_clause(text, words[a:b], hints[a:b], verbs[a:b], roles[a:b], sure) for a, b in pairwise(cuts)]
        needless = next((at for at, pair in enumerate(pairwise(found), 1) if _one_clause(*pair)), None)
        if needless is None:
            return found
        del cuts[needless]


def _one_clause(first: Clause, second: Clause) -> bool:
    """A verb is not said twice in a row unless each time has something of its own."""
    if first.verb != second.verb or first.verb == OTHER:
        return False
    if TEXT in ROLES_OF[first.verb]:
        return not (TEXT in first.slots and TEXT in second.slots) or (first.verb == "tell" and not second.mentions)
    return not (first.mentions and second.mentions)


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True)) + 1e-9
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares


def _cuts(verbs: Floats, starts: Floats) -> list[int]:
    """The likeliest bounds of clauses that each keep to one verb (Viterbi)."""
    best = VERB_WEIGHT * verbs[0]
    began = np.zeros(len(VERBS), int)
    last_start = [0]  # of the best reading that ends at each word
    for at, odds in enumerate(np.log(starts / (1 - starts))[1:], 1):
        fresh = best.max() + odds - CUT_COST
        began[fresh > best] = at
        best = np.maximum(best, fresh) + VERB_WEIGHT * verbs[at]
        last_start.append(int(began[best.argmax()]))
    cuts = [len(verbs)]
    while cuts[0]:
        cuts.insert(0, last_start[cuts[0] - 1])
    return cuts


def _cut_confidence(cuts: Sequence[int], starts: Floats) -> float:
    """A start counts if it is within two words of a cut: which clause gets the `and` does not matter."""
    elsewhere = starts.copy()
    found = []
    for cut in cuts[1:-1]:
        near = slice(max(cut - 2, 1), cut + 3)
        found.append(starts[near].sum())
        elsewhere[near] = 0
    return float(min([1 - elsewhere.max(), *found]))


def _clause(
    text: str, words: Sequence[Word], hints: Sequence[Hint], verbs: Floats, roles: Floats, confidence: float
) -> Clause:
    votes = verbs.mean(axis=0)
    verb = VERBS[votes.argmax()]
    allowed = roles * [role == CARRIER or role in ROLES_OF[verb] for role in ROLES]
    allowed /= allowed.sum(axis=1, keepdims=True)
    likeliest = _roles(allowed)
    chosen = _whole_names(words, hints, likeliest)
    mentions, slots = [], dict[str, Any]()
    for role, first, last in _spans(words, chosen, allowed):
        said = text[first.start : last.end]
        if role == SESSION:
            mentions.append(said.strip("'’\"“”,:."))
        elif role == TEXT:
            slots[TEXT] = _whole(text, first.start, last.end)
        elif (value := option_values.value(role, said)) is not None:
            slots[role] = value
        else:
            confidence = min(confidence, 0.5)
    confidence = min(confidence, votes.max(), _role_confidence(words, likeliest, allowed))
    if verb == "spawn" and any(f"--{option}" in slots.get(TEXT, "") for option in OPTIONS):
        confidence = min(confidence, 0.5)  # the flag may be meant for tess and not for the agent
    host = slots.pop("host", None)
    return Clause(verb, tuple(mentions), slots, float(confidence), host, text[words[0].start : words[-1].end])


def _pooled(roles: Floats) -> Floats:
    """With a mention's first and later words as one role."""
    pooled = roles.copy()
    pooled[:, ROLES.index(SESSION)] += pooled[:, ROLES.index(MORE_SESSION)]
    pooled[:, ROLES.index(MORE_SESSION)] = 0
    return pooled


def _roles(roles: Floats) -> list[str]:
    """Each word's likeliest role, given that the text is one unbroken stretch."""
    others = _pooled(roles)
    in_text = others[:, ROLES.index(TEXT)].copy()
    others[:, ROLES.index(TEXT)] = 0
    gains = np.cumsum([0, *np.log((in_text + 1e-3) / (others.max(axis=1) + 1e-3))])
    end = int((gains - np.minimum.accumulate(gains)).argmax())
    start = int(gains[: end + 1].argmin())
    return [TEXT if start <= at < end else ROLES[role] for at, role in enumerate(others.argmax(axis=1))]


def _whole_names(words: Sequence[Word], hints: Sequence[Hint], chosen: Sequence[str]) -> list[str]:
    """A mention takes in the rest of a hyphenated word or of a live name. One that the text cuts into is text."""
    roles = list(chosen)
    pairs = list(pairwise(range(len(words))))
    for at, beside in (*pairs, *(pair[::-1] for pair in reversed(pairs))):
        left, right = words[min(at, beside)], words[max(at, beside)]
        glued = left.end == right.start and all(word.text.isalnum() or word.text in "-_" for word in (left, right))
        named = hints[at] == hints[beside] == Hint.NAME
        if roles[at] == SESSION and roles[beside] == CARRIER and (glued or named):
            roles[beside] = SESSION
        elif roles[at] == TEXT and glued:
            roles[beside] = TEXT
    return roles


def _spans(words: Sequence[Word], chosen: Sequence[str], roles: Floats) -> Iterator[tuple[str, Word, Word]]:
    """Each stretch of one role that holds a letter or digit, by its first and last word."""
    opens = roles[:, ROLES.index(SESSION)] > 9 * roles[:, ROLES.index(MORE_SESSION)]
    apart = [False, *(before.end < word.start for before, word in pairwise(words))]
    mention = np.cumsum(opens & apart & [role == SESSION for role in chosen])
    for (role, _), group in groupby(range(len(words)), lambda at: (chosen[at], mention[at])):
        stretch = [words[at] for at in group]
        if role != CARRIER and any(word.text[0].isalnum() for word in stretch):
            yield role, stretch[0], stretch[-1]


def _role_confidence(words: Sequence[Word], chosen: Sequence[str], roles: Floats) -> float:
    """How sure the least sure word is of its role. Punctuation may go either way."""
    shares = _pooled(roles)[np.arange(len(words)), [ROLES.index(role) for role in chosen]]
    least = min((share for share, word in zip(shares, words, strict=True) if word.text[0].isalnum()), default=1)
    return float(least**0.3)  # a word more or less is a smaller fault than a wrong verb


def _whole(text: str, start: int, end: int) -> str:
    """A slice that cuts no `--flag` or `call()` in two, without the quotes round it or a comma after it."""
    while start and not text[start - 1].isspace() and text[start - 1] not in ":,;":
        start -= 1
    while end < len(text) and not text[end].isspace():
        end += 1
    said = text[start:end].lstrip(",:; ").rstrip(",; ")
    if said[-1:] == "." and said[-2:-1] not in ". /":
        said = said[:-1]
    quoted = said[:1] + said[-1:] in ('""', "''", "“”", "‘’") and f" {said[0]}" not in said
    return said[1:-1] if quoted else said
