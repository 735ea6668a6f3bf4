"""How well and how fast each parser understands labelled utterances, beside a plain ollama parser.

    tests/sandbox python -m benchmarks.understanding UTTERANCES [--sample 100] [--everyday] [--only embedded,auto]

UTTERANCES is a folder with score.py, plain_ollama.py, fleets.json, cases.jsonl, not-for-tess.jsonl and a folder
everyday/ of more cases. The embedded parser is scored on all three sets, whole. Then all four parsers are scored on the
same evenly spaced sample of the cases, one after another, against one ollama server whose model is already loaded. With
--everyday the sample is of that set. Times are each parser's own, per utterance.

`python -m tests.support.ollama_server HuggingFaceTB/SmolLM2-1.7B-Instruct` imports the model first.
"""

import argparse
import json
import shlex
import shutil
import sys
from pathlib import Path

from tests.support.ollama_server import serving
from tests.support.world import World

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
PARSERS = ("plain", "ollama", "auto", "embedded")
SETS = ("cases.jsonl", "everyday/cases.jsonl", "not-for-tess.jsonl")
COLUMNS = ("cases", "right", "harmful", "caught", "needless_confirm", "ms_p50", "ms_p95")


def score(world, scorer, folder, command, cases="cases.jsonl"):
    done = world.run(sys.executable, scorer, folder, "--cases", cases, "--command", command, timeout=3600)
    assert not done.stderr, f"the embedded model stood in for ollama: {done.stderr}"
    return json.loads(done.stdout)


def sample(world, folder, size):
    lines = (folder / "cases.jsonl").read_text("utf-8").splitlines(keepends=True)
    size = min(size, len(lines))
    cases = world.write("sample/cases.jsonl", "".join(lines[at * len(lines) // size] for at in range(size)))
    shutil.copy(folder / "fleets.json", cases.parent)
    return cases.parent


def show(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=lambda path: Path(path).resolve())
    parser.add_argument("--sample", type=int, default=12, help="cases for the parsers that use ollama")
    parser.add_argument("--only", type=lambda names: names.split(","), default=PARSERS)
    parser.add_argument("--everyday", action="store_true", help="sample the cases over all verbs")
    parser.add_argument("--model", default=MODEL)
    args = parser.parse_args()
    scorer, medians = args.folder / "score.py", {}
    show("parser", *COLUMNS)
    show(*["---"] * (len(COLUMNS) + 1))
    with World() as world, serving(world, args.model) as host:
        for cases in SETS if "embedded" in args.only else ():
            file = args.folder / cases
            figures = score(world, scorer, file.parent, "tess parse --parser embedded", file.name)
            show(f"embedded, {cases}", *(figures[column] for column in COLUMNS))
        some = sample(world, args.folder / "everyday" if args.everyday else args.folder, args.sample)
        plain = shlex.join([sys.executable, str(args.folder / "plain_ollama.py"), args.model, host])
        for name in (name for name in PARSERS if name in args.only):
            command = plain if name == "plain" else f"tess parse --parser {name}"
            if name in ("plain", "ollama"):
                world.run(*shlex.split(command), stdin='{"text": "hello", "sessions": [], "last": null}\n', timeout=600)
            figures = score(world, scorer, some, command)
            medians[name] = figures["ms_p50"]
            show(f"{name}, sample", *(figures[column] for column in COLUMNS))
    if {"plain", "embedded"} <= medians.keys():
        print(f"\nAt the median, embedded is {medians['plain'] / medians['embedded']:.0f} times faster than plain.")


if __name__ == "__main__":
    main()
