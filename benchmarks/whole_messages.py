"""How many prompts that people really wrote to agents arrive whole when they are said through tess.

    tests/sandbox python -m benchmarks.whole_messages CORPUS [--prompts 400]

CORPUS is a gzipped file of JSON lines, each a session with `turns` of `role` and `text`. An evenly spaced sample of the
user's turns is said after each opening. A prompt is whole if the one step has the right verb and target and all of its
words, and its question mark if it ends with one. "Please", "to" and the like do not count at either end.
"""

import argparse
import gzip
import json
import re
import subprocess
from collections import Counter
from pathlib import Path

from tess.intents.dialogue.pipeline import MAX_CHARACTERS

FLEET = [
    {"name": "invoice-pdf", "agent": "claude", "state": "idle", "task": "render invoices as PDF"},
    {"name": "map-tiles", "agent": "gemini", "state": "working", "task": "cache the map tiles"},
]
OPENINGS = {
    "tell invoice-pdf ": {"verb": "tell", "session": "invoice-pdf"},
    "tell invoice-pdf: ": {"verb": "tell", "session": "invoice-pdf"},
    "new codex session: ": {"verb": "spawn", "agent": "codex"},
}
CARRIERS = r"(?:(?:to|that|please|for|about|on|the|an?|thanks)\b ?)*"


def prompts(corpus, count):
    with gzip.open(corpus, "rt", encoding="utf-8") as lines:
        turns = [turn for line in lines for turn in json.loads(line)["turns"] if turn["role"] == "user"]
    texts = [text for turn in turns if len(words(text := turn["text"].strip())) > 0 and len(text) < MAX_CHARACTERS - 40]
    return [texts[at * len(texts) // count] for at in range(count)]


def words(text):
    return re.sub(rf"^{CARRIERS}|\b{CARRIERS}$", "", " ".join(re.findall(r"\w+", text.lower()))).strip()


def verdict(prompt, wanted, plan):
    step = dict(plan["steps"][0]) if len(plan["steps"]) == 1 else {}
    text = step.pop("text", "")
    if step == wanted and words(text) == words(prompt) and (text.endswith("?") or not prompt.endswith("?")):
        return "whole" if plan["outcome"] == "run" else "whole, asked"
    sent = plan["outcome"] == "run" and any("text" in step for step in plan["steps"])
    return "cut and sent" if sent else "cut, asked or not sent"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--prompts", type=int, default=400)
    args = parser.parse_args()
    sample = prompts(args.corpus, args.prompts)
    for opening, wanted in OPENINGS.items():
        lines = "".join(json.dumps({"text": opening + prompt, "sessions": FLEET}) + "\n" for prompt in sample)
        command = ["tess", "parse", "--parser", "embedded"]
        replies = subprocess.run(command, input=lines, capture_output=True, text=True, check=True, timeout=1800)
        plans = map(json.loads, replies.stdout.splitlines())
        counts = Counter(verdict(prompt, wanted, plan) for prompt, plan in zip(sample, plans, strict=True))
        whole = (counts["whole"] + counts["whole, asked"]) / len(sample)
        print(f"{opening!r:24} {whole:.1%} whole", dict(sorted(counts.items())), flush=True)


if __name__ == "__main__":
    main()
