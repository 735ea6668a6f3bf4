"""Reads a recogniser's output: what in it was said, and whether it can be believed."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from ...base.text import printable
from ...base.words import split_runs
from .decoder import Decoding

MAX_LETTERS_PER_SECOND = 32  # quick speech has about 18
ECHO_WORDS = 9
ECHO_CONFIDENCE = 0.7
_TAGS = r"\[[^\]]*\]?|\([^)]*\)?|\*[^*]*\*|[♪♫]+|>>"
# What Whisper learned to write under the silence at the end of a video.
_PHANTOMS = {"you", "thank you", "thank you very much", "thanks for watching", "thank you for watching", "bye"}


@dataclass(frozen=True)
class Transcript:
    text: str = ""
    """Without sound tags or repeats."""
    chances: tuple[float, ...] = ()
    """Of each word, as spaces part them."""
    faulty: bool = False
    """Whisper went in circles, or copied its prompt."""
    share: float = 1
    """Its probability beside the others."""
    others: tuple["Transcript", ...] = ()
    resumed: bool = False

    @property
    def confidence(self) -> float:
        return geometric_mean(self.chances)


def geometric_mean(chances: Sequence[float]) -> float:
    return math.exp(sum(math.log(max(chance, 1e-9)) for chance in chances) / max(len(chances), 1))


def read(decoding: Decoding, prompt: str, voiced_seconds: float) -> Transcript:
    every = [decoding, *decoding.others]
    first, *others = (_read(one._replace(probabilities=_shared(one, every)), prompt, voiced_seconds) for one in every)
    return replace(first, others=tuple(filter(_has_words, others)), resumed=decoding.resumed) if first.text else first


def joined(parts: Sequence[Transcript]) -> Transcript:
    """The pieces of one long recording."""
    parts = list(filter(_has_words, parts))
    if len(parts) == 1:
        return parts[0]
    chances = tuple(chance for part in parts for chance in part.chances)
    return Transcript(" ".join(part.text for part in parts), chances, any(part.faulty for part in parts))


def _has_words(transcript: Transcript) -> bool:
    return bool(transcript.text)


def _shared(decoding: Decoding, every: Sequence[Decoding]) -> tuple[float, ...]:
    """Once Parakeet has begun a word it is sure of the rest, so what counts most is how many of its texts have it."""
    if len(every) == 1:
        return decoding.probabilities
    texts = [(_spellings(one.text, decoding.text), one.share) for one in every]
    return tuple(
        sum(share for words, share in texts if words.issuperset(split_runs(word))) * (1 + chance) / 2
        for word, chance in zip(decoding.text.split(), decoding.probabilities, strict=True)
    )


def _spellings(text: str, like: str) -> set[str]:
    """Its words, also as the other text joins or parts them: `Dockerfile` bears out `Docker file`."""
    words = split_runs(text)
    parted = (word for pair in pairwise(split_runs(like)) if "".join(pair) in words for word in pair)
    return {*words, *filter(str.isalpha, (*map("".join, pairwise(words)), *parted))}  # 2.5 does not bear out 25


def _read(decoding: Decoding, prompt: str, voiced_seconds: float) -> Transcript:
    written = re.sub(r"^[-.,?! ]+|(?<=[?!])\.", "", " ".join(re.sub(_TAGS, " ", printable(decoding.text)).split()))
    text = _once(written)
    said, repeated = split_runs(text), text != written
    if not said or " ".join(said) in _PHANTOMS:
        return Transcript()
    rest = zip(decoding.text.split(), decoding.probabilities, strict=True)
    chances = tuple(next((chance for whole, chance in rest if word in whole), 0) for word in text.split())
    looped = decoding.cut_off or repeated or bool(re.search(r"( \w+(?: \w+){0,3})\1{2,} ", _spaced(said)))
    too_much = len("".join(said)) > MAX_LETTERS_PER_SECOND * voiced_seconds
    return Transcript(
        text, chances, looped or too_much or _echoes(said, prompt, geometric_mean(chances)), decoding.share
    )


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
