"""From the embedded model's scores for each word to clauses, whose slots are still roles with the user's words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....base.words import Word
from ...language.vocabulary import meanings, phrases
from ...plan.clause import ASK, TASK, UNSURE, Clause
from .hints import Hint
from .tags import CARRIER, HOST, MORE_SESSION, SESSION, SPARED, TEXT, TRAILING, UNUSED, Tags, is_command

Floats = NDArray[np.floating[Any]]
Span = tuple[str, Word, Word]  # a role, with its first and last word

VERB_WEIGHT = 0.4  # the words of a clause are not independent witnesses to its verb
CUT_COST = 1.0  # in doubt, an `and` goes on with the same clause
TEXT_WEIGHT = 0.15  # of a word inside a text, in the vote on its clause's verb and flags
STRAY = 0.75
LISTED = (SESSION, TEXT, "agent", "reviewer", "repo", "rights", "ids")  # roles that may have several stretches
TEXT_BONUS = 0.5  # in doubt, a word belongs to the text beside it
_MARKS_AFTER = re.compile(r"\W*\Z|(?:\s+[./*~]+(?![^\s,]))*")  # those that end the utterance, or else a path


@dataclass(frozen=True)
class Reading:
    """A clause, with the words that it was read from."""

    clause: Clause
    words: Sequence[Word]
    roles: Sequence[str]
    rivals: tuple[str, ...]
    """The likeliest verbs, best first."""
    edges_aside: float
    """Its confidence, were it known which words are text and which only carry it."""

    def having(self, *roles: str) -> list[Word]:
        return [word for word, role in zip(self.words, self.roles, strict=True) if role in roles]


def readings(text: str, words: Sequence[Word], scores: Floats, hints: Sequence[Hint], labels: Tags) -> list[Reading]:
    verbs, roles, flags, starts = labels.split(scores.astype(float))
    verbs, roles, flags, starts = _softmax(verbs), _softmax(roles), _sigmoid(flags), _sigmoid(starts)
    cuts = _cuts(np.log(verbs), starts)
    while True:
        reader = _Reader(text, labels, _cut_confidence(cuts, starts))
        found = [reader.read(words[a:b], hints[a:b], verbs[a:b], roles[a:b], flags[a:b]) for a, b in pairwise(cuts)]
        pairs = enumerate(pairwise(reading.clause for reading in found), 1)
        needless = next((at for at, pair in pairs if _one_clause(*pair)), None)
        if needless is None:
            return found
        del cuts[needless]


def _one_clause(first: Clause, second: Clause) -> bool:
    """A verb is not said twice in a row unless each time has something of its own."""
    if first.verb != second.verb:
        return False
    if TEXT in first.slots or TEXT in second.slots:
        return not (TEXT in first.slots and TEXT in second.slots) or (first.verb == "tell" and not second.mentions)
    return not ((first.mentions or first.slots) and (second.mentions or second.slots))


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True)) + 1e-9
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares


def _sigmoid(scores: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-scores.clip(-30, 30)))
    return chances


def _cuts(verbs: Floats, starts: Floats) -> list[int]:
    """The likeliest bounds of clauses that each keep to one verb (Viterbi)."""
    best = VERB_WEIGHT * verbs[0]
    began = np.zeros(verbs.shape[1], int)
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


@dataclass(frozen=True)
class _Reader:
    text: str
    labels: Tags
    cuts_sure: float

    def read(
        self, words: Sequence[Word], hints: Sequence[Hint], verbs: Floats, roles: Floats, flags: Floats
    ) -> Reading:
        names = self.labels.roles
        weights = 1 - (1 - TEXT_WEIGHT) * roles[:, names.index(TEXT)]
        votes = self._with_refusals_as_one(np.average(verbs, axis=0, weights=weights))
        rivals = tuple(self.labels.verbs[at] for at in np.argsort(-votes)[:6])
        allowed = self.labels.allowed(rivals[0])
        roles = roles * [name in allowed for name in names]
        roles /= roles.sum(axis=1, keepdims=True)
        pooled = _by_written_word(words, self._pooled(roles))
        likeliest = _without_hesitation(words, self._roles(pooled))
        chosen = _whole_names(words, hints, likeliest)
        raised = dict(zip(self.labels.flags, np.average(flags, axis=0, weights=weights), strict=True))
        raised = {flag: chance for flag, chance in raised.items() if flag in allowed}
        spans: dict[str, list[str]] = {}
        every = list(self._spans(words, chosen, roles))
        for role, first, last in self._likely(every, words, pooled):
            cut = whole if role == TEXT else _unquoted
            spans.setdefault(role, []).append(cut(self.text, first.start, last.end))
        mentions, spared, unused = (tuple(spans.pop(role, ())) for role in (SESSION, SPARED, UNUSED))
        slots: dict[str, Any] = {role: ", ".join(said) for role, said in spans.items()}
        slots |= {flag: True for flag in sorted(raised, key=lambda flag: -raised[flag]) if raised[flag] > 0.5}
        doubts = [self.cuts_sure, votes.max()]
        doubts += [max(chance, 1 - chance) for chance in raised.values()]
        doubts += [UNSURE for role in spans if sum(span[0] == role for span in every) > 1]
        host, trailing = slots.pop(HOST, None), slots.pop(TRAILING, False)
        said = self.text[words[0].start : words[-1].end]
        sure, aside = (
            float(min(*doubts, self._role_confidence(words, likeliest, shares)))
            for shares in (pooled, self._alike(pooled))
        )
        clause = Clause(rivals[0], mentions, slots, sure, host, said, spared, unused, trailing=trailing)
        return Reading(clause, words, chosen, rivals, aside)

    def _with_refusals_as_one(self, votes: Floats) -> Floats:
        """Talk, a question and a thing that tess cannot do all change nothing, so they do not split their vote.

        The kinds of question first stand together against the rest.
        """
        asks = np.array([verb.startswith(ASK) for verb in self.labels.verbs])
        idle = np.array([not is_command(verb) and verb != TASK for verb in self.labels.verbs])
        likeliest = asks if votes[asks].sum() > votes[idle & ~asks].max() else idle
        pooled = votes.copy()
        pooled[(votes * likeliest).argmax()] = votes[idle].sum()
        return pooled

    def _alike(self, pooled: Floats) -> Floats:
        """With a word's chance of being text counting for its being a carrier, and the other way round."""
        alike, both = pooled.copy(), [self.labels.roles.index(role) for role in (TEXT, CARRIER)]
        alike[:, both] = pooled[:, both].sum(axis=1, keepdims=True)
        return alike

    def _pooled(self, roles: Floats) -> Floats:
        """With a mention's first and later words as one role."""
        pooled, first, later = roles.copy(), *map(self.labels.roles.index, (SESSION, MORE_SESSION))
        pooled[:, first] += pooled[:, later]
        pooled[:, later] = 0
        return pooled

    def _roles(self, pooled: Floats) -> list[str]:
        """Each word's likeliest role, given that the text is one unbroken stretch."""
        names, others = self.labels.roles, pooled.copy()
        others[:, names.index(TEXT)] = 0
        gains = np.cumsum(
            [0, *TEXT_BONUS + np.log((pooled[:, names.index(TEXT)] + 1e-3) / (others.max(axis=1) + 1e-3))]
        )
        end = int((gains - np.minimum.accumulate(gains)).argmax())
        start = int(gains[: end + 1].argmin())
        return [TEXT if start <= at < end else names[role] for at, role in enumerate(others.argmax(axis=1))]

    def _spans(self, words: Sequence[Word], chosen: Sequence[str], roles: Floats) -> Iterator[Span]:
        """Each stretch of one role that holds a letter or digit, by its first and last word."""
        first, later = map(self.labels.roles.index, (SESSION, MORE_SESSION))
        apart = [False, *(before.end < word.start for before, word in pairwise(words))]
        mention = np.cumsum((roles[:, first] > 9 * roles[:, later]) & apart & [role == SESSION for role in chosen])
        for (role, _), group in groupby(range(len(words)), lambda at: (chosen[at], mention[at])):
            stretch = [words[at] for at in group]
            if role != CARRIER and any(word.text[0].isalnum() for word in stretch):
                yield role, stretch[0], stretch[-1]

    def _likely(self, spans: list[Span], words: Sequence[Word], pooled: Floats) -> list[Span]:
        """Without a doubtful stretch whose role has a likelier one. The clause's confidence still shows the doubt."""
        starts = [word.start for word in words]
        chances = {
            (role, a, b): pooled[starts.index(a.start) : starts.index(b.start) + 1, self.labels.roles.index(role)].max()
            for role, a, b in spans
        }
        best = {span[0]: chances[span] for span in sorted(spans, key=chances.__getitem__)}
        least = {role: min(chance, STRAY) if role in LISTED else chance for role, chance in best.items()}
        return [span for span in spans if span[0] in (SPARED, UNUSED) or chances[span] >= least[span[0]]]

    def _role_confidence(self, words: Sequence[Word], chosen: Sequence[str], pooled: Floats) -> float:
        """How sure the least sure word is of its role. Punctuation and an "um" may go either way."""
        shares = pooled[np.arange(len(words)), [self.labels.roles.index(role) for role in chosen]]
        least = min((share for share, word in zip(shares, words, strict=True) if not _is_empty(word)), default=1)
        return float(least**0.5)  # a word more or less is a smaller fault than a wrong verb


