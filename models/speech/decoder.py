"""The doorway to a recogniser. It runs in a process of its own, because a bad model file crashes it."""

import os
import re
import resource
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import NamedTuple, Self

from ...base.errors import TessError
from ...base.program import module_command
from . import RATE

LOAD_SECONDS = 120
DECODE_SECONDS = 300
ATTEMPTS = 2
MAX_THREADS = 4


class Request(NamedTuple):
    samples: bytes  # float32 at RATE, at most 30 seconds
    prompt: str = ""  # for Parakeet, the words to favour
    window: int = 1500  # Whisper's audio context: 50 to the second
    beams: int = 1
    resumes: bool = False  # Parakeet may build on the last request, as far as its sound was the same


class Decoding(NamedTuple):
    text: str
    probabilities: tuple[float, ...]  # of each word, as spaces part them
    cut_off: bool = False  # it was still writing at the token limit
    resumed: bool = False
    share: float = 1  # its probability beside the others
    others: tuple["Decoding", ...] = ()  # less likely texts


def by_word(pieces: Sequence[str], probabilities: Sequence[float]) -> Decoding:
    """A word is as likely as the least likely of its tokens. Punctuation does not count."""
    text = "".join(pieces)
    letters = [p if mark.isalnum() else 1 for piece, p in zip(pieces, probabilities, strict=True) for mark in piece]
    words = (min(letters[word.start() : word.end()]) for word in re.finditer(r"\S+", text))
    return Decoding(" ".join(text.split()), tuple(words))


def threads() -> int:
    import psutil

    return min(MAX_THREADS, psutil.cpu_count(logical=False) or 1, os.cpu_count() or 1)


def serve(decode: Callable[[Request], Decoding]) -> None:
    """The other end of a Decoder."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would store audio
    pipe = Connection(sys.stdin.fileno())
    pipe.send(decode(Request(bytes(4 * RATE), window=64)))  # some damage only shows in use
    with suppress(EOFError):
        while True:
            pipe.send(decode(pipe.recv()))


class Decoder:
    """One loaded model. Loading starts at once, in the background; a crashed process is replaced."""

    def __init__(self, model: Path) -> None:
        self.model = model
        self.is_parakeet = model.suffix == ".onnx"
        self._turn = threading.Lock()
        self._device = "cpu" if self.is_parakeet else "gpu"  # whisper.cpp takes the CPU where it was built for no GPU
        self._closed = False
        self._start()

    def ready(self) -> None:
        """Wait until the model has loaded."""
        with self._turn:
            self._await_model()

    def decode(self, request: Request) -> Decoding:
        with self._turn:
            for _ in range(ATTEMPTS):
                self._await_model()
                if isinstance(decoding := self._exchange(request, DECODE_SECONDS), Decoding):
                    return decoding
        raise TessError("the speech decoder crashed or hung; say that again")

    def close(self) -> None:
        self._closed = True
        self._end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _end(self) -> None:
        self._process.kill()
        self._process.wait()

    def _start(self) -> None:
        self._pipe, theirs = Pipe()
        self._loaded = False
        # Spinning threads make decoding slower whenever an agent wants a core too.
        env = os.environ | {"OMP_WAIT_POLICY": "passive", "OPENBLAS_NUM_THREADS": "1"}
        env.pop("OMP_THREAD_LIMIT", None)  # the voice detector sets it for a moment, as it loads on another thread
        module = "parakeet.worker" if self.is_parakeet else "whisper"
        with theirs:
            self._process = subprocess.Popen(
                [*module_command(f"{__package__}.{module}"), self.model, self._device],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=env,
                process_group=0,  # Ctrl-C is for the shell
            )

    def _await_model(self) -> None:
        if self._loaded and self._process.poll() is not None:
            self._start()
        while not self._loaded:
            self._loaded = True
            if self._exchange(None, LOAD_SECONDS) is not None:
                return
            if self.is_parakeet:
                raise TessError(f"Parakeet does not load from {self.model.parent}; run tess setup --parakeet")
            if self._device == "cpu" or self._closed:
                raise TessError(f"{self.model} is not a whole Whisper model in ggml form; run tess setup")
            self._device = "cpu"  # Metal crashes or hangs on some Macs, and in virtual machines
            self._start()

    def _exchange(self, request: Request | None, seconds: float) -> object:
        """The process's next message. Without one it is ended, so that no late answer meets another request."""
        answer = None
        # A time-out on reading would not do: sending, too, waits for a process that is stuck.
        limit = threading.Timer(seconds, self._process.kill)
        limit.daemon = True
        limit.start()
        try:
            with suppress(EOFError, OSError):
                if request:
                    self._pipe.send(request)
                answer = self._pipe.recv()
        finally:
            limit.cancel()
            if answer is None:
                self._end()
        return answer
