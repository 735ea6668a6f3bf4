"""Speech to the words that tess acts on. Where Whisper or the parser is unsure, it listens again."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path, PurePath

import numpy as np

from ...intents.plan import Plan
from ...models.speech import activity, audio
from ...models.speech.audio import Samples
from ...models.speech.recognizer import Recognizer, Speech
from ...models.speech.transcript import Transcript, words
from ...sessions.session import Row
from .heard import Heard

CONFIDENT = 0.6
CONFIDENT_TWICE = 0.35  # when both listenings agree

Preview = Callable[[str], Plan]
Wanted = Callable[[Transcript], bool]


class Hearing:
    """The model starts loading at once."""

    def __init__(self) -> None:
        self._recognizer = Recognizer()

    def ready(self) -> None:
        self._recognizer.ready()

    def recording(self, file: Path, rows: Sequence[Row], preview: Preview | None) -> Heard:
        samples = audio.read(file)
        return self.phrase(activity.frames(samples), self._detector.marks(samples), rows, preview)

    def phrase(
        self,
        frames: Sequence[Samples] | Samples,
        marks: Sequence[bool],
        rows: Sequence[Row],
        preview: Preview | None,
        wanted: Wanted = lambda first: True,
    ) -> Heard:
        """`wanted` says, from the first listening, whether a second could still be of use."""
        texts = [f"{row.task} {PurePath(row.project).name} {row.agent}" for row in rows]
        speech = Speech(np.ravel(frames), marks, [row.name for row in rows], texts)
        plan = cache(preview) if preview else None
        first = self._recognizer.listen(speech)
        if first == Transcript() or (_clear(first) and not first.nearly_woken and _understood(first, plan)):
            return Heard(first.text, woken=first.woken)
        if not wanted(first):
            return Heard(first.text, doubtful=True, woken=first.woken)
        return _weighed(first, self._recognizer.listen_again(speech), plan)

    def close(self) -> None:
        self._recognizer.close()

    @cached_property
    def _detector(self) -> activity.Detector:
        return activity.Detector()


def _clear(heard: Transcript) -> bool:
    return not heard.faulty and heard.confidence >= CONFIDENT


def _understood(heard: Transcript, plan: Preview | None) -> bool:
    return not (plan and heard.text) or plan(heard.text).sure


def _commands(heard: Transcript, plan: Preview | None) -> list[tuple[str, object]]:
    steps = plan(heard.text).steps if plan and heard.text else ()
    return [(step.verb, step.slots.get("session")) for step in steps]


def _weighed(first: Transcript, second: Transcript, plan: Preview | None) -> Heard:
    """The better of two listenings, which is doubtful unless the other bears it out."""
    if second == Transcript() and not _clear(first):
        return Heard()

    def merit(heard: Transcript) -> tuple[object, ...]:
        command = bool(_commands(heard, plan))
        return bool(heard.text), command and _understood(heard, plan), command, not heard.faulty, heard.confidence

    best, other = sorted((first, second), key=merit, reverse=True)
    agreed = words(best.text) == words(other.text) or _commands(best, plan) == _commands(other, plan) != []
    borne_out = agreed and best.confidence >= CONFIDENT_TWICE and not (first.faulty and second.faulty)
    woken = any(one.woken and (two.woken or two.nearly_woken) for one, two in ((first, second), (second, first)))
    return Heard(best.text, not borne_out, woken or (first.woken and _clear(first)))
