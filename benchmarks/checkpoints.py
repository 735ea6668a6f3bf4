"""What checkpoints add to an agent's hooks: the median wall time of the whole hook process, with them and without.

"Without" is the same hook for a session in a folder that is no checkout. Before each turn ten tracked files are edited
and two are added, and the turn edits three more.

    tests/sandbox python -m benchmarks.checkpoints [FILES] [ROUNDS]
"""

import json
import statistics
import sys
from collections import defaultdict

from benchmarks.timing import move_into, once_ms, table
from benchmarks.worktrees import fill
from tess.base.program import hook_command
from tess.sessions.store import records
from tess.sessions.store.records import Launch, Record
from tess.sessions.turns import log
from tests.support.world import World

WRITE = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}}
HOOKS = {
    "the prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "go on"},
    "the first tool that can write": WRITE,
    "each later tool": WRITE,
    "the end of the turn": {"hook_event_name": "Stop"},
}


def measure(files, rounds):
    times = defaultdict(list)
    with World() as world:
        fill(world, files)
        move_into(world)
        tracked = sorted(world.repo.rglob("*.py"))[:13]
        for name, folder in (("with", world.repo), ("without", world.home / "tmp")):
            records.add(Record(name, name, "claude", dir=str(folder), launch=Launch("mark")))
        for turn in range(rounds):
            for file in (*tracked[:10], world.repo / "new1.py", world.repo / "new2.py"):
                file.write_text(f"turn = {turn}  # {file.name}\n" * 100)
            for moment, payload in HOOKS.items():
                for name in ("with", "without"):
                    command = [*hook_command(), name, "mark"]
                    times[moment, name].append(once_ms(world.run, *command, stdin=json.dumps(payload)))
                for file in tracked[10:] if moment == "each later tool" else ():
                    file.write_text(f"edit = {turn}\n")
        assert all(turn.before and turn.after for turn in log.standing(records.get("with")))
    return {key: statistics.median(values) for key, values in times.items()}


def main():
    sizes, rounds = [int(sys.argv[1])] if sys.argv[1:] else [500, 5000, 50_000], int((sys.argv[2:] or [21])[0])
    for files in sizes:
        ms = measure(files, rounds)
        rows = [(hook, ms[hook, "with"], ms[hook, "without"], ms[hook, "with"] - ms[hook, "without"]) for hook in HOOKS]
        table((f"hook, with {files:,} files", "with, ms", "without, ms", "added, ms"), rows)


if __name__ == "__main__":
    main()
