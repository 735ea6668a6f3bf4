"""`tess listen` in a real terminal, through a virtual microphone."""

import re
import signal
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import soundfile

from tess.models.speech import audio
from tests.support.microphone import SoundCard, synthesize, transcribe_speech
from tests.support.world import until

ASKED = "how much have we spent"
ECHOED = "much have we spent"


def listen(world, *flags):
    pane = world.terminal("tess", "listen", *flags)
    until(lambda: re.search(r"Listening on|\[exit", world.screen(pane)), 60)
    assert "Listening on" in world.screen(pane), world.screen(pane)
    return pane


def await_heard(world, pane, times, words=ECHOED):
    until(lambda: world.screen(pane).count(words) == times, 60, lambda: world.screen(pane))


def silent(world, seconds):
    soundfile.write(world.home / "said-nothing.wav", np.zeros(int(seconds * 16_000)), 16_000)
    return world.home / "said-nothing.wav"


def tap(world, pane, key="Space"):
    world.tmux("send-keys", "-t", pane, key)


def helper(world, module):
    def found():
        running = psutil.process_iter(["cmdline", "environ"])
        ours = (p for p in running if (p.info["environ"] or {}).get("HOME") == str(world.home))
        return next((p for p in ours if any(part.endswith(module) for part in p.info["cmdline"] or ())), None)

    return until(found)


def test_push_to_talk_by_tap_by_hold_and_from_another_window(world, microphone):
    pane = listen(world, "--quiet")
    microphone.say("nobody pressed the key")
    microphone.play(silent(world, 1))

    tap(world, pane)
    world.await_text(pane, "recording")
    microphone.say(ASKED)
    tap(world, pane)
    await_heard(world, pane, 1)

    keyboard = "sleep 0.4; " + "; ".join([f"tmux send-keys -t {pane} Space; sleep 0.03"] * 400)
    holding = world.start("sh", "-c", f"tmux send-keys -t {pane} Space; {keyboard}")
    world.await_text(pane, "recording")
    microphone.say(ASKED)
    holding.kill()
    await_heard(world, pane, 2)

    world.tess("listen", "--toggle")
    microphone.say(ASKED)
    world.tess("listen", "--toggle")
    await_heard(world, pane, 3)

    tap(world, pane)
    microphone.say("this one is cancelled")
    tap(world, pane, "Escape")
    until(lambda: "recording" not in world.screen(pane))
    tap(world, pane, "q")
    screen = world.await_text(pane, "[exit 0]")
    assert screen.count("you ▸") == 3
    assert "no tess is listening" in world.tess("listen", "--toggle", code=1).stderr
    assert not [file for file in world.home.rglob("*") if file.suffix == ".wav" and "said-" not in file.name]


def test_a_headset_may_be_slow_to_open_and_come_and_go_and_the_decoder_may_crash(world, microphone):
    headset = SoundCard(world, "headset", rate=44_100, channels=2)
    assert {device["name"]: device["default"] for device in world.json("mic", "list")} == {
        "default": True,
        "headset": False,
    }
    assert 'no microphone "webcam"' in world.tess("listen", "--wake", "--device", "webcam", code=1).stderr

    headset.server.send_signal(signal.SIGSTOP)
    pane = world.terminal("tess", "listen", "--wake", "--quiet", "--device", "Head")
    helper(world, "speech.card")
    microphone.play(silent(world, 0.5))
    assert "Listening" not in world.screen(pane)
    headset.server.send_signal(signal.SIGCONT)
    world.await_text(pane, "Listening on headset")
    speech, rate = soundfile.read(synthesize(world, f"Tess, {ASKED}"))
    soundfile.write(world.home / "right-only.wav", np.stack([0 * speech, speech], axis=1), rate)
    headset.play(world.home / "right-only.wav")
    await_heard(world, pane, 1)

    helper(world, "speech.whisper").send_signal(signal.SIGSEGV)
    headset.pull_out()
    world.await_text(pane, "now listening on default")
    microphone.say(f"Tess, {ASKED}")
    await_heard(world, pane, 2)


