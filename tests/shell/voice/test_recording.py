"""`tess listen --input` and the audio lines of `tess parse`."""

import json

import numpy as np
import soundfile
import soxr

from tess.models.speech import RATE, audio
from tests.support.microphone import synthesize

FLEET = [
    {"name": "zarquon-sync", "agent": "claude", "state": "idle", "task": "mirror the catalogue"},
    {"name": "pdf-export", "agent": "codex", "state": "working", "task": "export invoices"},
]


def parse(world, *files):
    lines = "".join(json.dumps({"audio": str(file), "sessions": FLEET}) + "\n" for file in files)
    return [json.loads(line) for line in world.tess("parse", stdin=lines).stdout.splitlines()]


def test_audio_lines_are_primed_with_their_sessions_and_one_word_never_means_all(world):
    said = ("Tess, show me what zarquon sync changed", "Stop.", "Ship.", "Tess, kill.")
    soundfile.write(world.home / "silence.wav", np.zeros(RATE), RATE)
    named, *bare, silent, missing = parse(world, *(synthesize(world, text) for text in said), "silence.wav", "no.wav")
    assert named["heard"].lower().startswith("show me what zarquon sync")
    assert named["steps"] == [{"verb": "diff", "session": "zarquon-sync"}]
    assert [(reply["steps"], len(reply["heard"].split()) <= 1) for reply in bare] == [([], True)] * 3
    assert bare[0]["outcome"] == "clarify"
    assert (silent["heard"], silent["outcome"]) == ("", "answer")
    assert "no.wav" in missing["error"]


def test_a_recording_is_shown_and_acted_on_and_a_risky_one_needs_a_yes(world):
    world.tess("terminal", "thumbnails", cwd=world.repo)
    speech = soxr.resample(audio.read(synthesize(world, "Tess, shut down the thumbnails agent")), RATE, 48_000)
    soundfile.write(world.repo / "kill.flac", np.stack([speech, speech], axis=1), 48_000, "PCM_24")
    refused = world.tess("listen", "--input", "kill.flac", code=1)
    assert "shut down the thumbnail" in refused.stdout.lower()
    assert "--yes" in refused.stderr
    assert world.row("thumbnails")["state"] != "died"
    assert "thumbnail" in world.json("listen", "--input", "kill.flac", "--yes")["heard"]
    assert world.row("thumbnails")["state"] == "died"

    other = synthesize(world, "shut down the thumbnails agent")
    assert "nothing for tess" in world.tess("listen", "--wake", "--input", other, code=1).stderr
    assert "not a recording" in world.tess("listen", "--input", "README.md", code=1).stderr
