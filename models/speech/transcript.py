"""Reads Whisper's output: what in it was said, and whether it can be believed."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...base.text import printable
from ...base.words import split_runs
from .decoder import Decoding

MAX_LETTERS_PER_SECOND = 32  # quick speech has about 18
ECHO_WORDS = 9
ECHO_CONFIDENCE = 0.7
WAKE_LIKELY, WAKE_CERTAIN = 0.4, 0.82  # the prompt makes Whisper write "Tess" for "Jess" too, with less confidence
_TAGS = r"\[[^\]]*\]?|\([^)]*\)?|\*[^*]*\*|[♪♫]+|>>"
_GREETING = r"\W*(?:(?:hey|hi|ok|okay|so|and|um|uh)\W+)?"
_WAKE = rf"{_GREETING}(?:t[ea]ss?e?|tests?(?=,))\b(?!['’-])\W*"
_NEARLY_WAKE = rf"{_GREETING}(?:tests?|tess\w+|text|[djpcb]h?ess|task)\b"
# What Whisper learned to write under the silence at the end of a video.
_PHANTOMS = {"you", "thank you", "thank you very much", "thanks for watching", "thank you for watching", "bye"}


@dataclass(frozen=True)
class Transcript:
    text: str = ""
    """Without sound tags, repeats or the wake word."""
    woken: bool = False
    nearly_woken: bool = False
    """It starts with a word that "tess" is often taken for, or with a "tess" that Whisper was not certain of."""
    confidence: float = 1
    faulty: bool = False
    """Whisper went in circles, or copied its prompt."""


def read(decoding: Decoding, prompt: str, voiced_seconds: float) -> Transcript:
    written = " ".join(re.sub(_TAGS, " ", printable(decoding.text)).split())
    text = _once(written)
    said, repeated = split_runs(text), text != written
    if not said or " ".join(said) in _PHANTOMS:
        return Transcript()
    text = "No." if said == ["know"] else text
    confidence = math.exp(sum(math.log(max(p, 1e-9)) for p in decoding.probabilities) / len(decoding.probabilities))
    looped = decoding.cut_off or repeated or bool(re.search(r"( \w+(?: \w+){0,3})\1{2,} ", _spaced(said)))
    too_much = len("".join(said)) > MAX_LETTERS_PER_SECOND * voiced_seconds
    faulty = looped or too_much or _echoes(said, prompt, confidence)
    if wake := re.match(_WAKE, text, re.IGNORECASE):
        chance = min(decoding.probabilities[:2])
        return Transcript(text[wake.end() :], chance >= WAKE_LIKELY, chance < WAKE_CERTAIN, confidence, faulty)
    return Transcript(text.lstrip("- "), False, bool(re.match(_NEARLY_WAKE, text, re.IGNORECASE)), confidence, faulty)


def joined(parts: Sequence[Transcript]) -> Transcript:
    """The pieces of one long recording."""
    first, *others = [part for part in parts if part != Transcript()] or [Transcript()]
    text = " ".join([first.text, *(f"Tess, {part.text}" if part.woken else part.text for part in others)]).strip()
    confidence = min(part.confidence for part in (first, *others))
    return Transcript(text, first.woken, first.nearly_woken, confidence, any(part.faulty for part in parts))


def _once(text: str) -> str:
    """Without the sentences that only repeat an earlier one, or the start of one."""
    kept: list[str] = []
    for sentence in re.split(r"(?<=[.?!]) ", text):
        said = _spaced(split_runs(sentence))
        repeats = (_spaced(split_runs(earlier)) for earlier in kept)
        if not any(old == said or (sentence[-1] not in ".?!" and old.startswith(said.rstrip())) for old in repeats):
            kept.append(sentence)
    return " ".join(kept)


def _echoes(said: list[str], prompt: str, confidence: float) -> bool:
    """The user may well say a few words that the prompt has too, but then Whisper is sure of them."""
    given = _spaced(split_runs(prompt))
    long_run = any(_spaced(said[at : at + ECHO_WORDS]) in given for at in range(len(said) - ECHO_WORDS + 1))
    return long_run or (confidence < ECHO_CONFIDENCE and _spaced(said) in given)


def _spaced(said: Sequence[str]) -> str:
    return f" {' '.join(said)} "
