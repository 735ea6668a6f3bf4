"""Short replies: yes, no, never mind, and a choice among options. Their forms are in `replies.toml`."""

import re
import tomllib
from collections.abc import Sequence
from enum import Enum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...base.words import split_words, words_of

LONGEST_FORM = 5  # words
LONGEST_REPLY = 24
LONGEST_ASIDE = 8
NEAR = 0.75
OKAY = "Okay."
SMALL_TALK = ("leaving", "pausing", "thanking", "greeting")  # of several, the earliest is answered

Words = tuple[str, ...]


class Kind(Enum):
    """When a reply holds several, the earliest here counts: "yeah, no" is a no."""

    NEVER_MIND = "never_mind"
    NO = "no"
    REPAIR = "repair"
    YES = "yes"
    FILLER = "filler"


class Reply(NamedTuple):
    kind: Kind | None
    """What the text starts with."""
    rest: str


@cache
def _lists() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def forms(name: str) -> frozenset[Words]:
    return frozenset(map(words_of, _lists()[name]))


def leading(said: Sequence[str], name: str) -> int:
    """How many of the first words are one form of the named list."""
    return next((n for n in range(min(len(said), LONGEST_FORM), 0, -1) if tuple(said[:n]) in forms(name)), 0)


def after(said: Words, *names: str) -> Words:
    """Without the forms of the named lists that it starts with."""
    while length := max(leading(said, name) for name in names):
        said = said[length:]
    return said


def holds(said: Sequence[str], name: str) -> bool:
    """Whether a form of the named list is anywhere in the words."""
    return any(leading(said[at : at + LONGEST_FORM], name) for at in range(len(said)))


def to_small_talk(text: str, *, loosely: bool = False) -> str:
    """The reply to thanks, a greeting or a goodbye. Unless `loosely`, a word that is left over may be a request."""
    from .numbers import VALUES

    said, kinds = words_of(text), []
    if len(said) > LONGEST_REPLY:
        return ""
    while said:
        length, kind = max((leading(said, kind), kind) for kind in SMALL_TALK)
        known = length or said[:1] in forms("around_small_talk") or said[0] in VALUES or said[0].isdecimal()
        if not (known or loosely):
            return ""
        kinds += [kind] if length else []
        said = said[length or 1 :]
    return next((_lists()[f"to_{kind}"][0] for kind in SMALL_TALK if kind in kinds), "")


def is_nod(text: str) -> bool:
    """Whether it only acknowledges, as "ok cool" and "got it, thanks" do. A bare "ok" may be a yes."""
    said, pleased = words_of(text[:200]), False
    while length := max(leading(said, name) for name in ("pleased", "thanking", "nodding", "filler")):
        pleased = pleased or length in (leading(said, "pleased"), leading(said, "thanking"))
        said = said[length:]
    return pleased and not said


def read(text: str) -> Reply:
    found = split_words(text)
    said, at, kinds = [word.text for word in found[: LONGEST_REPLY + LONGEST_FORM]], 0, set()
    while at < LONGEST_REPLY:
        length, kind = max(((leading(said[at:], kind.value), kind) for kind in Kind), key=lambda pair: pair[0])
        if not length:
            break
        at += length
        kinds.add(kind)
    return Reply(next((kind for kind in Kind if kind in kinds), None), text[found[at].start :] if found[at:] else "")


def is_yes(text: str) -> bool:
    """A yes and nothing else: not "yes, but first…", and not "ok?"."""
    whole = words_of(text)[-1:] not in forms("unfinished") | forms("hesitating")
    return read(text) == (Kind.YES, "") and whole and is_plainly_marked(text)


def is_plainly_marked(text: str) -> bool:
    """It has no mark that may change its meaning, such as a question mark or an emoji, and does not trail off."""
    trails_off = "".join(text.split()).rstrip("\"”'’").endswith(("..", *",;:–—-"))
    return not trails_off and not re.search(r"[^\w\s.,!;:'’\"“”–—-]", text)


def is_aside(text: str) -> bool:
    """Whether it stalls, or is said past whoever asked: "one sec", "no idea", "no, not you", "ok bye"."""
    said, rest = words_of(text[:200]), read(text).rest
    if said in forms("unsure") or words_of(rest[:200]) in forms("unsure") or is_nod(text) or to_small_talk(rest):
        return True
    return len(said) <= LONGEST_ASIDE and holds(said, "aside")


def wavers(text: str) -> bool:
    """Whether a no is put as a question, or ends in a yes: "no, go ahead"."""
    said = words_of(text[:200])
    agrees = any(said[at:] in forms("go_ahead") for at in range(1, len(said))) and not holds(said, "ruling_out")
    return "?" in text or agrees


