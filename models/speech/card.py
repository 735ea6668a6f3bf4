"""The sound card's process: `list`, `record [DEVICE]` to standard output, or `play RATE` from standard input.

PortAudio reads the list of devices only once, and can hang or abort when one is pulled out. A new process mends both.
The first line of output is JSON, and 16-bit samples follow it.
"""

import json
import select
import sys
from typing import Any

from . import packages

BLOCK_SECONDS = 0.032
BUFFER_SECONDS = 0.15  # a gap in what is played changes its delay, which the echo canceller has to learn anew
MAX_CHANNELS = 2
_PACKAGE = "brew install portaudio" if sys.platform == "darwin" else "apt install libportaudio2"


def _header(**fields: object) -> None:
    sys.stdout.buffer.write(json.dumps(fields).encode() + b"\n")
    sys.stdout.buffer.flush()


def _inputs(sounddevice: Any) -> list[dict[str, Any]]:
    return [
        {
            "number": device["index"],
            "name": device["name"],
            "rate": int(device["default_samplerate"]),
            "channels": min(device["max_input_channels"], MAX_CHANNELS),
            "default": device["index"] == sounddevice.default.device[0],
        }
        for device in sounddevice.query_devices()
        if device["max_input_channels"]
    ]


def _record(sounddevice: Any, wanted: str) -> None:
    """Record as the device offers. Not every one can convert to another rate."""
    devices = sorted(_inputs(sounddevice), key=lambda device: not device["default"])
    exact = [device for device in devices if wanted.lower() in (str(device["number"]), device["name"].lower())]
    fitting = exact or [device for device in devices if wanted.lower() in device["name"].lower()]
    problem = f'no microphone "{wanted}"; see tess mic list' if wanted else "no microphone was found; plug one in"
    for device in fitting:
        block = int(device["rate"] * BLOCK_SECONDS)
        try:
            stream = sounddevice.RawInputStream(device["rate"], block, device["number"], device["channels"], "int16")
            stream.start()
        except sounddevice.PortAudioError as error:
            problem = f'cannot open the microphone "{device["name"]}" ({error.args[0]}); see tess mic list'
            continue
        _header(devices=[device])
        while True:
            sys.stdout.buffer.write(stream.read(block)[0])
            sys.stdout.buffer.flush()
    _header(problem=problem)


def _play(sounddevice: Any, rate: int) -> None:
    with sounddevice.RawOutputStream(rate, channels=1, dtype="int16", latency=BUFFER_SECONDS) as speaker:
        _header()
        while block := sys.stdin.buffer.read(4096):
            speaker.write(block)


def main(task: str, argument: str = "") -> None:
    if task == "play":
        select.select([sys.stdin], [], [])  # it is started ahead of time, and the devices may change until then
    try:
        import sounddevice
    except ImportError:
        _header(problem=packages.problem())
        return
    except OSError:
        _header(problem=f"the microphone needs PortAudio; install it with: {_PACKAGE}")
        return
    if task == "play":
        _play(sounddevice, int(argument))
    elif task == "record":
        _record(sounddevice, argument)
    else:
        _header(devices=_inputs(sounddevice))


if __name__ == "__main__":
    main(*sys.argv[1:])
