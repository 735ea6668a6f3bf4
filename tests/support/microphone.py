"""A sound card for a World: a private PulseAudio, with a microphone to speak into and a speaker to listen to."""

import os
import shutil
import subprocess
from itertools import count

import numpy as np
import pytest
import soundfile

from tests.support.world import until

VOICE = "rms"  # of flite's, the one that Whisper hears best. flite says a sentence the same way each time.
_numbers = count()


def synthesize(world, sentence, voice=VOICE):
    file = world.home / "tmp" / f"said-{next(_numbers)}.wav"
    world.run("flite", "-voice", voice, "-t", sentence, "-o", file)
    return file


class SoundCard:
    """One PulseAudio server, which ALSA and so PortAudio know as the device `name`."""

    def __init__(self, world, name="default", rate=48_000, channels=1):
        self.world, self.name = world, name
        folder = world.home / f"sound-{name}"
        self.address = f"unix:{folder}/socket"
        # Without norewinds an idle null sink works in blocks of 2 s, and a new stream waits for the next one.
        script = world.write(
            folder / "server.pa",
            f"load-module module-native-protocol-unix socket={folder}/socket auth-anonymous=1 auth-cookie-enabled=0\n"
            f"load-module module-null-sink sink_name=mic rate={rate} channels={channels} norewinds=1\n"
            "load-module module-null-sink sink_name=speaker rate=48000 channels=1 norewinds=1\n"
            "set-default-source mic.monitor\nset-default-sink speaker\n",
        )
        alsa = world.home / "alsa.conf"
        with alsa.open("a") as devices:
            devices.write(f'pcm.!{name} {{ type pulse server "{self.address}" }}\n')
        world.write(".config/pulse/client.conf", "autospawn = no\n")
        world.env.setdefault("PULSE_SERVER", self.address)
        world.env["ALSA_CONFIG_PATH"] = str(alsa)
        self._command = ["pulseaudio", "-n", "-F", script, "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]
        self._folder = folder
        self.plug_in()

    def plug_in(self):
        options = ["--realtime=no", "--high-priority=no", "--disable-shm=yes"]
        env = {"PULSE_RUNTIME_PATH": str(self._folder)}
        self.server = self.world.start(*self._command, *options, env=env, stderr=subprocess.DEVNULL)
        ask = ["pactl", "-s", self.address, "get-default-sink"]
        until(lambda: self.world.run(*ask, code=None).stdout.strip() == "speaker", what="PulseAudio did not start")

    def pull_out(self):
        self.server.kill()
        self.server.wait()

    def play(self, file):
        """Returns once the microphone has had all of it."""
        self.world.run("paplay", "-s", self.address, "-d", "mic", file)

    def say(self, sentence, voice=VOICE):
        """Speak, after tess has stopped speaking, as a person would."""
        file = synthesize(self.world, sentence, voice)
        self.await_silence()
        self.play(file)

    def speaking(self):
        """Whether a tess of this world is speaking."""
        lock = self.world.home / ".local/state/tess/speaking"
        return lock.exists() and self.world.run("flock", "-sn", lock, "true", code=None).returncode != 0

    def await_silence(self):
        until(lambda: not any(self.speaking() for _ in range(10)), 60, "tess does not stop speaking")

    def feed_back(self):
        """Let the microphone hear the speaker, as on a laptop."""
        loop = ["module-loopback", "source=speaker.monitor", "sink=mic", "latency_msec=30"]
        self.world.run("pactl", "-s", self.address, "load-module", *loop)

    def record_speaker(self):
        """Returns a function that gives a file of what has been played since."""
        raw = self.world.home / "tmp" / f"played-{next(_numbers)}.raw"
        form = ["--rate=16000", "--channels=1", "--format=s16le", "--latency-msec=20"]
        with raw.open("wb") as out:
            self.world.start("parec", "-s", self.address, "-d", "speaker.monitor", *form, stdout=out)

        def so_far():
            data = raw.read_bytes()
            soundfile.write(raw.with_suffix(".wav"), np.frombuffer(data[: len(data) // 2 * 2], "<i2"), 16_000)
            return raw.with_suffix(".wav")

        return so_far


def transcribe_speech(world):
    """Returns a function that gives each word that tess has had espeak-ng say since."""
    log = world.write("speech.log", "")
    world.write("speech/espeak-ng", f'#!/bin/sh\ntee -a {log} | {shutil.which("espeak-ng")} "$@"\n', 0o755)
    world.env["PATH"] = f"{world.home}/speech{os.pathsep}{world.env['PATH']}"
    return lambda: log.read_text().replace("\n", " ")


@pytest.fixture
def microphone(world, monkeypatch):
    card = SoundCard(world)
    for name in ("PULSE_SERVER", "ALSA_CONFIG_PATH"):
        monkeypatch.setenv(name, world.env[name])
    return card
