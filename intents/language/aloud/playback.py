"""Replies that steer what tess reads out, and do nothing else. Their forms are in `playback.toml`."""

import tomllib
from enum import Enum
from functools import cache
from itertools import product
from pathlib import Path

from ....base.words import words_of
from .. import replies

LONGEST = 200  # characters
ALIKE = 0.55  # for a word to be taken as a form's own, misheard


class Wish(Enum):
    MORE = "more"
    GO_ON = "go_on"
    EVERYTHING = "everything"
    AGAIN = "again"
    OPTIONS = "options"
    QUIET = "quiet"
    STOP = "stop"
    MUTE = "mute"


@cache
def _forms() -> dict[replies.Words, Wish]:
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {
        heard: wish
        for wish in Wish
        for form in lists[wish.value]
        for heard in product(*([word, *lists["sounds_like"].get(word, ())] for word in words_of(form)))
    }


def read(text: str) -> Wish | None:
    """None unless that is all that the words ask for: "okay, could you say that again please"."""
    said = words_of(text) if len(text) <= LONGEST else ()
    while said and said not in _forms():
        if length := max(replies.leading(said, name) for name in ("openers", "filler", "around_playback")):
            said = said[length:]
        elif length := next((n for n in (2, 1) if said[-n:] in replies.forms("closers")), 0):
            said = said[:-length]
        else:
            return None
    return _forms().get(said)


def misheard(text: str) -> Wish | None:
    """The wish to hear something that the words would be, but for one that sounds alike: "save that again"."""
    from ..phonetics import likeness

    said = words_of(text) if len(text) <= LONGEST and not replies.is_question(text) else ()
    for form, wish in _forms().items():
        if len(form) == len(said) > 2 and wish in (Wish.MORE, Wish.EVERYTHING, Wish.AGAIN, Wish.OPTIONS):
            differing = [pair for pair in zip(said, form, strict=True) if pair[0] != pair[1]]
            if len(differing) == 1 and likeness(*differing[0]) >= ALIKE:
                return wish
    return None
