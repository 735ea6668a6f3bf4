"""The words for an option, as the value that its verb takes."""

import re

from . import numbers, phonetics, vocabulary

NEAR = 0.75
AS_WRITTEN = ("base", "into", "file", "reviewer")  # their case and their slashes matter
SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "fortnight": 14 * 86400, "month": 30 * 86400}
SECONDS |= {"year": 365 * 86400}
_UNIT = r"(?<![a-z])(fortnight|month|year|s(?=ec|\b)|m(?=in|\b|\d)|h(?=our|r|\b|\d)|d(?=ay|\b)|w(?=eek|\b))"
_MARKS = {"dot": ".", "point": ".", "slash": "/", "dash": "-", "hyphen": "-", "underscore": "_"}


def value(option: str, words: str) -> str | float | None:
    """None when the words give no value."""
    if option == "budget":
        return numbers.dollars(words)
    if option in ("base", "into", "task", "device", "host", "repo"):
        words = re.sub(r"(?i)^(the|my|our) ", "", words)
    if option in AS_WRITTEN:
        spelt = re.sub(rf" ({'|'.join(_MARKS)}) ", lambda mark: _MARKS[mark[1]], words)
        return "-".join(spelt.lstrip("@").split()) or None
    if vocabulary.has(option):
        return _known(option, words) or hyphenated(" ".join(numbers.with_digits(words.lower().split())))
    return hyphenated(words if option == "repo" else words.lower())


def quantity(words: str, unit: str = "") -> float | None:
    """A count, a place, an amount of money, or a length of time in the `unit` given: seconds, minutes or days."""
    said = words.lower()
    if unit not in ("seconds", "minutes", "days") or not re.search(_UNIT, said):
        return numbers.dollars(said) if unit == "usd" else numbers.whole(said) or numbers.dollars(said)
    return _seconds(said) / SECONDS[unit[0]]


def _seconds(said: str) -> float:
    """Each unit with the count before it: `1h 30m`, `half an hour`, `a week and a half`."""
    *pieces, after = re.split(rf"{_UNIT}[a-z]*", said)
    counts = [1 if (count := numbers.dollars(words)) is None else count for words in pieces[::2]]
    counts = [count / 4 if "quarter" in words else count for count, words in zip(counts, pieces[::2], strict=True)]
    counts[-1] += 0.5 if "half" in after else 0.25 if "quarter" in after else 0
    return sum(count * SECONDS[name] for count, name in zip(counts, pieces[1::2], strict=True))


def days(words: str) -> str:
    """A stretch of the calendar."""
    if re.fullmatch(r"(?i)this (morning|afternoon|evening)", words):
        return "today"
    count = numbers.whole(words)
    return str(count) if count else words.lower().strip("?.! ").removesuffix("'s")


def several(words: str) -> list[str]:
    """`claude, codex and kimi` as three."""
    return [part for part in map(str.strip, re.split(r",|&|\band\b|\bplus\b", words)) if part]


def items(words: str) -> list[str]:
    """The ids in `three and 1a4`, or else each word."""
    ids = [word for part in several(words) for word in numbers.with_digits(part.split())]
    return ids if len(ids) == len(several(words)) else words.split()


def hyphenated(words: str) -> str | None:
    joined = re.sub(r"(?<=\d) point (?=\d)", ".", re.sub(r"['’]| (?:dash|hyphen)(?= )", "", words))
    return "-".join(re.findall(r"[\w.]+", joined)).strip(".") or None


def _known(option: str, words: str) -> str | None:
    if re.search(r"\d", " ".join(phonetics.parts(words))):
        return None  # `sonnet 4.5` is not just sonnet
    known = vocabulary.meanings(option)
    said = "".join(phonetics.plain_words(words))
    score, phrase = max((phonetics.likeness(said, phrase.replace(" ", "")), phrase) for phrase in known)
    return known[phrase] if score >= NEAR else None
