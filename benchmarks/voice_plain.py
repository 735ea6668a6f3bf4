"""The plain voice loop that tess is timed against: `python -m benchmarks.voice_plain MODEL PARSER_COMMAND...`.

It waits for 1.5 s of silence, starts whisper.cpp on its defaults for each phrase, and asks ollama what was meant.
pywhispercpp in a new process stands for whisper-cli, whose packaged builds lack AVX2.
"""

import json
import subprocess
import sys

import numpy as np
import sounddevice

from tess.models.speech import FRAME, FRAME_SECONDS, RATE, activity

CLOSING_SECONDS = 1.5
NAMES = ("thumbnails", "kafka-lag", "pdf-export")
TRANSCRIBE = """
import sys, numpy, _pywhispercpp as w
sound = numpy.frombuffer(sys.stdin.buffer.read(), "f4")
model = w.whisper_init_from_file_with_params(sys.argv[1], w.whisper_context_default_params())
options = w.whisper_full_default_params(w.WHISPER_SAMPLING_GREEDY)
options.language = "en"
w.whisper_full(model, options, sound, len(sound))
print(*(w.whisper_full_get_segment_text(model, at).decode() for at in range(w.whisper_full_n_segments(model))))
"""


def phrases():
    detector, frames, quiet = activity.Detector(), [], 0
    with sounddevice.InputStream(RATE, FRAME, channels=1) as microphone:
        print("Listening", flush=True)
        while True:
            frame = microphone.read(FRAME)[0][:, 0]
            quiet = 0 if detector.voiced(frame) else quiet + FRAME_SECONDS
            if frames or not quiet:
                frames.append(frame)
            if frames and quiet >= CLOSING_SECONDS:
                yield np.concatenate(frames)
                frames = []


def main(model, *command):
    sessions = [{"name": name, "agent": "claude", "state": "idle", "task": ""} for name in NAMES]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as parser:
        for sound in phrases():
            done = subprocess.run([sys.executable, "-c", TRANSCRIBE, model], input=sound.tobytes(), capture_output=True)
            text = " ".join(done.stdout.decode().split())
            print(f"you ▸ {text}", flush=True)
            print(json.dumps({"text": text, "sessions": sessions, "last": None}), file=parser.stdin, flush=True)
            print(parser.stdout.readline(), end="", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
