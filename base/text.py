"""Small helpers for text that people read."""

import re
from collections.abc import Iterable

NEAR_ENOUGH = 70  # rapidfuzz score out of 100
_WORDS = re.compile(r"[^\s!\"'(),./:;?_-]+").findall
_ESCAPES = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P_^X][^\x07\x1b\n]*(?:\x07|\x1b\\)"
_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """The text without terminal escapes, control characters or direction overrides. Tabs and newlines stay."""
    return text if text.isprintable() else re.sub(f"{_ESCAPES}|{_CONTROLS}", "", text)


def marked(text: str) -> str:
    """For code that someone is to judge. `printable` drops what an escape encloses, but a shell runs it."""
    return text if text.isprintable() else re.sub(_CONTROLS, "�", text)


def is_decoded(text: str) -> bool:
    """False when arguments or standard input held bytes that are not UTF-8, which `printable` would drop."""
    return text.isascii() or not re.search(r"[\udc80-\udcff]", text)


def shorten(text: str, width: int) -> str:
    """One printable line of at most `width` characters."""
    line = " ".join(printable(text).split())
    return line if len(line) <= width else line[: max(width - 1, 0)].rstrip() + "…"


def sentence(text: str, width: int) -> str:
    """For speech: it ends with a stop, and if it is too long, says so after a whole word."""
    line = " ".join(printable(text).split())
    if len(line) > width:
        return f"{line[:width].rsplit(' ', 1)[0].rstrip('.,;:')}, and so on."
    return line if line.endswith((".", "?", "!")) else f"{line}."


def unaccented(text: str) -> str:
    """Without case or accents."""
    if not text.isascii():
        import unicodedata

        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return text.casefold()


def folded(name: str) -> str:
    """A name without case, accents or punctuation."""
    return " ".join(_WORDS(unaccented(name)))


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def dollars(usd: float) -> str:
    """`$1.20`. Less than a cent is `$0.004`, so that what was spent never reads as nothing."""
    small = round(float(f"{usd:.2g}"), 6)
    return f"${small:.6f}".rstrip("0") if 0 < small < 0.01 else f"${usd:.2f}"


def listed(items: Iterable[str], joiner: str = "and") -> str:
    """`a, b and c`."""
    *others, last = list(items) or [""]
    return f"{', '.join(others)} {joiner} {last}" if others else last


def some(items: Iterable[str], most: int = 3) -> str:
    """`a, b, c and 5 more`. A last one is named, as that takes no more room."""
    names = list(items)
    return listed([*names[:most], f"{len(names) - most} more"] if len(names) > most + 1 else names)


def age(seconds: float) -> str:
    """`40s`, `5m`, `3h` or `12d`."""
    size, unit = next((step for step in ((86400, "d"), (3600, "h"), (60, "m")) if seconds >= step[0]), (1, "s"))
    return f"{max(int(seconds // size), 0)}{unit}"


def nearest(value: str, known: Iterable[str]) -> str | None:
    """The known word that `value` is most likely a slip for."""
    from rapidfuzz import fuzz, process
    from rapidfuzz.distance import DamerauLevenshtein

    def score(typed: str, word: str, **_: object) -> float:
        starts_alike = fuzz.ratio(typed, word[: len(typed)]) * 0.9 if len(typed) > 3 else 0
        return max(DamerauLevenshtein.normalized_similarity(typed, word) * 100, fuzz.ratio(typed, word), starts_alike)

    best = process.extractOne(value[:200], list(known), scorer=score, processor=str.lower, score_cutoff=NEAR_ENOUGH)
    return best[0] if best else None
