"""What a mention says of a session: `the blocked codex one doing the cache` has a state, an agent and a topic."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from ...sessions.row import Row
from ...sessions.state import State
from ..language import phonetics, vocabulary
from ..language.numbers import HEARD_NUMBERS, with_digits

LONGEST_PHRASE = 3
MOST_WORDS = 24
DETERMINERS = ("the", "that", "this", "my", "our")
COUNTS = frozenset("23456789")


@dataclass(frozen=True)
class Description:
    spellings: tuple[tuple[str, ...], ...]
    """The ways to read it as a name."""
    topic: tuple[str, ...]
    """The words that have no fixed meaning."""
    content: tuple[str, ...]
    """The topic and the words for a state or an agent, which may be part of a name instead."""
    cues: frozenset[str]
    states: frozenset[str]
    agents: frozenset[str]

    def admits(self, row: Row) -> bool:
        return (not self.states or row.state in self.states) and (not self.agents or row.agent in self.agents)


def describe(words: Sequence[str], fleet: Sequence[Row]) -> Description:
    agents, words = {row.agent for row in fleet}, _uncounted(words[:MOST_WORDS])
    found: dict[str, set[str]] = {"mention": set(), "state": set(), "agent": set()}
    topic: list[str] = []
    content: list[str] = []
    for phrase, section, meaning in _phrases(words):
        if section:
            found[section].add(meaning)
        elif phrase[0] in agents:
            found["agent"].add(phrase[0])
        elif agent := next((each for each in agents if each and phrase[0] in (f"{each}s", f"{each}es")), ""):
            found["agent"].add(agent)
            found["mention"].add("several")
        else:
            topic += phrase
        if section != "mention":
            content += phrase
    if "not" in found["mention"]:
        found["state"], found["agent"] = _others(found["state"], {*State}), _others(found["agent"], agents)
    return Description(
        tuple(_spellings(words)),
        tuple(with_digits(topic)),
        tuple(with_digits(content)),
        *map(frozenset, found.values()),
    )


def _others(named: set[str], every: set[str]) -> set[str]:
    return (every - named or {""}) if named else named


def _uncounted(words: Sequence[str]) -> Sequence[str]:
    """In `the two claude ones` and `all three` the number is no part of a name. The question names each session."""
    counts = len(words) > 1 and words[0] in (*DETERMINERS, "all", "those") and with_digits(words[1:2])[0] in COUNTS
    if counts and (not words[2:] or all(section for _, section, _ in _phrases(words[2:]))):
        return [words[0], *words[2:], "ones"]
    plural = counts and _fixed().get(words[-1], ("", ""))[1] == "several"
    return [words[0], *words[2:]] if plural else words


def split_exception(words: list[str]) -> tuple[list[str], list[str]]:
    """`everyone but billing` as its two halves."""
    at = 0
    for phrase, _, meaning in _phrases(words[:MOST_WORDS]):
        if meaning == "except" and at:
            return words[:at], words[at + len(phrase) :]
        at += len(phrase)
    return words, []


@cache
def _fixed() -> dict[str, tuple[str, str]]:
    sections = ("mention", "state", "agent")
    entries = ((section, *entry) for section in sections for entry in vocabulary.meanings(section).items())
    return {phrase: (section, meaning) for section, phrase, meaning in entries if meaning != "vague"}


@cache
def vague_stems() -> frozenset[str]:
    return frozenset(phonetics.stem(word) for word, kind in vocabulary.meanings("mention").items() if kind == "vague")


def _phrases(words: Sequence[str]) -> Iterator[tuple[Sequence[str], str, str]]:
    """The longest phrases of the vocabulary with their section and meaning, and each other word alone."""
    while words:
        size = next((size for size in range(LONGEST_PHRASE, 1, -1) if " ".join(words[:size]) in _fixed()), 1)
        yield words[:size], *_fixed().get(" ".join(words[:size]), ("", ""))
        words = words[size:]


def _spellings(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """`worker one` may be worker-1, and `the worker one` may not."""
    carriers = [_fixed().get(word, ("", ""))[1] in ("filler", "last", "any") for word in words]
    leading = [*carriers, False].index(False)
    described = bool(words) and words[0] in DETERMINERS and words[-1] == "one"
    ends = [len(words)] * (not described) + [len(words) - 1] * any(carriers[-1:])
    for start in range(leading + 1):
        for end in ends:
            if said := words[start:end]:
                yield tuple(with_digits(said))
                if sum(word in phonetics.LETTERS for word in said) > 1:
                    yield tuple(with_digits([phonetics.LETTERS.get(word, word) for word in said]))
                if len(said) > 1 and said[-1] in HEARD_NUMBERS:
                    yield (*with_digits(said[:-1]), HEARD_NUMBERS[said[-1]])
