"""The doorway to speech synthesis: macOS's `say`, piper or espeak-ng, each a program that reads one sentence."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from ...base import settings
from ...base.errors import TessError
from .. import downloads
from ..downloads import Progress, unseen
from .microphone import card_command

PIPER_HOME = ".local/share/tess/piper"  # under the home; piper is GPL, so it has an environment of its own
VOICES, VOICE = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
ENGINES = ("say", "piper", "espeak-ng")
Pipeline = list[list[str]]


def prepare(progress: Progress = unseen) -> None:
    """Fetch a voice for piper, if piper is installed and will be used."""
    if _piper() and not settings.get("PIPER_VOICE") and (sys.platform != "darwin" or settings.get("VOICE") == "piper"):
        for file in (f"{VOICE}.json", VOICE):
            downloads.fetch(VOICES, file, progress)


def pipeline() -> Pipeline:
    """The programs that speak, or none when `TESS_VOICE` is off."""
    chosen = settings.get("VOICE").lower()
    if chosen == "off":
        return []
    if chosen not in ("", *ENGINES):
        raise TessError(f'TESS_VOICE is "{chosen}"; set it to say, piper, espeak-ng or off')
    for engine in [chosen] if chosen else ENGINES:
        if commands := _commands(engine):
            return commands
    step = "install it and run tess setup" if chosen == "piper" else "install it"
    raise TessError(f"spoken replies need {chosen or 'espeak-ng'}; {step}, or set TESS_VOICE=off")


def to_file(commands: Pipeline, file: Path) -> list[str]:
    """The synthesizer of a pipeline, made to write a WAV file and not to speak."""
    engine = commands[0]
    if commands[1:]:
        return [*engine[:-1], "--output_file", str(file)]
    return [*engine, *(["--data-format=LEI16@22050", "-o"] if engine[0] == "say" else ["-w"]), str(file)]


class Utterance:
    """Started ahead of its sentence, so that the voice has loaded by then."""

    def __init__(self, commands: Pipeline) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []
        for command in commands:
            earlier = self._processes[-1].stdout if self._processes else None
            output = subprocess.DEVNULL if command is commands[-1] else subprocess.PIPE
            self._processes.append(
                subprocess.Popen(
                    command, stdin=earlier or subprocess.PIPE, stdout=output, stderr=subprocess.DEVNULL, process_group=0
                )
            )
            if earlier:
                earlier.close()

    def say(self, sentence: str) -> None:
        assert self._processes[0].stdin
        with suppress(BrokenPipeError), self._processes[0].stdin as text:
            text.write(f"{sentence}\n".encode(errors="ignore"))

    @property
    def over(self) -> bool:
        return self._processes[-1].poll() is not None

    @property
    def failed(self) -> bool:
        return any(process.poll() for process in self._processes)

    def stop(self) -> None:
        for process in reversed(self._processes):
            process.kill()
            process.wait()


def _commands(engine: str) -> Pipeline:
    if engine == "piper":
        voice = settings.path("PIPER_VOICE") or downloads.location(VOICES, VOICE)
        if not ((program := _piper()) and voice.exists()):
            return []
        rate = json.loads(Path(f"{voice}.json").read_bytes())["audio"]["sample_rate"]
        return [[program, "--model", str(voice), "--output_raw"], card_command("play", str(rate))]
    if not shutil.which(engine) or (engine == "say" and sys.platform != "darwin"):
        return []
    return [["say", "-f", "-"] if engine == "say" else ["espeak-ng", "-v", "en-us", "--stdin"]]


def _piper() -> str | None:
    return shutil.which("piper", path=Path.home() / PIPER_HOME / "bin") or shutil.which("piper")
