"""What hands-free mode costs while it waits.

    tests/sandbox python -m benchmarks.voice_idle NOISE_FILE [--minutes N] [--no-parakeet]

CPU: `tess listen --wake` and its child processes, with three sessions live and the noise in a virtual microphone, over
20 seconds. Memory: an hour of that noise, or `--minutes`, with a sentence of other talk each minute and a command
every fifth, goes through the same detector, phrase cutting and decoder without a sound card.
"""

import argparse
import os
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil

from benchmarks import voice_clips
from benchmarks.voice_plain import NAMES
from tess.models.speech import RATE, audio
from tests.support.microphone import SoundCard, synthesize
from tests.support.room import Room
from tests.support.world import World

SECONDS = 20


def cpu_seconds(process):
    return {one.pid: sum(one.cpu_times()[:4]) for one in (process, *process.children(recursive=True))}


def cpu(world, noise):
    card = SoundCard(world)
    for name in NAMES:
        world.tess("terminal", name, cwd=world.repo)
    pane = world.terminal("tess", "listen", "--wake")
    world.await_text(pane, "Listening", 60)
    [process] = psutil.Process(int(world.tmux("display", "-p", "-t", pane, "#{pane_pid}"))).children()
    world.start("paplay", "-s", card.address, "-d", "mic", voice_clips.write(world.home / "noise.wav", noise))
    time.sleep(5)
    before = cpu_seconds(process)
    time.sleep(SECONDS)
    used = [seconds - before.get(part, 0) for part, seconds in cpu_seconds(process).items()]
    print(
        f"CPU while waiting: {sum(used) / SECONDS:.1%} of a core, of which tess's main process {used[0] / SECONDS:.1%}"
    )
    process.terminate()


def memory(world, noise, minutes):
    talk, command = (audio.read(synthesize(world, text)) for text in ("shall we have lunch", "Tess, add a todo"))
    ours = psutil.Process()
    with closing(Room()) as room:
        for minute in range(1, minutes + 1):
            room.play(talk if minute % 5 else command, noise)
            if minute in (10, 30, minutes):
                listening, *decoding = (process.memory_info().rss / 1e6 for process in (ours, *ours.children()))
                print(f"after {minute} min: listening {listening:.0f} MB, decoders {[*map(round, decoding)]} MB")
        print(f"commands heard: {len(room.heard)} of {minutes // 5}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("noise", type=Path)
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--no-parakeet", action="store_true", help="hear with Whisper alone")
    options = parser.parse_args()
    os.environ["TESS_PARAKEET"] = setting = "off" if options.no_parakeet else "on"
    minute_of_noise = np.resize(audio.read(options.noise), 58 * RATE) * np.float32(0.3)
    with World() as world:
        world.env["TESS_PARAKEET"] = setting
        cpu(world, minute_of_noise)
    with World() as world:
        memory(world, minute_of_noise, options.minutes)


if __name__ == "__main__":
    main()
