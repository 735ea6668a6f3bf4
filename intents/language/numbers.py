"""Numbers as people say them."""

import re
from collections.abc import Sequence

SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
VALUES = {word: at for at, word in enumerate(SMALL)} | {word: 20 + 10 * at for at, word in enumerate(TENS)}
SCALES = {"hundred": 100, "thousand": 1000}
HEARD_NUMBERS = {"won": "1", "to": "2", "too": "2", "tree": "3", "free": "3", "for": "4", "fore": "4", "ate": "8"}
SLANG = {"couple": "2", "fiver": "5", "tenner": "10", "dozen": "12"}
PLACES = {word: str(at) for at, word in enumerate(("first", "second", "third", "fourth", "fifth", "sixth"), 1)}


def with_digits(words: Sequence[str]) -> list[str]:
    """`pr two hundred and forty one` gives `pr 241`, and `four oh four` gives `4 0 4`."""
    result: list[str] = []
    room = 0  # a number below this still belongs to the one before
    for at, word in enumerate(words):
        more = at + 1 < len(words) and words[at + 1] in VALUES
        if word in SCALES:
            before = int(result.pop()) if result and result[-1].isdecimal() and len(result[-1]) < 9 else 1
            result.append(str(before - before % 1000 + (before % 1000) * SCALES[word]))
            room = SCALES[word]
        elif word in VALUES:
            value = VALUES[word]
            result.append(str(int(result.pop()) + value if 0 < value < room else value))
            room = 10 if word in TENS else 0
        elif not (word == "and" and room >= 100 and more):
            result.append("0" if word in ("oh", "o") and more and result and result[-1].isdecimal() else word)
            room = 0
    return result


def spoken(number: int) -> str:
    """In words below 100, and digit by digit from there."""
    if number < 20:
        return SMALL[number]
    if number < 100:
        return TENS[number // 10 - 2] + (f" {SMALL[number % 10]}" if number % 10 else "")
    return " ".join(SMALL[int(digit)] for digit in str(number))


def dollars(text: str) -> float | None:
    """`$2.50`, `two fifty`, `five bucks`, `a dollar and a half`, `50 cents`."""
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", text.lower())
    plain = re.sub(r"(\d*\.?\d+) ?(?:k|grand)\b", lambda found: f"{float(found[1]) * 1000:.0f}", plain[:200])
    words = with_digits([SLANG.get(word, word) for word in re.findall(r"\d*[.,]?\d+|[a-z]+", plain)])
    if words[:2] in (["a", "dollar"], ["a", "buck"]) or words[:1] in (["dollar"], ["buck"]):
        words.insert(0, "1")
    amounts = [float(word.replace(",", ".")) for word in words if word[-1].isdecimal()]
    half = 0.5 if "half" in words else 0
    if len(amounts) == 2:
        return amounts[0] + amounts[1] / (10 if "point" in words and amounts[1] < 10 else 100)
    if len(amounts) == 1:
        return amounts[0] / 100 if {"cent", "cents"} & set(words) else amounts[0] + half
    return None if amounts else half or None


def whole(text: str) -> int | None:
    """`#42`, `forty two`, `three eighteen`, `a couple of`, `the 2nd`."""
    if re.search(r"\d[.,]\d|\bhalf\b", text):
        return None
    said = [PLACES.get(word) or SLANG.get(word, word) for word in re.findall(r"\d+|[a-z]+", text.lower())]
    digits = "".join(word for word in with_digits(said) if word.isdecimal())
    return int(digits) if 0 < len(digits) < 10 else None
