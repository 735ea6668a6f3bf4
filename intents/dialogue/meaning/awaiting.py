"""The phrase "let me know when it's finished": whom it waits for, and for what."""

from typing import NamedTuple

from ....base.words import words_of
from ...language import replies

EVENTS = ("blocked", "finishes", "merged")  # each has its words in replies.toml
IT, THEY = "it", "they"


class Awaited(NamedTuple):
    whom: str
    """IT, THEY, or the user's words."""
    event: str
    alone: bool
    """Nothing but politeness comes before the phrase."""


def read(text: str) -> Awaited | None:
    """None unless the words end with such a phrase."""
    said = replies.after(words_of(text), "openers")
    for start in range(len(said)):
        asking = replies.leading(said[start : start + replies.LONGEST_FORM], "alerting")
        if asking and (joint := replies.leading(said[start + asking :], "awaiting")):
            return _awaited(said[start + asking + joint :], alone=not start)
    return None


def _awaited(said: replies.Words, alone: bool) -> Awaited | None:
    for at in range(min(len(said), replies.LONGEST_REPLY)):
        for event in EVENTS:
            length = replies.leading(said[at:], f"event_{event}")
            if length and not replies.after(said[at + length :], "closers"):
                return Awaited(_whom(said[:at]), event, alone)
    return None


def _whom(said: replies.Words) -> str:
    whom = tuple(word for word in said if (word,) not in replies.forms("before_an_event"))
    if whom in replies.forms("they_are"):
        return THEY
    return IT if not whom or whom in replies.forms("pronouns") else " ".join(whom)
