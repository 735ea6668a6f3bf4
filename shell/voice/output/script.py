"""All that tess has to say about one reply or one piece of news, and how much of that the user has heard."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ....base.words import split_runs
from ....intents.language.aloud import gist
from ....sessions.row import Row
from . import speakable

BREATH_WORDS = 70  # said before tess waits to be told to go on
MORE = "Say go on for more."
END = "That is all."


class Passage(NamedTuple):
    """What is said in one go: some lines of a script, and the words that close them."""

    start: int
    lines: tuple[str, ...]
    closing: tuple[str, ...] = ()
    asks: bool = False

    @property
    def pieces(self) -> tuple[str, ...]:
        return (*self.lines, *self.closing)

    @property
    def text(self) -> str:
        return " ".join(self.pieces)


@dataclass
class Script:
    brief: list[str]
    """What is said unasked, as `speakable.pieces`."""
    full: list[str] = field(default_factory=list)
    """What "read all of it" reads. "Go on" reads those of its pieces that the brief lacks."""
    question: str = ""
    hints: bool = False
    """The user is told that there is more than the brief."""
    dialogs: Sequence[Row] = ()
    """Those that it may read out."""
    asker: Row | None = None
    """The session that a bare reply answers, once the brief has been heard."""

    def __post_init__(self) -> None:
        said = set(self.brief)
        self._lines = [*self.brief, *(piece for piece in self.full if piece not in said)]
        self._needed = len(self.brief) if self.asker else 0
        self._announced = len(self._lines) if self.hints else len(self.brief)
        self._at = 0
        self._steered = False
        self.last = Passage(0, ())

    @property
    def has_more(self) -> bool:
        return self._at < len(self._lines)

    @property
    def goes_on(self) -> bool:
        """Whether "go on" means reading on. Once it has meant that, it is never a yes."""
        asks = bool(self.question or self.asker)
        return self._steered or (self._at < self._announced if asks else self.has_more)

    def opening(self) -> Passage:
        return self._passage(0, _breath(self.brief))

    def onward(self) -> Passage:
        self._steered = True
        rest = self.brief[self._at :] if self._at < self._needed else self._lines[self._at :]
        self._announced = len(self._lines) if self._at >= self._needed else self._announced
        passage = self._passage(self._at, self._at + _breath(rest))
        self.last = passage if rest else passage._replace(closing=(END, *passage.closing))
        return self.last

    def everything(self) -> Passage:
        self._steered, self._at = True, 0
        self._lines = self.full or self.brief
        self._needed = self._announced = len(self._lines)
        self.brief = self._lines
        return self._passage(0, len(self._lines))

    def note(self, passage: Passage, heard: int) -> None:
        """So many of its pieces were said to their end."""
        self._at = max(self._at, passage.start + min(heard, len(passage.lines)))

    def has_said(self, spoken: str) -> bool:
        return says(self._lines[: self._at], spoken)

    def _passage(self, start: int, end: int) -> Passage:
        asks = end >= self._needed and bool(self.question or self.asker)
        closing = [*[MORE] * (end < self._announced), *speakable.pieces(speakable.whole(self.question)) * asks]
        self._steered = self._steered or end < self._announced
        self.last = Passage(start, tuple(self._lines[start:end]), tuple(closing), asks)
        return self.last


def prose(text: str) -> list[str]:
    """A message or a screen, as pieces."""
    return [piece for sentence in gist.sentences(text) for piece in speakable.pieces(speakable.plain(sentence))]


def says(pieces: Sequence[str], spoken: str) -> bool:
    """Whether they hold those very words."""
    said, wanted = (" ".join(["", *split_runs(text), ""]) for text in (" ".join(pieces), spoken))
    return wanted in said


def _breath(lines: Sequence[str]) -> int:
    """How many to say in one go. It stops only after a sentence, if it can, and leaves no scrap over."""
    words = [len(line.split()) for line in lines]
    if sum(words) <= BREATH_WORDS + speakable.MAX_WORDS:
        return len(lines)
    total, fitting = 0, []
    for at, size in enumerate(words, 1):
        if (total := total + size) > BREATH_WORDS:
            break
        fitting.append(at)
    return next((at for at in reversed(fitting[len(fitting) // 2 :]) if lines[at - 1][-1] in ".?!"), fitting[-1])
