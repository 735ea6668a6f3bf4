"""Which of a question's options an answer names: by label, by number or by place."""

import re
from collections.abc import Sequence
from itertools import dropwhile

from ...base.errors import TessError
from ...base.text import listed, shorten, unaccented
from . import numbers, replies, vocabulary

ALIKE = 80  # rapidfuzz score out of 100
MOST_PLACES = 20  # a larger number is an answer in itself, such as a port
_AROUND = frozenset(["the", "a", "one", "option", "number", "please"])
_NEGATING = frozenset(["no", "not", "dont", "never", "without", "none", "neither", "non"])


def read(answer: str, labels: Sequence[str], several: bool = False) -> list[int] | None:
    """The options that are meant, or None when the words are an answer of their own. In doubt, it raises."""
    if (one := _exactly(answer, labels)) is not None:
        return [one]
    parts = [part for part in re.split(r",| and ", answer) if part.strip()] if several else [answer]
    found = [_one(part, labels) for part in parts]
    return None if None in found else sorted({at for at in found if at is not None})


def _one(answer: str, labels: Sequence[str]) -> int | None:
    if (exact := _exactly(answer, labels)) is not None:
        return exact
    said = _without_carriers(_words(answer), labels)
    core = [word for word in said if word not in _AROUND]
    fitting = [at for at, label in enumerate(labels) if core and _is_part(core, _words(label))]
    whole = [at for at in fitting if len(core) == len(_words(_bare(labels[at])))]
    counted = bool({"option", "number"} & set(said))
    if len(whole) == 1 and not counted:
        return whole[0]
    if (place := replies.ordinal(" ".join(said), len(labels))) is not None and (counted or fitting in ([], [place])):
        return place
    if len(fitting) == 1 and place is None:
        return fitting[0]
    if doubts := sorted({*fitting, *([] if place is None else [place])} or _near(core, labels)):
        raise _doubt(answer, f"may mean {listed((labels[at] for at in doubts), 'or')}", labels)
    if replies.ordinal(" ".join(said), MOST_PLACES) is not None or (counted and len(core) == 1):
        raise _doubt(answer, "is not one of the options", labels)
    return None


def _without_carriers(said: list[str], labels: Sequence[str]) -> list[str]:
    """ "Um, let's go with Postgres I think" as "postgres". A word of a label stays, but for a first "use"."""
    carriers, own = vocabulary.meanings("choosing"), {word for label in labels for word in _words(label)}
    said = list(dropwhile(lambda word: carriers.get(word) == "picking", said)) or said[-1:]
    return [word for word in said if word in own or word not in carriers] or said


def _exactly(answer: str, labels: Sequence[str]) -> int | None:
    said = answer.strip(" .\"'").casefold()
    forms = (at for form in (str.strip, _bare) for at, label in enumerate(labels) if form(label).casefold() == said)
    return next(forms, None)


def _bare(label: str) -> str:
    """Without a note such as (Recommended)."""
    return re.sub(r" *\(.*\)$", "", label)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+[+#]*|\d+(?:\.\d+)*(?:st|nd|rd|th)?", unaccented(re.sub("['’]", "", text[:500])))


def _is_part(said: Sequence[str], label: Sequence[str]) -> bool:
    """ "Cache" is no part of "No cache"."""
    spoken = set(said) <= set(label) or set(numbers.with_digits(said)) <= set(label) or "".join(said) == "".join(label)
    return spoken and _NEGATING.isdisjoint(said) == _NEGATING.isdisjoint(label)


def _near(said: Sequence[str], labels: Sequence[str]) -> set[int]:
    from rapidfuzz import fuzz

    names = ("".join(_words(_bare(label))) for label in labels)
    return {
        at
        for at, name in enumerate(names)
        if len(said) <= len(_words(_bare(labels[at]))) and fuzz.ratio("".join(said), name) >= ALIKE
    }


def _doubt(answer: str, problem: str, labels: Sequence[str]) -> TessError:
    options = "; ".join(f"{number} {shorten(label, 60)}" for number, label in enumerate(labels, 1))
    how = "name one, or add --verbatim to send the words themselves"
    return TessError(
        f'"{shorten(answer.strip(), 60)}" {problem}, so nothing was answered. The options are {options}: {how}'
    )
