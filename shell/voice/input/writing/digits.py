"""Spoken numbers in digits, leaving the rest of a sentence as it is."""

import re

from .....base.words import split_runs
from .....intents.language.numbers import SCALES, TENS, VALUES, with_digits
from .....models.common_words import COMMON, word_set

_UNITS = "|".join(word for word, value in VALUES.items() if 0 < value < 10)
_NUMBER = rf"(?:(?:{'|'.join(TENS)})-(?:{_UNITS})|{'|'.join([*VALUES, *SCALES])})(?![\w'’/-]|\.\w)"
_LINK = r"(?:(?:point|dot|oh|(?<=hundred )and|(?<=thousand )and) )"
_RUN = re.compile(rf"(?<![\w'’./-])(?:a (?=hundred|thousand))?{_NUMBER}(?: {_LINK}*{_NUMBER})*", re.IGNORECASE)
# Parakeet writes "the cache 1".
_PRONOUN = re.compile(r"(\b[Tt]he (?:\w+ )?([^\W\d]+)) 1(?![\w%:-]|[.,]\d)")
_LABELS = word_set("issue pr ticket bug number option version v port line step phase part page item turn python node")
_POINTING = word_set("the that this those these other first last all both which")  # "the other two" counts sessions
# "Two fifty" is 250, unless it is a price or a time of day.
_MONEY = word_set("budget cap capped dollar dollars buck bucks cents spend")
_CLOCK = word_set("at by until till before after around")
_IN_A_VERSION = {"point": ".", "dot": ".", "oh": "0"}
NEAR = 4  # words


def in_digits(text: str) -> str:
    """`PR four twelve` gives `PR 412`, and `three point twelve` gives `3.12`. `The cache one` stays."""
    text = _PRONOUN.sub(lambda found: found[0] if found[2].lower() in _LABELS | COMMON else f"{found[1]} one", text)
    return _RUN.sub(lambda run: _written(run, split_runs(text[max(run.start() - 80, 0) : run.start()])[-NEAR:]), text)


def _written(run: re.Match[str], before: list[str]) -> str:
    said, last = [word for word in split_runs(run[0]) if word != "a"], "".join(before[-1:])
    after = split_runs(run.string[run.end() : run.end() + 80])[:NEAR]
    if said[0] in SCALES and run[0][:2].lower() != "a ":  # "a few hundred", "2 thousand"
        return run[0]
    if said == ["one"]:
        return "1" if last in _LABELS and "the" not in before[-3:] else run[0]
    if len(said) == 1 and last in _POINTING and VALUES.get(said[0], 10) < 10:
        return run[0]
    # "The issue four twelve one" ends with a pronoun.
    pronoun = said[-1] == "one" and "the" in before[-3:] and said[-2] not in (*TENS, "oh", "point", "dot", "and")
    groups = with_digits(said[: len(said) - pronoun])
    if {"point", "dot"} & set(groups):
        number = "".join(_IN_A_VERSION.get(group, group) for group in groups)
    elif len(groups) > 1 and (_MONEY & {*before, *after} or last in _CLOCK):
        return run[0]
    elif len(groups) > 1 and last not in _LABELS and (groups[0] == "1" or [*map(len, groups)] == [1, 1]):
        return run[0]  # "give the cache one two tries"
    else:
        number = "".join(groups)
    return number + " one" * pronoun
