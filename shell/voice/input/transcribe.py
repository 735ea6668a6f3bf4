"""Speech to the words that tess acts on. Where Whisper or the parser is unsure, it listens again."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path, PurePath

import numpy as np

from ....models.speech import activity, audio
from ....models.speech.audio import Samples
from ....models.speech.recognizer import Recognizer, Speech
from ....models.speech.transcript import Transcript
from ....sessions.row import Row
from .confidence import Preview, Reading, weighed
from .utterance import Utterance

Wanted = Callable[[Transcript], bool]


class Transcriber:
    """The model starts loading at once."""

    def __init__(self) -> None:
        self._recognizer = Recognizer()

    def ready(self) -> None:
        self._recognizer.ready()

    def recording(self, file: Path, rows: Sequence[Row], preview: Preview | None) -> Utterance:
        samples = audio.read(file)
        return self.phrase(activity.frames(samples), self._detector.marks(samples), rows, preview)

    def phrase(
        self,
        frames: Sequence[Samples] | Samples,
        marks: Sequence[bool],
        rows: Sequence[Row],
        preview: Preview | None,
        wanted: Wanted = lambda first: True,
    ) -> Utterance:
        """`wanted` says, from the first listening, whether a second could still be of use."""
        texts = [f"{row.task} {PurePath(row.project).name} {row.agent}" for row in rows]
        speech = Speech(np.ravel(frames), marks, [row.name for row in rows], texts)
        first = Reading(self._recognizer.listen(speech), preview)
        if first.transcript == Transcript() or first.settled:
            return Utterance(first.text, woken=first.transcript.woken)
        if not wanted(first.transcript):
            return Utterance(first.text, doubtful=True, woken=first.transcript.woken)
        return weighed(first, Reading(self._recognizer.listen_again(speech), preview))

    def close(self) -> None:
        self._recognizer.close()

    @cached_property
    def _detector(self) -> activity.Detector:
        return activity.Detector()