def test_tess_reads_a_request_out_ignores_its_own_voice_and_takes_the_answer(world, microphone):
    world.use_claude()
    microphone.feed_back()
    played, said = microphone.record_speaker(), transcribe_speech(world)
    pane = listen(world, "--wake")
    world.tess("claude", "audit", "SLEEP: 2 ;; SAY: hello")
    world.await_text(pane, "finished")
    until(microphone.speaking)
    world.tess("tell", "audit", "RUN: touch first ;; RUN: touch second ;; RUN: touch third")
    folder = Path(world.await_state("audit", "blocked")["dir"])

    def read_out(command):
        world.await_text(pane, f"touch {command}")
        until(microphone.speaking)
        microphone.await_silence()

    read_out("first")
    microphone.say("I think that we should order lunch")
    assert "touch first. Allow it?" in said()
    assert (abs(audio.read(played())) > 0.01).sum() > 16_000
    assert "you ▸" not in world.screen(pane)
    assert not (folder / "first").exists()
    tap(world, pane, "y")
    until((folder / "first").exists)

    read_out("second")
    microphone.say("Yes, go ahead.")
    with suppress(AssertionError):
        until((folder / "second").exists)
    if not (folder / "second").exists():  # what seemed the end of the request may have been a pause for its own echo
        microphone.say("Tess, yes, go ahead.")
    until((folder / "second").exists, what=lambda: f"tess said: {said()}\n{world.screen(pane)}")

    # The request is answered elsewhere, so the yes that was meant for it finds another one.
    world.await_text(pane, "touch third")
    until(microphone.speaking)
    tap(world, pane, "x")
    microphone.await_silence()
    [tess] = psutil.Process(int(world.tmux("display", "-p", "-t", pane, "#{pane_pid}"))).children()
    tess.suspend()
    world.tess("deny", "audit")
    world.await_state("audit", "idle")
    world.tess("tell", "audit", "RUN: touch fourth")
    world.await_state("audit", "blocked")
    tap(world, pane, "y")
    tess.resume()
    until(
        lambda: re.search("changed since I asked|before the question", world.screen(pane)),
        what=lambda: world.screen(pane),
    )
    assert not (folder / "fourth").exists()


def test_the_talk_key_dictates_into_the_prompt_and_tess_voice_answers_aloud(world, microphone):
    pane = world.terminal("tess", "voice")
    world.await_text(pane, "you ▸")
    tap(world, pane, "C-t")
    world.await_text(pane, "recording")
    microphone.say(ASKED)
    tap(world, pane, "C-t")
    await_heard(world, pane, 1)
    assert not microphone.speaking()
    tap(world, pane, "Enter")
    until(microphone.speaking)

    world.tess("listen", "--toggle")
    world.await_text(pane, "recording")
    microphone.say(ASKED)
    world.tess("listen", "--toggle")
    await_heard(world, pane, 2)
    until(microphone.speaking)


def test_the_microphone_check_shows_the_level_and_the_words_and_does_nothing(world, microphone):
    pane = world.terminal("tess", "mic")
    world.await_text(pane, "Say something into default", 60)
    microphone.say(ASKED)
    screen = world.await_text(pane, "[exit 0]", 60)
    assert re.search(rf"heard: .*{ECHOED}.*level -\d+ dB", screen)


def test_without_portaudio_a_microphone_a_model_or_a_terminal_the_remedy_is_named(world):
    SoundCard(world).pull_out()
    assert "no microphone was found" in world.tess("listen", "--wake", code=1).stderr
    assert "--wake" in world.tess("listen", code=1).stderr
    assert "run tess setup" in world.tess("mic", env={"TESS_MODEL_DIR": str(world.home)}, code=1).stderr

    world.env["LD_LIBRARY_PATH"] = str(world.write("lib/libportaudio.so.2", "").parent)
    assert "libportaudio2" in world.tess("listen", "--wake", code=1).stderr
    pane = world.terminal("tess")
    world.await_text(pane, "you ▸")
    tap(world, pane, "C-t")
    world.await_text(pane, "libportaudio2")
    world.type(pane, "version")
    world.await_text(pane, world.tess("version").stdout.strip())
