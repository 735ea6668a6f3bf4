"""The words for an option, as the value that its verb takes."""

import re

from . import numbers, phonetics, vocabulary

NEAR = 0.75


def value(option: str, words: str) -> str | float | bool | None:
    """None when the words give no value."""
    if option in ("readonly", "merge"):
        return True
    if option == "budget":
        return numbers.dollars(words)
    if option == "name":
        return _hyphenated(words.lower())
    if option in ("repo", "host"):
        return _hyphenated(words)
    return _known(option, words) or _hyphenated(" ".join(numbers.with_digits(words.lower().split())))


def _known(option: str, words: str) -> str | None:
    if re.search(r"\d", " ".join(phonetics.parts(words))):
        return None  # `sonnet 4.5` is not just sonnet
    known = vocabulary.meanings(option)
    said = "".join(phonetics.plain_words(words))
    score, phrase = max((phonetics.likeness(said, phrase.replace(" ", "")), phrase) for phrase in known)
    return known[phrase] if score >= NEAR else None


def _hyphenated(words: str) -> str | None:
    joined = re.sub(r"(?<=\d) point (?=\d)", ".", re.sub(r"['’]| (?:dash|hyphen)(?= )", "", words))
    return "-".join(re.findall(r"[\w.]+", joined)).strip(".") or None
