"""Which live sessions a mention means. A near tie is a question, and no mention never means all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType

from ...sessions.reserved import ALL
from ...sessions.row import Row
from ...sessions.state import State
from ..language import phonetics, replies, vocabulary
from ..language.numbers import with_digits
from . import score, traits
from .description import COUNTS, DETERMINERS, Description, describe, split_exception


@dataclass(frozen=True)
class Resolution:
    names: tuple[str, ...] = ()
    """`ALL`, or live names. Without any, tess must ask."""
    candidates: tuple[str, ...] = ()
    """What to offer in that question."""
    sure: bool = True


@dataclass(frozen=True)
class Bar:
    """The score that a session must reach and its lead over the next: to be chosen, and to be chosen surely."""

    least: float
    lead: float
    sure: float
    sure_lead: float


CLOSE = Bar(least=0.77, lead=0.06, sure=0.8, sure_lead=0.075)  # by name or by the words of the task
MEANT = Bar(least=0.29, lead=0.1, sure=0.7, sure_lead=0.3)
FAINT = Bar(least=0.68, lead=0.1, sure=2, sure_lead=2)


def resolve(
    mention: str,
    fleet: Sequence[Row],
    last: str | None = None,
    nicknames: Mapping[str, str] = MappingProxyType({}),
    answering: bool = False,
) -> Resolution:
    """`last` is the session that `it` means. An empty mention fits only the one blocked session, when `answering`."""
    resolver = _Resolver(fleet, last, nicknames, answering)
    exact = [row for row in fleet if row.name == mention.strip()]
    return _only(exact) if exact else resolver.resolve(phonetics.plain_words(mention), bare=len(mention.split()) == 1)


def _only(rows: Sequence[Row], sure: bool = True) -> Resolution:
    names = tuple(row.name for row in rows)
    return Resolution(names, (), sure) if len(names) == 1 else Resolution((), names)


@dataclass(frozen=True)
class _Resolver:
    fleet: Sequence[Row]
    last: str | None
    nicknames: Mapping[str, str]
    answering: bool

    def resolve(self, words: list[str], bare: bool = False) -> Resolution:
        """A `bare` mention is one word, so it is meant as a name and not as a description."""
        said = describe(words, self.fleet)
        if named := self._spelled(said):
            return self._one_of(named)
        if len(words) > 2 and words[0] in DETERMINERS and words[-1] == "1":  # how recognition may write `one`
            return self.resolve([*words[:-1], "one"])
        group, exception = split_exception(words)
        if exception:
            return self._all_but(group, exception)
        if found := self._the_others(words, said) or self._by_trait(words, said) or self._by_role(said):
            return found
        if said.topic:
            found = self._by_topic(said, bare)
            doubt = said.cues & {"not", "other"} or (bare and words[1:] and not self._is_spelt_alike(words, found))
            return replace(found, sure=False) if doubt else found  # "the one that is not billing"
        if said.states or said.agents:
            return self._by_kind(said)
        return self._by_cue(said.cues)

    def _the_others(self, words: list[str], said: Description) -> Resolution | None:
        """ "The rest" and "the other two": all but the one last spoken of."""
        counts = [word for word in with_digits(words) if word in COUNTS]
        plural = counts or "several" in said.cues or replies.holds(words, "the_others")
        if "other" not in said.cues or not plural or "not" in said.cues or set(said.topic) - COUNTS:
            return None
        rows = [row for row in self.fleet if row.name != self.last and said.admits(row) and not row.is_request]
        names = tuple(row.name for row in rows if row.state is State.BLOCKED or not self.answering)
        known = self.last and all(int(count) == len(names) for count in counts)
        return Resolution(names, sure=False) if known else Resolution((), names, False)

    def _by_trait(self, words: Sequence[str], said: Description) -> Resolution | None:
        """ "The failing one" may also be the one whose name or task has that word, and then tess asks."""
        if (picked := traits.picked(words, self.fleet)) is None:
            return None
        rivals = [row for row in self.fleet if said.topic and self._closeness(said, said.content, row) >= CLOSE.least]
        if picked.several and said.cues & {"all", "several", "both", "any"}:
            rivals = []
        if rivals and not picked.rows:
            return None
        names = tuple(row.name for row in picked.rows)
        if rivals := [row for row in rivals if row not in picked.rows]:
            return _only([*picked.rows, *rivals])
        return Resolution(names, sure=picked.sure) if picked.several else _only(picked.rows, picked.sure)

    def _by_role(self, said: Description) -> Resolution | None:
        """ "The reviewer", or "the billing reviewer" for the one in billing's worktree."""
        holders = vocabulary.meanings("role_holder")
        roles = {holders.get(word, word) for word in said.topic}
        rows = [row for row in self.fleet if row.role in roles and said.admits(row)]
        if rest := [word for word in said.topic if not any(holders.get(word, word) == row.role for row in rows)]:
            rows = [row for row in rows if score.as_name(rest, row.feature) >= CLOSE.least]
        if not rows or said.cues & {"not", "other"}:
            return None
        namesakes = [row for row in self.fleet if row not in rows and {*said.topic} <= {*phonetics.parts(row.name)}]
        if said.cues & {"all", "several", "both"}:
            return Resolution(tuple(row.name for row in rows), sure=False)
        return self._one_of([*rows, *namesakes])

    def _is_spelt_alike(self, words: Sequence[str], found: Resolution) -> bool:
        """`auth-fix` is written as a name, so to share a word with auth-audit is not enough."""
        names = (name for row in self.fleet if row.name in found.names for name in self._aliases(row))
        return any(score.as_name(words, name) >= CLOSE.sure for name in names)

    def _aliases(self, row: Row) -> list[str]:
        return [row.name, *(nickname for nickname, name in self.nicknames.items() if name == row.name)]

    def _spelled(self, said: Description) -> list[Row]:
        """The sessions whose whole name, nickname or else feature the words spell. The longest reading wins."""
        for letters in map("".join, said.spellings):
            rows = [
                row for row in self.fleet if letters in ("".join(phonetics.parts(name)) for name in self._aliases(row))
            ]
            if rows := rows or [row for row in self.fleet if letters == "".join(phonetics.parts(row.feature))]:
                return rows
        return []

    def _one_of(self, rows: Sequence[Row], sure: bool = True) -> Resolution:
        blocked = [row for row in rows if row.state == State.BLOCKED]
        if len(rows) > 1 and len(blocked) == 1 and self.answering:
            return _only(blocked, sure=False)
        return _only(rows, sure)

    def _all_but(self, group: list[str], exception: list[str]) -> Resolution:
        whole = self.resolve(group).names
        spared = [self.resolve(some.split()).names for some in " ".join(exception).split(" and ")]
        if not all(spared):
            return Resolution()
        kept = (row.name for row in self.fleet if whole == (ALL,) or row.name in whole)
        return Resolution(tuple(name for name in kept if not any(name in some for some in spared)), sure=False)

    def _by_cue(self, cues: frozenset[str]) -> Resolution:
        everyone = tuple(row.name for row in self.fleet)
        if "other" in cues:
            others = [row for row in self.fleet if row.name != self.last]
            return _only(others, sure=False)
        if "all" in cues:
            return Resolution((ALL,))
        if "both" in cues:
            blocked = tuple(row.name for row in self.fleet if row.state == State.BLOCKED)
            pair = blocked if self.answering else everyone
            return Resolution(pair, sure=False) if len(pair) == 2 else Resolution()
        if "last" in cues and self.last:
            return _only([row for row in self.fleet if row.name == self.last])
        if self.answering:
            return _only([row for row in self.fleet if row.state == State.BLOCKED])
        return _only([row for row in self.fleet if cues == {"filler"} and row.name == self.last], sure=False)

    def _by_kind(self, said: Description) -> Resolution:
        rows = [row for row in self.fleet if said.admits(row)]
        namesakes = [row for row in self.fleet if set(said.content) <= set(phonetics.parts(row.name))]
        if not rows:
            return _only(namesakes, sure=False)
        if said.cues & {"all", "several", "both", "any"}:
            return Resolution(tuple(row.name for row in rows), sure=len(rows) == 1)
        return self._one_of(rows, sure=all(row in rows for row in namesakes))

    def _by_topic(self, said: Description, bare: bool) -> Resolution:
        close = {row: self._closeness(said, said.content, row) for row in self.fleet}
        if said.content != said.topic and max(close.values(), default=0) < CLOSE.least:
            said = replace(said, spellings=(said.topic,), content=said.topic)
            close = {row: self._closeness(said, said.topic, row) for row in self.fleet if said.admits(row)}
        if found := self._best(close, CLOSE):
            several = found.candidates and said.cues & {"all", "several", "both"}
            return Resolution(found.candidates, sure=False) if several else found
        faint = self._best(close, FAINT) or Resolution()
        if faint.names:
            return faint
        meant = {row: score.by_meaning(said.topic, row) + 0.5 * score.by_words(said.topic, row) for row in close}
        found = self._best(meant, MEANT) or faint
        return Resolution((), found.names or found.candidates) if bare else found

    def _closeness(self, said: Description, words: Sequence[str], row: Row) -> float:
        readings = {*said.spellings, tuple(words)}
        by_name = max(score.as_name(reading, name) for reading in readings for name in self._aliases(row))
        return max(by_name, score.by_words(words, row))

    def _best(self, scores: Mapping[Row, float], bar: Bar) -> Resolution | None:
        ranked = sorted(scores, key=lambda row: -scores[row])
        top, second = [*(scores[row] for row in ranked[:2]), 0, 0][:2]
        if top < bar.least:
            return None
        tied = [row for row in ranked if top - scores[row] < bar.lead]
        return self._one_of(tied, sure=top >= bar.sure and top - second >= bar.sure_lead)
