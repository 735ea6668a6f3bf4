"""tess beside hcom and imbue-mngr, each running real Claude Code against the mock model in a home of its own.

    tests/sandbox python -m benchmarks.peers FOLDER_WITH_HCOM_AND_MNGR [SESSIONS]

Spawning and messaging are timed from the command's start until it has ended and the model has had the text. Listing is
the whole process. Each figure is a median in milliseconds. hcom makes no worktree; the others do.
"""

import json
import statistics
import sys
import time
from pathlib import Path

from benchmarks.timing import median_ms, once_ms, table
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
    spawn, message, listing = commands(folder)[tool]
    with World() as world:
        world.use_claude()
        world.env["PATH"] += f":{folder}"
        answers = json.loads((world.home / ".claude.json").read_text())
        world.write(".claude.json", json.dumps(answers | dict.fromkeys(NOTICES_THAT_STOP_MNGR, True)))
        log = world.write("model.jsonl", "")

        def delivered(command, name, text):
            start = log.stat().st_size

            def arrived():
                with log.open("rb") as requests:
                    requests.seek(start)
                    return text.encode() in requests.read()

            def action():
                world.run(*command(name, text))
                until(arrived, 60, f"{command(name, text)} never reached the model")

            took = once_ms(action)
            time.sleep(3)  # until that turn is over
            return took

        names = [f"job{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"[:sessions]]
        spawns = [delivered(spawn, name, f"first words for {name}") for name in names]
        messages = [delivered(message, name, f"more words for {name}") for name in names]
        return statistics.median(spawns), statistics.median(messages), median_ms(lambda: world.run(*listing), 7)


def main(folder, sessions=5):
    rows = [(tool, *measure(folder, tool, int(sessions))) for tool in commands(folder)]
    table([f"{sessions} sessions, ms", "spawn", "message", "list"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
