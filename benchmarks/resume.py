"""`tess resume` beside fast-resume: ranking, speed and memory.

    tests/sandbox python -m benchmarks.resume HISTORY_FOLDER [--peer PATH_TO_FR] [--only ranking|samples|speed]

The folder holds a corpus, its make_home.py, queries.jsonl and samples/. The peer is `fr`, from `pip install
fast-resume` in an environment of its own. Times are medians of whole processes, with the files in the page cache.
Ranking is over 402 sessions, and speed over ten copies of them. tess encodes equal passages once, so the time to fill
in the copies' vectors is not that of 4,020 different sessions, and is not shown.
"""

import argparse
import json
import os
import shutil
import sys
import time
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median, quantiles

from tess.base.files import locked
from tess.sessions.history import choices, index
from tess.sessions.history.index import backlog
from tess.sessions.history.readers import DOCUMENTS, READERS
from tess.sessions.history.readers.reader import Reading
from tess.sessions.history.search.query import Search
from tess.sessions.system import service, warm
from tests.support.history import append, claude_turn, lines
from tests.support.world import World, until

ROOTS = {"claude": ".claude", "codex": ".codex", "gemini": ".gemini", "kimi": ".kimi-code"}
ROOTS["opencode"] = ".local/share/opencode"
TIMED_EVERY, TYPED_QUERIES = 4, 12
# A child's peak memory starts from its parent's, so a small process starts it.
METER = """import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


@contextmanager
def home(folder=None, *options):
    with World() as world:
        os.environ.update(world.env)
        if folder:
            world.run(sys.executable, folder / "make_home.py", world.home / "made", *options, timeout=600)
            for name in (".claude", ".codex"):
                (world.home / "made" / name).rename(world.home / name)
        yield world


def measured(world, *command):
    """The seconds and the peak megabytes of a whole process."""
    seconds, peak = map(float, world.run(sys.executable, "-S", "-c", METER, *command, timeout=600).stdout.split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def cold(world, *command):
    """On first use. The background job finds its lock taken, so that it does not run into the next measurement."""
    index.discard()
    with locked(index.folder() / "filling.lock"):
        return measured(world, *command)


def show(measure, ours, peers=""):
    print(f"| {measure} | {ours} | {peers} |", flush=True)


def accuracy(queries, found):
    ranks = [
        next((at for at, key in enumerate(keys, 1) if key in q["want"]), 99)
        for q, keys in zip(queries, found, strict=True)
    ]
    return f"{sum(rank == 1 for rank in ranks) / len(ranks):.2f} / {sum(rank <= 5 for rank in ranks) / len(ranks):.2f}"


def ranking(folder, peer, queries):
    with home(folder) as world:
        began = time.perf_counter()
        backlog.complete()
        show("complete index, 402 sessions", f"{time.perf_counter() - began:.0f} s")
        search = Search(READERS)
        found = {"tess": [[hit.document.key for hit in search.find(q["query"], 20)] for q in queries]}
        if peer:
            replies = (json.loads(world.run(peer, "--json", "--all", "--", q["query"]).stdout) for q in queries)
            found["peer"] = [[row["id"] for row in reply["sessions"]] for reply in replies]
    for kind in ("", *dict.fromkeys(q["kind"] for q in queries)):
        chosen = [at for at, q in enumerate(queries) if kind in ("", q["kind"])]
        figures = (accuracy([queries[at] for at in chosen], [keys[at] for at in chosen]) for keys in found.values())
        show(f"top-1 / top-5, {len(chosen)} {kind or 'in all'}", *figures)


def samples(folder, peer, queries):
    with home() as world:
        for agent, root in ROOTS.items():
            shutil.copytree(folder / "samples" / agent, world.home / root, copy_function=shutil.copyfile)
        readings = [(reader, source, Reading()) for reader in DOCUMENTS.values() for source in reader.sources()]
        for reader, source, reading in readings:
            list(reader.turns(source, reading))
        opened = sum(bool(reading.key) for *_, reading in readings)
        listed = len(world.json("resume", "--refresh"))
        show("sample transcripts", f"{opened} of {len(readings)} open; {listed} have words of their own")


def speed(folder, peer, queries):
    texts = [q["query"] for q in queries]
    with home(folder, "--copies", "10") as world:
        first = f"{measured(world, peer, '--json', '--limit', '10', '--', texts[0])[0]:.1f} s" if peer else ""
        show("first list, 4,020 sessions", f"{cold(world, 'tess', 'resume')[0]:.2f} s", first)
        seconds, memory = cold(world, "tess", "resume", "--json", texts[0])
        show("first search, 4,020 sessions in 495 MB", f"{seconds:.1f} s, {memory:.0f} MB", first)
        backlog.complete()
        until(lambda: not backlog.running())
        later_searches(world, peer, texts)
        times = keystrokes(texts[:: len(texts) // TYPED_QUERIES])
        show(
            "a keystroke's search, median / 95th percentile",
            f"{median(times):.0f} / {quantiles(times, n=20)[-1]:.0f} ms",
        )
    with home() as world:
        write_long_transcript(world)
        seconds, memory = cold(world, "tess", "resume", "--json", "needle")
        show("first search, one 200 MB transcript", f"{seconds:.1f} s, {memory:.0f} MB")


def later_searches(world, peer, texts):
    """Each query is new to the warm process, and tess and the peer take turns."""

    def compare(measure, queries, before=lambda: None, *prefix):
        ours, peers = [], []
        for text in queries:
            before()
            ours.append(measured(world, *prefix, "tess", "resume", "--json", "--", text)[0])
            peers += [measured(world, peer, "--json", "--limit", "10", "--", text)[0]] if peer else []
        show(measure, *(f"{median(runs) * 1000:.0f} ms" for runs in (ours, peers) if runs))

    world.tess("resume", "--json", "start the warm process")
    until(service.file(warm.COMMANDS).exists, 120)
    for text in texts[1::30]:
        world.tess("resume", "--json", "--", text)
    compare("`resume --json WORDS`, 4,020 sessions", texts[::TIMED_EVERY])
    live, numbers = next((world.home / ".claude/projects").glob("*/*.jsonl")), count()
    said = partial(claude_turn, "user")
    compare("when one has just grown", texts[2::10], lambda: append(live, lines(said(f"now do step {next(numbers)}"))))
    compare("with no warm process", texts[3::20], lambda: None, "env", "TESS_WARM_MINUTES=0")


def keystrokes(texts):
    browser, times = choices.Browser(Search(READERS)), []
    browser.warm()
    for text in texts:
        for end in range(1, len(text) + 1):
            began = time.perf_counter()
            browser.quickly(text[:end])
            times.append((time.perf_counter() - began) * 1000)
    return times


def write_long_transcript(world):
    """A tenth of it is prose, and the rest tool output."""
    output = {"type": "user", "message": {"content": [{"type": "tool_result", "content": "a line of a log\n" * 1060}]}}
    with world.write(".claude/projects/p/long.jsonl", lines(claude_turn("user", "find the needle"))).open("a") as file:
        for at in range(10_000):
            file.write(lines(claude_turn("assistant", f"Step {at} looks for it in the haystack again. " * 44), output))


def main():
    parts = {part.__name__: part for part in (samples, ranking, speed)}
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=lambda path: Path(path).resolve())
    parser.add_argument("--peer", default=shutil.which("fr"))
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    queries = [json.loads(line) for line in (options.folder / "queries.jsonl").read_text().splitlines()]
    show("measure", "tess", "fast-resume")
    show("---", "---", "---")
    for name, part in parts.items():
        if options.only in (None, name):
            part(options.folder, options.peer, queries)


if __name__ == "__main__":
    main()
