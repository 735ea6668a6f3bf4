"""A sentence that tess plays by itself, and does not leave to the synthesizer, so that the echo canceller knows it."""

import select
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...base.errors import TessError
from . import RATE, audio, synthesis
from .echo import Echo
from .microphone import OPEN_SECONDS, card_command

RENDER_SECONDS = 60
AUDIBLE = 0.003


class Clip:
    """Used as a `synthesis.Utterance` is."""

    def __init__(self, commands: synthesis.Pipeline, echo: Echo) -> None:
        self.over = self.failed = False
        self._echo, self._stopped = echo, threading.Event()
        self._folder = tempfile.TemporaryDirectory(prefix="tess-reply-")  # `say` cannot write to a pipe
        self._file = Path(self._folder.name, "reply.wav")
        self._processes = [_start(synthesis.to_file(commands, self._file))]
        self._thread: threading.Thread | None = None

    def say(self, sentence: str) -> None:
        self._processes.append(_start(card_command("play", str(RATE))))
        self._thread = threading.Thread(target=self._run, args=(sentence,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        for process in self._processes:
            process.kill()
        if self._thread:
            self._thread.join()
        for process in self._processes:
            with suppress(OSError), process:  # closes its pipes, and waits
                pass
        self._folder.cleanup()

    def _run(self, sentence: str) -> None:
        try:
            self._play(sentence)
        except (TessError, OSError, subprocess.SubprocessError):
            self.failed = not self._stopped.is_set()
        finally:
            self.over = True

    def _play(self, sentence: str) -> None:
        voice, player = self._processes
        assert player.stdin and player.stdout
        player.stdin.write(bytes(2))  # one silent sample, at which it opens the loudspeaker
        player.stdin.flush()
        voice.communicate(f"{sentence}\n".encode(errors="ignore"), RENDER_SECONDS)
        samples = audio.read(self._file)
        self._file.unlink()
        if not (loud := np.flatnonzero(abs(samples) > AUDIBLE)).size:
            return
        samples = samples[: loud[-1] + 1].clip(-1, 1)  # a reply in the silence at the end would cut the sentence off
        if not (select.select([player.stdout], [], [], OPEN_SECONDS)[0] and player.stdout.readline()):
            raise TessError("the loudspeaker did not open")
        while self._echo.ringing and not self._stopped.is_set():
            time.sleep(0.01)
        self._echo.begin(samples)
        try:
            player.communicate((samples * 32767).astype(np.int16).tobytes(), OPEN_SECONDS + len(samples) / RATE)
        finally:
            self._echo.end(whole=player.returncode == 0)
        if player.returncode:
            raise TessError("the loudspeaker failed")


def _start(command: list[str]) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, process_group=0)
