"""How long tess takes to act on speech, beside the plain loop and a resident pywhispercpp in the same run.

    tests/sandbox python -m benchmarks.voice_latency hands-free UTTERANCES_FOLDER [--llm MODEL]
    tests/sandbox python -m benchmarks.voice_latency key UTTERANCES_FOLDER [--reaction SECONDS]

Ten commands in a synthetic voice go into a virtual microphone, with three sessions live. The last word ends when the
microphone's own monitor last shows sound. The action is the first line that the loop prints after the transcript. The
talk key is pressed on the last word. tess is timed with Parakeet, if that is set up, and with Whisper alone.
"""

import argparse
import math
import os
import pty
import queue
import re
import statistics
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.voice_plain import NAMES
from tess.models.speech import RATE, audio, checkpoints
from tess.models.speech.parakeet import checkpoint as parakeet
from tests.support import ollama_server
from tests.support.microphone import SoundCard, synthesize
from tests.support.world import World

COMMANDS = (
    "who is blocked",
    "what is the status of thumbnails",
    "how much have we spent",
    "show me what pdf export changed",
    "give me the digest",
    "ship thumbnails",
    "what did kafka lag say last",
    "tell thumbnails to add a test for large images",
    "is anyone waiting on me",
    "kill pdf export",
)
LOUD = 0.01
PATIENCE_SECONDS = 45


class Monitor:
    """Notes when the microphone last carried sound."""

    def __init__(self, card):
        form = ["--rate=16000", "--channels=1", "--format=float32le", "--latency-msec=10"]
        recorder = card.world.start("parec", "-d", "mic.monitor", *form, stdout=subprocess.PIPE, text=False)
        self.last_sound = 0
        threading.Thread(target=self._watch, args=(recorder.stdout,), daemon=True).start()

    def _watch(self, stream):
        while block := stream.read(4 * RATE // 100):
            if np.abs(np.frombuffer(block, "f4")).max() > LOUD:
                self.last_sound = time.monotonic()


class Loop:
    """A voice loop on a terminal of its own, with the time of each line that it prints."""

    def __init__(self, world, *command):
        self.keyboard, terminal = pty.openpty()
        self.process = world.start(*command, stdin=terminal, stdout=terminal, stderr=terminal)
        self.lines = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()
        self.until("Listening")
        time.sleep(2)

    def _read(self):
        for raw in open(self.keyboard, "rb", buffering=0, closefd=False):  # noqa: SIM115
            line = re.sub(r"\x1b\[[\d;]*\w|\r", "", raw.decode(errors="ignore")).strip()
            if line and not line.startswith(("○", "● recording", "◌", "→")):
                self.lines.put((time.monotonic(), line))

    def until(self, text):
        """The time of the next line that holds the text; never, if the loop stays silent."""
        with suppress(queue.Empty):
            while text not in (entry := self.lines.get(timeout=PATIENCE_SECONDS))[1]:
                pass
            return entry[0]
        return math.inf

    def acted(self):
        self.until("you ▸")
        moment = self.until("")
        time.sleep(0.5)
        return moment

    def press(self):
        os.write(self.keyboard, b" ")
        return time.monotonic()

    def close(self):
        self.process.terminate()
        self.process.wait()


def clip(world, sentence):
    """Cut where the last word ends."""
    file = synthesize(world, sentence)
    samples = audio.read(file)
    soundfile.write(file, samples[: np.flatnonzero(np.abs(samples) > LOUD)[-1] + 1], RATE)
    return file


def hands_free(card, monitor, clips, *command):
    with closing(Loop(card.world, *command)) as loop:
        for file in clips:
            card.play(file)
            yield loop.acted() - monitor.last_sound


def push_to_talk(card, clips, reaction):
    with closing(Loop(card.world, "tess", "listen", "--quiet")) as loop:
        for file in clips:
            loop.press()
            card.play(file)
            time.sleep(reaction)
            released = loop.press()
            yield loop.acted() - released


def resident(clips):
    from pywhispercpp.model import Model

    model = Model(str(checkpoints.usual()), redirect_whispercpp_logs_to=None, print_progress=False, language="en")
    for samples in map(audio.read, clips):
        start = time.monotonic()
        model.transcribe(samples)
        yield time.monotonic() - start


def row(label, seconds, baseline=None):
    seconds = list(seconds)
    median = statistics.median(seconds)
    ratio = f"1/{baseline / median:.1f}" if baseline else ""
    print(f"| {label} | {median:.2f} | {ratio} | {' '.join(f'{each:.2f}' for each in seconds)} |", flush=True)
    return median


def compare_hands_free(card, options):
    world, monitor = card.world, Monitor(card)
    called = [clip(world, f"Tess, {command}") for command in COMMANDS]
    with ollama_server.serving(world, options.llm) as host:
        ask = [sys.executable, options.utterances.resolve() / "plain_ollama.py", options.llm, host]
        plain = [sys.executable, Path(__file__).with_name("voice_plain.py"), checkpoints.usual(), *ask]
        _loading, *times = hands_free(card, monitor, called[:4], *plain)
    baseline = row("last word to action, plain loop", times)
    for label in each_recogniser(world):
        times = hands_free(card, monitor, called, "tess", "listen", "--wake", "--quiet")
        row(f"last word to action, {label}", times, baseline)


def compare_key(card, options):
    bare = [clip(card.world, command) for command in COMMANDS]
    baseline = row("decode, resident pywhispercpp on its defaults", resident(bare))
    for label in each_recogniser(card.world):
        row(f"key to action, {label}", push_to_talk(card, bare, options.reaction), baseline)


def each_recogniser(world):
    for setting, label in [("on", "with Parakeet")] * bool(parakeet.wanted()) + [("off", "Whisper alone")]:
        world.env["TESS_PARAKEET"] = setting
        yield label


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("hands-free", "key"))
    parser.add_argument("utterances", type=Path, help="a folder with plain_ollama.py")
    parser.add_argument("--llm", default="HuggingFaceTB/SmolLM2-1.7B-Instruct", help="the plain loop's model")
    parser.add_argument("--reaction", type=float, default=0, help="seconds from the last word to the key")
    options = parser.parse_args()
    os.environ["OMP_WAIT_POLICY"] = "passive"  # as tess does. Beside other work, spinning makes the baselines crawl
    with World() as world:
        world.env["OMP_WAIT_POLICY"] = "passive"
        card = SoundCard(world)
        for name in NAMES:
            world.tess("terminal", name, cwd=world.repo)
        print("| measure | median s | of the baseline | each |\n| --- | --- | --- | --- |")
        (compare_key if options.part == "key" else compare_hands_free)(card, options)


if __name__ == "__main__":
    main()
