"""What it costs to know the state of 30 real sessions, and how soon a change shows.

    tests/sandbox python -m benchmarks.states [SESSIONS]

Claude Code and Codex run against the mock model, two of the first for each of the second. Times are medians of 21
runs, and a unit is `python -c pass` in the same run. The feed's share of a core counts this process, its children and
the tmux server over 10 s, less what they use without it.
A transition is timed from the key or signal that causes it until a snapshot shows it.
"""

import json
import os
import signal
import statistics
import subprocess
import sys
import threading
import time

import psutil

from tess.base.program import module_command
from tess.sessions import events, fleet, launch, lookout, records
from tess.sessions.spec import Spec
from tests.support.agents import BOTH, use
from tests.support.user import ScriptedUser
from tests.support.world import World, until

RUNS = 21
FEED_SECONDS = 10


def median_ms(action):
    def once():
        began = time.perf_counter()
        action()
        return (time.perf_counter() - began) * 1000

    return statistics.median(once() for _ in range(RUNS))


def process_ms(*command, stdin=""):
    return median_ms(lambda: subprocess.run(command, input=stdin, text=True, stdout=subprocess.DEVNULL, check=True))


def costs():
    record = records.get("s0")
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git status"}}
    return {
        "python -c pass": process_ms(sys.executable, "-c", "pass"),
        "import libtmux": process_ms(sys.executable, "-c", "import libtmux"),
        "tess status": process_ms("tess", "status"),
        "a snapshot, as in the REPL": median_ms(fleet.snapshot),
        "the hook before a tool": process_ms(
            *module_command("tess.sessions.hook"), record.id, record.launch, stdin=json.dumps(call)
        ),
    }


def feed_share(world):
    server = psutil.Process(int(world.tmux("display", "-p", "#{pid}")))

    def used():
        return sum(os.times()[:4]) + sum(server.cpu_times()[:2])

    def share():
        before = used()
        time.sleep(FEED_SECONDS)
        return (used() - before) / FEED_SECONDS

    without, stop = share(), threading.Event()
    threading.Thread(target=lambda: list(events.follow(stop))).start()
    time.sleep(lookout.SETTLE_SECONDS + 1)
    following = share()
    stop.set()
    return following - without


def transitions(world, name):
    record = records.get(name)

    def timed(script, before, cause, after):
        world.tess("inject", name, script)
        until(lambda: fleet.row(name).state == before)
        time.sleep(1.5)  # a new dialog takes no keys
        began = time.perf_counter()
        cause()
        until(lambda: fleet.row(name).state == after)
        took = (time.perf_counter() - began) * 1000
        until(lambda: fleet.row(name).state in ("idle", "died"))
        return took

    def press(key):
        return lambda: world.tmux("send-keys", "-t", record.pane, key)

    return {
        "Yes in the pane": timed("ESCALATE: touch a; sleep 2", "blocked", press("Enter"), "working"),
        "No in the pane": timed("ESCALATE: touch b", "blocked", press("Escape"), "idle"),
        "Esc": timed("SLEEP: 30 ;; SAY: slow", "working", press("Escape"), "idle"),
        "kill -9": timed("SLEEP: 30 ;; SAY: slow", "working", lambda: os.kill(record.pid, signal.SIGKILL), "died"),
    }


def main(size=30):
    with World() as world:
        use(world, *BOTH)
        os.environ.clear()
        os.environ.update(world.env)
        specs = [Spec(f"s{at}", BOTH[at % 3 == 1], "SAY: hello", cwd=world.repo) for at in range(size)]
        for at in range(0, size, 5):
            assert all(row.turns for row in launch.spawn_all(ScriptedUser(), specs[at : at + 5]))
        until(lambda: all(row.state == "idle" for row in fleet.snapshot()))
        time.sleep(5)
        share, times = feed_share(world), costs()
        print(f"| with {size} sessions | ms | units |\n| --- | --- | --- |")
        for what, ms in times.items():
            print(f"| {what} | {ms:.1f} | {ms / times['python -c pass']:.1f} |")
        print(f"\nThe feed of events uses {share:.2%} of a core while they are quiet.\n")
        seen = [transitions(world, name) for name in ("s0", "s1")]
        print(f"| shown after, in ms | {' | '.join(BOTH)} |\n| --- | --- | --- |")
        for what in seen[0]:
            print(f"| {what} | {' | '.join(f'{each[what]:.0f}' for each in seen)} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
