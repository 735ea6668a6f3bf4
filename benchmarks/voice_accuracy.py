"""How many spoken commands `tess parse` gets right.

    tests/sandbox python -m benchmarks.voice_accuracy UTTERANCES_FOLDER NOISE_FOLDER [--piper FOLDER] [--every N]

Each labelled case is spoken by one of five synthetic voices in turn; every other one is over noise at 15 dB, and half
of each kind start with the wake word. The folder's own scorer judges the plans, first for the true text and then for
the sound. All 500 cases take about ten minutes, or seconds once `--decodings` has them.
"""

import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import voice_clips


def spoken(at, text):
    """With the wake word on two cases in four, unless the case has it already."""
    return f"Tess, {text}" if at % 4 > 1 and "tess" not in text.lower()[:16] else text


def main():
    parser = voice_clips.arguments(__doc__)
    parser.add_argument("utterances", type=Path, help="a folder with cases.jsonl, fleets.json and score.py")
    parser.add_argument("noise", type=Path, help="a folder of noise recordings")
    parser.add_argument("--cases", default="cases.jsonl")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take one case in N; 3 keeps the mix")
    parser.add_argument("--start", type=int, default=0, help="the first case to take")
    parser.add_argument("--misses", action="store_true", help="print each case that is not right")
    options = voice_clips.options(parser)
    every_case = map(json.loads, (options.utterances / options.cases).read_text().splitlines())
    cases = list(enumerate(every_case))[options.start :: options.every]
    lines = [(voice_clips.FIVE_VOICES[at % 5], spoken(at, case["text"])) for at, case in cases]
    files, noises = voice_clips.speak(lines, options.clips, options.piper), voice_clips.noises(options.noise)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(options.utterances / "fleets.json", folder)
        Path(folder, "true-text.jsonl").write_text("".join(json.dumps(case) + "\n" for _, case in cases))
        with Path(folder, "cases.jsonl").open("w") as out:
            for (at, case), file in zip(cases, files, strict=True):
                samples = voice_clips.mix(file, noises[at // 4 % len(noises)] if at % 2 else None, at)
                print(json.dumps(case | {"audio": voice_clips.write(f"{folder}/{at}.wav", samples)}), file=out)
        keeping = [sys.executable, "-m", "benchmarks.voice_decodings", str(options.decodings)]
        command = shlex.join([*(keeping if options.decodings else ["tess"]), "parse", "--parser", "embedded"])
        score = [sys.executable, options.utterances / "score.py", folder, "--command", command]
        for name in ("true-text.jsonl", "cases.jsonl"):
            print(f"{name}:", flush=True)
            subprocess.run([*score, "--cases", name, *["--misses"] * options.misses], check=True)


if __name__ == "__main__":
    main()