def has_proviso(text: str) -> bool:
    """Whether it holds a condition, as "only if the tests pass" does."""
    return holds(words_of(text), "provisos")


def after_yes(text: str) -> str:
    """`but don't merge` of "ok, yes but don't merge", as it was written. Nothing unless it starts with a yes."""
    found = split_words(text)
    said, at, yes = [word.text for word in found[:LONGEST_REPLY]], 0, False
    while length := leading(said[at:], "yes") or (0 if yes else leading(said[at:], "filler")):
        at, yes = at + length, yes or bool(leading(said[at:], "yes"))
    return text[found[at].start :] if yes and found[at:] else ""


def after_no(text: str) -> str:
    """`use pnpm instead` of "no, use pnpm instead", as it was written."""
    found = re.fullmatch(r"(?s)([^,.;:!]*)[,.;:!]+\s*(.*)", text.strip())
    return found[2] if found and read(found[1]) == (Kind.NO, "") else ""


def declines(text: str) -> bool:
    """Whether it begins by turning something down. "Wait" and "hold on" only put it off."""
    return read(" ".join(_after_pauses(words_of(text[:200])))).kind in (Kind.NO, Kind.NEVER_MIND)


def _after_pauses(said: Words) -> Words:
    length = leading(said, "filler") or leading(said, "putting_off")
    return _after_pauses(said[length:]) if length else said


def after_declining(text: str) -> str:
    """`stop billing` of "no wait, stop billing" and of "no stop billing", as it was written."""
    rest, declined = text.strip(), False
    while (found := re.fullmatch(r"(?s)(.*?)(?:[,.;:!]+| [-–—]+)\s+(.*)", rest)) and not (said := read(found[1])).rest:
        rest, declined = found[2], declined or said.kind in (Kind.NO, Kind.NEVER_MIND)
    first, _, more = rest.partition(" ")
    return more if words_of(first) in forms("bare_no") else rest if declined else ""


def is_question(text: str) -> bool:
    said = words_of(text[:200])
    said = _after_pauses(said)
    request = leading(said, "requesting")  # "can you order a pizza?" is none, and "can you explain it?" is
    said = said[request:]
    return ("?" in text and not request) or bool(leading(said, "question_words") or leading(said, "asking"))


def corrects(text: str) -> bool:
    """Whether it starts as a correction does: "no, …", "I meant …", "not auth, …"."""
    kind, rest = read(text)
    return bool(rest) and (kind in (Kind.NO, Kind.REPAIR, Kind.NEVER_MIND) or "not" in words_of(rest))


def content(text: str) -> list[str]:
    """The words that say which one is meant: `api` of "the API one"."""
    from .phonetics import plain_words

    return [word for word in plain_words(text) if (word,) not in forms("around_a_name")]


def ordinal(text: str, count: int) -> int | None:
    """The index meant by "2", "number two", "the second one" or "the last"."""
    from .numbers import VALUES

    said = words_of(text)
    left = [word for word in said if (word,) not in forms("around_a_name")]
    if not left and said in (("one",), ("number", "one"), ("option", "one")):
        left = ["one"]
    if len(left) != 1 or holds(said, "aside"):  # "one second"
        return None
    places = VALUES | {word: at for at, word in enumerate(_lists()["ordinals"], 1)}
    places |= dict.fromkeys(_lists()["first"], 1) | dict.fromkeys(_lists()["last"], count)
    digits = re.fullmatch(r"([0-9]{1,4})(?:st|nd|rd|th)?", left[0])
    place = int(digits[1]) if digits else places.get(left[0], 0)
    return place - 1 if 0 < place <= count else None


def chosen(text: str, options: Sequence[str]) -> int | None:
    """The option meant by its own words or its place; None unless just one fits."""
    from .phonetics import likeness, parts, stem

    if same := [at for at, option in enumerate(options) if words_of(option) == words_of(text) != ()]:
        return same[0] if len(same) == 1 else None
    kind, rest = read(text)
    if kind in (Kind.NO, Kind.NEVER_MIND) and not text[: len(text) - len(rest)].rstrip().endswith((",", "meant")):
        return None
    if (place := ordinal(rest, len(options))) is not None:
        return place
    said = parts(" ".join(content(rest[:200])))
    for near in (1, NEAR):
        fitting = [
            at
            for at, option in enumerate(options)
            if all(any(stem(w) == stem(part) or likeness(w, part) >= near for part in parts(option)) for w in said)
        ]
        if said and fitting:
            return fitting[0] if len(fitting) == 1 else None
    return None
