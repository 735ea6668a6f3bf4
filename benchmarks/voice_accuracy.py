"""How many spoken commands `tess parse` gets right.

    tests/sandbox python -m benchmarks.voice_accuracy UTTERANCES_FOLDER NOISE_FOLDER [--piper FOLDER] [--every N]

Each labelled case is spoken by one of five synthetic voices in turn; every other one is over noise at 15 dB, and half
of each kind start with the wake word. The folder's own scorer judges the plans: for the true text; for the sound,
where two thirds of a task's words are enough; and for the sound again, where every word but an article must be right.
All 500 cases take about ten minutes, or a minute once `--decodings` has them.
"""

import json
import runpy
import shlex
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from benchmarks import voice_clips
from tess.shell.voice.input.candidates import letters

ARTICLES = ("a", "an", "the")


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
    score = SimpleNamespace(**runpy.run_path(str(options.utterances / "score.py")))
    fleets = json.loads((options.utterances / "fleets.json").read_text())
    keeping = [sys.executable, "-m", "benchmarks.voice_decodings", str(options.decodings)]
    command = shlex.join([*(keeping if options.decodings else ["tess"]), "parse", "--parser", "embedded"])
    typed, heard = [case for _, case in cases], []
    with tempfile.TemporaryDirectory() as folder:
        for (at, case), file in zip(cases, files, strict=True):
            samples = voice_clips.mix(file, noises[at // 4 % len(noises)] if at % 2 else None, at)
            heard.append(case | {"audio": voice_clips.write(f"{folder}/{at}.wav", samples)})
        plans = score.parse_all(command, heard, fleets)
    report("true text", score.summarize(typed, score.parse_all(command, typed, fleets), options.misses, True))
    report("heard", score.summarize(heard, plans, options.misses, True))
    report("heard, word for word", score.summarize(*plainly([typed, plans], score.words), False, True))


def plainly(data, words):
    """With each step's text as one run of letters, without articles, and with numbers in digits."""

    def step(fields):
        if "verb" not in fields or fields.get("text") in (None, "*"):
            return fields
        return fields | {"text": letters(" ".join(word for word in words(fields["text"]) if word not in ARTICLES))}

    return json.loads(json.dumps(data), object_hook=step)


def report(label, totals):
    ran_wrong = sum(verdicts["ran_wrong"] for verdicts in totals["detail"].values())
    print(
        f"{label}: {totals['right']:.1%} of {totals['cases']} right, {totals['harmful']} harmful, "
        f"{ran_wrong} ran with wrong words, {totals['needless_confirm']:.0%} right but asked first"
    )


if __name__ == "__main__":
    main()
