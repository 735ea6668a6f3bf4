"""The words round a message that only carry it."""

from collections.abc import Sequence

from ...base.words import words_of
from . import vocabulary

LONGEST_PHRASE = 4


def addresses(words: str) -> bool:
    """Whether they end with a verb such as "tell", after whose object a message may begin at once."""
    return _ends_with(words, "addressing")


def opens(words: str) -> bool:
    """Whether they only lead up to a message, as "and tell it to" does."""
    return not _left(words_of(words), "opening")


def closes(words: str) -> bool:
    """Whether they only follow a message, as "thanks" does."""
    return not _left(words_of(words), "closing")


def retracts(words: str) -> bool:
    """As in "to use npm, no wait, to", which the message takes the place of."""
    said = words_of(words)
    return any(
        _ends_with(" ".join(said[:at]), "retracting") and not _left(said[at:], "opening")
        for at in range(3, len(said) + 1)
    )


def breaks_off(message: str) -> bool:
    """Whether it ends by taking itself back: "rebase. No wait". One such word alone may be meant for the agent."""
    said = words_of(message[-80:])
    return any(_is(said[-size:], "retracting") for size in range(2, min(len(said), LONGEST_PHRASE) + 1))


def _ends_with(words: str, kind: str) -> bool:
    said = words_of(words[-80:])
    return any(_is(said[-size:], kind) for size in range(1, LONGEST_PHRASE + 1))


def _left(said: Sequence[str], kind: str) -> Sequence[str]:
    """What remains once the phrases of that kind are taken from the front."""
    while size := next((n for n in range(min(len(said), LONGEST_PHRASE), 0, -1) if _is(said[:n], kind)), 0):
        said = said[size:]
    return said


def _is(said: Sequence[str], kind: str) -> bool:
    return " ".join(said) in vocabulary.phrases("message", kind)
