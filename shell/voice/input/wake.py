"""Whether a phrase starts with "tess", or only with a word that sounds like it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from ....models.speech.transcript import Transcript

CERTAIN, LIKELY, POSSIBLE = 0.85, 0.5, 0.02
SHARE_OF_DOUBT = 0.1
_GREETING = r"(?i)\W*(?:(?:hey|hi|ok|okay|so|and|um|uh)\W+)?"
_END = r"(?![\w'’-])[^\w\s]*"
_TESS = rf"{_GREETING}t[ea]ss?e?{_END}"
_NEARLY = rf"{_GREETING}(?:tests?|tess\w+|text|[djpcb]h?ess|task){_END}"
_SOMEBODY = rf"{_GREETING}(?:jess\w*|jes|tessa|tessie|bess){_END}"
_MISTAKABLE = rf"{_GREETING}tests?{_END}"
_RUN_TOGETHER = rf"{_GREETING}test (?:t[^h]|d)"  # without a pause, "Tess tell" sounds the same as "test tell"


class Call(Enum):
    NONE = 0
    UNSURE = 1  # enough to answer, and not to change anything unasked
    SURE = 2


class Opening(NamedTuple):
    """How one listening heard the start of a phrase."""

    written: bool
    """Its likeliest text starts with "tess"."""
    near: bool
    """That starts with "tess", or with something that "tess" is often taken for."""
    chance: float
    somebody: bool
    """It is certain of another name."""
    mistaken: bool
    """It more likely than not starts with "Jess" or "test"."""
    run_together: bool
    """It starts with a "test" whose last sound may belong to the next word."""


def opening(heard: Transcript) -> Opening:
    ours = [chance for one in (heard, *heard.others) for chance in _chance(one, _TESS)]
    rival = _chance(heard, _NEARLY)
    # Whisper gives one text only, so what it doubts of a rival is all that it says for "tess".
    chance = 0 if heard.faulty else max([*ours, *((1 - each) * SHARE_OF_DOUBT for each in rival)], default=0)
    somebody = any(each >= CERTAIN for each in _chance(heard, _SOMEBODY))
    mistaken = any(each >= LIKELY for name in (_SOMEBODY, _MISTAKABLE) for each in _chance(heard, name))
    run_together = bool(re.match(_RUN_TOGETHER, heard.text))
    return Opening(bool(_name(heard, _TESS)), bool(ours or rival), chance, somebody, mistaken, run_together)


def call(openings: Sequence[Opening]) -> Call:
    """Two listenings must bear each other out. One alone has to be certain."""
    low, high = min(each.chance for each in openings), max(each.chance for each in openings)
    if any(each.somebody for each in openings):
        return Call.NONE
    borne_out = Call.UNSURE if any(each.mistaken for each in openings) else Call.SURE
    if high >= CERTAIN:
        return borne_out if low >= POSSIBLE else Call.UNSURE if all(each.near for each in openings) else Call.NONE
    if len(openings) > 1 and all(each.written or each.run_together for each in openings) and high >= LIKELY:
        return borne_out if low >= LIKELY else Call.UNSURE
    return Call.NONE


def is_for_another(text: str) -> bool:
    return bool(re.match(_SOMEBODY, text))


def is_mistakable(text: str) -> bool:
    """It starts with "Jess" or "test", and so changes nothing unasked, even where no wake word is needed."""
    return is_for_another(text) or bool(re.match(_MISTAKABLE, text))


def without(heard: Transcript, *, called: bool) -> Transcript:
    """Without the wake word, and once tess is known to be called, without what that was taken for."""
    name = _name(heard, _TESS) or (called and _name(heard, _NEARLY))
    count = len(name[0].split()) if name else 0
    others = tuple(without(other, called=called) for other in heard.others)
    return replace(heard, text=" ".join(heard.text.split()[count:]), chances=heard.chances[count:], others=others)


def _chance(heard: Transcript, pattern: str) -> list[float]:
    """Of the name that it starts with, if it does."""
    return [heard.chances[len(name[0].split()) - 1]] if (name := _name(heard, pattern)) else []


def _name(heard: Transcript, pattern: str) -> re.Match[str] | None:
    return re.match(rf"{pattern}(?!\S)", heard.text)