def _by_written_word(words: Sequence[Word], roles: Floats) -> Floats:
    """The pieces of `docs/plan.md` or `hw-rev-b` have one role, which they vote on."""
    apart = [
        not (left.end == right.start and all(word.text.isalnum() or word.text in "-_/." for word in (left, right)))
        for left, right in pairwise(words)
    ]
    voted = roles.copy()
    for group in np.split(np.arange(len(words)), np.flatnonzero(apart) + 1):
        lettered = [at for at in group if words[at].text.isalnum()]
        if lettered[1:]:
            voted[lettered[0] : lettered[-1] + 1] = roles[lettered].mean(axis=0)
    return voted


def _is_empty(word: Word) -> bool:
    return not word.text[0].isalnum() or word.text.lower() in phrases("message", "hesitating")


def _without_hesitation(words: Sequence[Word], roles: list[str]) -> list[str]:
    """A text does not begin with "um"."""
    text = [at for at, role in enumerate(roles) if role == TEXT]
    pause = {*takewhile(lambda at: words[at].text.lower() in (",", *phrases("message", "hesitating")), text[:-1])}
    return [CARRIER if at in pause else role for at, role in enumerate(roles)]


def _whole_names(words: Sequence[Word], hints: Sequence[Hint], chosen: Sequence[str]) -> list[str]:
    """A value takes in the rest of a hyphenated word or of a live name. One that the text cuts into is text."""
    roles = list(chosen)
    pairs = list(pairwise(range(len(words))))
    for at, beside in (*pairs, *(pair[::-1] for pair in reversed(pairs))):
        left, right = words[min(at, beside)], words[max(at, beside)]
        glued = left.end == right.start and all(word.text.isalnum() or word.text in "-_/" for word in (left, right))
        named = hints[at] == hints[beside] == Hint.NAME and roles[at] in (SESSION, SPARED)
        if roles[at] == TEXT:
            roles[beside] = TEXT if glued else roles[beside]
        elif roles[beside] == CARRIER and (glued or named):
            roles[beside] = roles[at]
    return _without_strays(words, hints, roles)


