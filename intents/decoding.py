"""From the embedded model's scores for each word to clauses."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import options, tags
from .clause import NONE, OTHER, TASK, Clause
from .tags import CARRIER, MORE_SESSION, OPTIONS, ROLES, SESSION, TEXT, VERBS, Word

Floats = NDArray[np.floating[Any]]

VERB_WEIGHT = 0.4  # the words of a clause are not independent witnesses to its verb
TEMPERATURE = 1.0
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


def clauses(text: str, words: Sequence[Word], scores: Floats) -> list[Clause]:
    scores = scores.astype(float) / TEMPERATURE
    verbs, roles = _softmax(scores[:, tags.VERB_SCORES]), _softmax(scores[:, tags.ROLE_SCORES])
    starts = 1 / (1 + np.exp(-scores[:, tags.START_SCORE].clip(-30, 30)))
    cuts = _cuts(np.log(verbs), starts)
    cut_rightly = _cut_confidence(cuts, starts)
    return [_clause(text, words[a:b], verbs[a:b], roles[a:b], cut_rightly) for a, b in pairwise(cuts)]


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
        fresh = best.max() + odds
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


def _clause(text: str, words: Sequence[Word], verbs: Floats, roles: Floats, confidence: float) -> Clause:
    votes = verbs.mean(axis=0)
    verb = VERBS[votes.argmax()]
    allowed = roles * [role == CARRIER or role in ROLES_OF[verb] for role in ROLES]
    allowed /= allowed.sum(axis=1, keepdims=True)
    chosen = _roles(allowed)
    mentions, slots = [], dict[str, Any]()
    for role, first, last in _spans(words, chosen, allowed):
        said = text[first.start : last.end]
        if role == SESSION:
            mentions.append(said)
        elif role == TEXT:
            slots[TEXT] = _whole(text, first.start, last.end)
        elif (value := options.value(role, said)) is not None:
            slots[role] = value
        else:
            confidence = min(confidence, 0.5)
    confidence = min(confidence, votes.max(), _role_confidence(words, chosen, allowed))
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
