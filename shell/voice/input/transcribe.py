"""Speech to the words that tess acts on. Unless the first listening settles it, a second is weighed against it."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path, PurePath

import numpy as np

from ....intents.table.step import target
from ....models.speech import activity, audio
from ....models.speech.audio import Samples
from ....models.speech.recognizer import Recognizer, Speech
from ....models.speech.transcript import Transcript
from ....sessions.row import Row
from . import candidates, confidence, wake
from .candidates import Words
from .confidence import Read
from .reading import Preview, Reading
from .utterance import Utterance
from .wake import Call
from .writing import spelling
from .writing.repo_names import Repositories

Frames = Sequence[Samples] | Samples
Wanted = Callable[[bool], bool]
"""Whether a second listening could still be of use, given whether the phrase may start with the wake word."""


class Transcriber:
    """The model starts loading at once."""

    def __init__(self) -> None:
        self._recognizer, self._repositories = Recognizer(), Repositories()
        self.follows = self._recognizer.follows

    def ready(self) -> None:
        self._recognizer.ready()

    def recording(self, file: Path, rows: Sequence[Row], preview: Preview | None) -> Utterance:
        samples = audio.read(file)
        try:
            return self.phrase(activity.frames(samples), self._detector.marks(samples), rows, preview)
        finally:
            self.forget()

    def follow(self, frames: Frames, marks: Sequence[bool], rows: Sequence[Row]) -> bool:
        """Work on a phrase that is still going on. Returns whether it may start with the wake word."""
        return wake.opening(self._recognizer.listen(speech_among(rows, frames, marks), resume=True)).near

    def glance(self, frames: Frames, marks: Sequence[bool], rows: Sequence[Row], preview: Preview | None) -> Utterance:
        """One listening to a phrase whose last sound is still on its way. Doubtful, unless that settles it."""
        return _alone(self._recognizer.listen(speech_among(rows, frames, marks), resume=True), _reader(preview))

    def phrase(
        self,
        frames: Frames,
        marks: Sequence[bool],
        rows: Sequence[Row],
        preview: Preview | None,
        wanted: Wanted = lambda maybe_called: True,
        followed: bool = False,
    ) -> Utterance:
        speech, read = speech_among(rows, frames, marks), _reader(preview)
        first = self._recognizer.listen(speech, resume=followed)
        if not (first.text or self.follows):  # what Parakeet misses, Whisper's second opinion may hear
            first = self._recognizer.listen(speech, wider=True) if wanted(False) else first
            if not first.text:
                return Utterance()
        if not wanted(wake.opening(first).near):
            return _alone(first, None)
        heard = _alone(first, read)
        return self._weighed(self._twice(speech, first), read, rows) if heard.doubtful else heard

    def forget(self) -> None:
        self._recognizer.forget()

    def close(self) -> None:
        self._recognizer.close()

    def _twice(self, speech: Speech, first: Transcript) -> list[Transcript]:
        with ThreadPoolExecutor(1) as beside:
            whole = beside.submit(self._recognizer.listen, speech) if first.resumed else None
            second = self._recognizer.listen_again(speech)
        if not second.text and first.text and confidence.is_clear(first):
            second = self._recognizer.listen_again(speech, wider=True)
        return [whole.result() if whole else first, second]

    def _weighed(self, heard: Sequence[Transcript], read: Read, rows: Sequence[Row]) -> Utterance:
        if not all(each.text for each in heard) and not any(each.text and confidence.is_clear(each) for each in heard):
            return Utterance()
        call = wake.call([wake.opening(each) for each in heard])
        listenings = [wake.without(each, called=call is not Call.NONE) for each in heard]
        best = self._with_a_known_name(confidence.chosen(listenings, read), listenings, read, rows)
        mistakable = call is Call.UNSURE or (call is Call.NONE and any(wake.is_mistakable(each.text) for each in heard))
        doubtful = mistakable or not confidence.is_believed(best, listenings, read)
        return Utterance(self._respelt(read(best), read, rows), doubtful, call is not Call.NONE)

    def _with_a_known_name(self, best: Words, heard: Sequence[Transcript], read: Read, rows: Sequence[Row]) -> Words:
        """Of two ways to hear one message, the likelier is the one that holds a name from its repository."""
        alike = (each for each in (best, *map(candidates.words, heard)) if read(each).commands == read(best).commands)
        return next((each for each in alike if self._respelt(read(each), read, rows) != read(each).text), best)

    def _respelt(self, reading: Reading, read: Read, rows: Sequence[Row]) -> str:
        """With its tasks and messages in their repositories' spelling, unless the parser then reads it otherwise."""
        text = reading.text
        for step in reading.steps:
            row = next((row for row in rows if row.name == target(step)), None)
            if isinstance(said := step.slots.get("text"), str) and not (step.host or (row and row.host)):
                names = self._repositories.names(Path(row.dir if row else "").absolute())
                text = text.replace(said, spelling.respelt(said, names), 1)
        return text if read((candidates.Word(text, 1),)).commands == reading.commands else reading.text

    @cached_property
    def _detector(self) -> activity.Detector:
        return activity.Detector()


def _reader(preview: Preview | None) -> Read:
    reading = cache(lambda said: Reading(said, preview))
    return lambda words: reading(candidates.text(words))


def _alone(first: Transcript, read: Read | None) -> Utterance:
    """What one listening gives. It is doubtful if it needs a second opinion, or is not read."""
    opening = wake.opening(first)
    called = wake.call([opening]) is Call.SURE
    alone = wake.without(first, called=called)
    if read and alone.text and (called or not opening.near):
        best = read(candidates.words(alone))
        if confidence.needs_no_second(alone, best):
            return Utterance(best.text, woken=called)
    return Utterance(alone.text, doubtful=True, woken=called)


def speech_among(rows: Sequence[Row], frames: Frames, marks: Sequence[bool]) -> Speech:
    texts = [f"{row.task} {PurePath(row.project).name} {row.agent}" for row in rows]
    return Speech(np.ravel(frames), marks, [row.name for row in rows], texts)
