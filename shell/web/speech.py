"""The page's whole use of the voice package: a recording to words, and a turn to a reply that can be heard."""

import os
import shutil
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...base import settings
from ...base.errors import TessError
from ...intents.plan.plan import Plan
from ...sessions.row import Row
from ..voice.output.narrator import Narrator
from ..voice.output.script import Passage

if TYPE_CHECKING:
    from ..voice.input.transcribe import Transcriber
    from ..voice.input.utterance import Utterance

SPEAK_SECONDS = 20


class Ears:
    """The recogniser is loaded when a device first holds its talk button."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._transcriber: Transcriber | None = None

    def open(self) -> "Transcriber":
        from ..voice.input.transcribe import Transcriber

        with self._lock:
            self._transcriber = self._transcriber or Transcriber()
            return self._transcriber

    def hear(self, wav: bytes, rows: Sequence[Row], preview: Callable[[str], Plan]) -> "Utterance":
        """It goes through a pipe, so that no sound is ever on a disk."""
        with self._lock:
            transcriber, (source, sink) = self.open(), os.pipe()
            threading.Thread(target=_pour, args=(wav, sink), daemon=True).start()
            try:
                heard = transcriber.recording(pipe := Path(f"/dev/fd/{source}"), rows, preview)
            except TessError as error:
                raise TessError(str(error).replace(str(pipe), "that")) from None
            finally:
                os.close(source)
        if not heard.text:
            raise TessError("nothing was heard; hold the button while you speak")
        return heard

    def close(self) -> None:
        if self._transcriber:
            self._transcriber.close()


def reply(narrator: Narrator, passage: Passage) -> str:
    """The browser speaks it, so "go on" takes up after its end."""
    narrator.heard(passage, len(passage.pieces))
    return "" if settings.get("VOICE").lower() == "off" else passage.text


def sound_of(sentence: str) -> bytes:
    """A WAV file, for a browser that has no voice of its own."""
    if not shutil.which("espeak-ng"):
        raise TessError("this browser has no voice of its own, and espeak-ng is not installed")
    command = ["espeak-ng", "-v", "en-us", "--stdin", "--stdout"]
    return subprocess.run(command, input=sentence.encode(), capture_output=True, timeout=SPEAK_SECONDS).stdout


def _pour(data: bytes, descriptor: int) -> None:
    with suppress(BrokenPipeError), open(descriptor, "wb") as pipe:
        pipe.write(data)
