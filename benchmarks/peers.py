"""tess beside hcom and imbue-mngr, each running real Claude Code against the mock model in a home of its own.

    tests/sandbox python -m benchmarks.peers FOLDER_WITH_HCOM_AND_MNGR [SESSIONS] [TOOL...]

Spawning and messaging are timed from the command's start until it has ended and the model has had the text. "Read" is
the part of a message's time until the model had it, by the mock's log. Listing is the whole process. "prompt" is tess
with the same commands as lines at its prompt. Each figure is a median in milliseconds. hcom makes no worktree; the
others do.
"""

import json
import shlex
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

from benchmarks import at_the_prompt
from benchmarks.timing import median_ms, move_into, once_ms, table
from tests.support.world import World, until

NOTICES_THAT_STOP_MNGR = ("effortCalloutDismissed", "hasAcknowledgedCostThreshold")


def commands(folder):
    hcom, mngr = Path(folder, "hcom"), Path(folder, "mngr")
    return {
        "tess": (
            lambda name, text: ["tess", "claude", name, text],
            lambda name, text: ["tess", "tell", name, "--", text],
            ["tess", "status"],
        ),
        "hcom": (
            lambda name, text: [hcom, "claude", "--terminal", "tmux", "--tag", name, "--hcom-prompt", text],
            lambda name, text: [hcom, "send", "--from", "user", f"@{name}-", "--", text],
            [hcom, "list"],
        ),
        "mngr": (
            lambda name, text: [mngr, "create", name, "claude", "--no-connect", "--message", text],
            lambda name, text: [mngr, "message", name, "--message", text],
            [mngr, "list"],
        ),
    }


def measure(folder, tool, sessions):
    spawn, message, listing = commands(folder)["tess" if tool == "prompt" else tool]
    with World() as world:
        world.use_claude()
        world.env["PATH"] += f":{folder}"
        answers = json.loads((world.home / ".claude.json").read_text())
        world.write(".claude.json", json.dumps(answers | dict.fromkeys(NOTICES_THAT_STOP_MNGR, True)))
        log = world.write("model.jsonl", "")
        move_into(world)

        def run(words):
            return at_the_prompt.take(shlex.join(words[1:])) if tool == "prompt" else world.run(*words)

        def delivered(command, name, text):
            start = log.stat().st_size

            def read_at():
                with log.open("rb") as requests:
                    requests.seek(start)
                    whole = (line for line in requests if text.encode() in line and line.endswith(b"\n"))
                    return next((json.loads(line)["time"] for line in whole), None)

            began = time.time()
            took = once_ms(run, command(name, text))
            read = (until(read_at, 60, f"{command(name, text)} never reached the model") - began) * 1000
            time.sleep(3)  # until that turn is over
            return max(took, read), read

        names = [f"job{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"[:sessions]]
        spawns = [delivered(spawn, name, f"first words for {name}")[0] for name in names]
        messages, read = zip(*(delivered(message, name, f"more words for {name}") for name in names), strict=True)
        return tool, *map(statistics.median, (spawns, messages, read)), median_ms(lambda: run(listing), 7)


def main(folder, sessions=5, *tools):
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rows = pool.map(measure, repeat(folder), tools or ["prompt", *commands(folder)], repeat(int(sessions)))
        table([f"{sessions} sessions, ms", "spawn", "message", "read", "list"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