def _without_strays(words: Sequence[Word], hints: Sequence[Hint], roles: list[str]) -> list[str]:
    """In "tell billing exam is at nine", the word between a whole name and the text is the text's."""
    at = roles.index(TEXT) - 1 if TEXT in roles else 0
    if at > 0 and roles[at - 1] == roles[at] == SESSION and hints[at - 1] == Hint.NAME and hints[at] < Hint.NEAR_PART:
        first = roles.index(SESSION)
        if hints[first] == Hint.NAME and words[at].text.isalpha() and words[at].text.lower() not in meanings("mention"):
            roles[at] = TEXT
    return roles


def _unquoted(text: str, start: int, end: int) -> str:
    return text[start:end].rstrip("'’\"“”,:.?! ").lstrip("'‘\"“”,: ")


def whole(text: str, start: int, end: int) -> str:
    """A slice that keeps `--flag`, `call()` and `git add .` whole, without the quotes round it or a comma after it."""
    while start and not text[start - 1].isspace() and text[start - 1] not in ":,;":
        start -= 1
    while end < len(text) and not text[end].isspace():
        end += 1
    if marks := _MARKS_AFTER.match(text, end):
        end = marks.end()
    said = text[start:end].lstrip(",:; \n").rstrip(",; \n")
    if said[-1:] == "." and said[-2:-1] not in ". /":
        said = said[:-1]
    quoted = said[:1] + said[-1:] in ('""', "''", "“”", "‘’") and f" {said[0]}" not in said
    return said[1:-1] if quoted else said
