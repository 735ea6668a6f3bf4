"""What it costs to follow 30 real sessions, and how soon a change shows.

    tests/sandbox python -m benchmarks.states [SESSIONS]

Claude Code and Codex run against the mock model, two of the first for each of the second. The feed's share of a
core counts this process, its children and the tmux server over 10 s, less what they use without it.
A transition is timed from the key or signal that causes it until a snapshot shows it.
"""

import os
import signal
import sys
import threading
import time

import psutil

from benchmarks.timing import move_into
from tess.sessions.fleet import events, snapshot
from tess.sessions.launch import spawn
from tess.sessions.panes import poller
from tess.sessions.spec import Spec
from tess.sessions.store import records
from tests.support.agents import BOTH, use
from tests.support.user import ScriptedUser
from tests.support.world import World, until

FEED_SECONDS = 10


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
    time.sleep(poller.SETTLE_SECONDS + 1)
    following = share()
    stop.set()
    return following - without


def transitions(world, name):
    record = records.get(name)

    def timed(script, before, cause, after):
        world.tess("inject", name, script)
        until(lambda: snapshot.row(name).state == before)
        time.sleep(1.5)  # a new dialog takes no keys
        began = time.perf_counter()
        cause()
        until(lambda: snapshot.row(name).state == after)
        took = (time.perf_counter() - began) * 1000
        until(lambda: snapshot.row(name).state in ("idle", "died"))
        return took

    def press(key):
        return lambda: world.tmux("send-keys", "-t", record.launch.pane, key)

    return {
        "Yes in the pane": timed("ESCALATE: touch a; sleep 2", "blocked", press("Enter"), "working"),
        "No in the pane": timed("ESCALATE: touch b", "blocked", press("Escape"), "idle"),
        "Esc": timed("SLEEP: 30 ;; SAY: slow", "working", press("Escape"), "idle"),
        "kill -9": timed(
            "SLEEP: 30 ;; SAY: slow", "working", lambda: os.kill(record.launch.pid, signal.SIGKILL), "died"
        ),
    }


def main(size=30):
    with World() as world:
        use(world, *BOTH)
        move_into(world)
        specs = [Spec(f"s{at}", BOTH[at % 3 == 1], "SAY: hello", cwd=world.repo) for at in range(size)]
        for at in range(0, size, 5):
            assert all(row.turns for row in spawn.several(ScriptedUser(), specs[at : at + 5]))
        until(lambda: all(row.state == "idle" for row in snapshot.take()))
        time.sleep(5)
        print(f"The feed of events uses {feed_share(world):.2%} of a core with {size} quiet sessions.\n")
        seen = [transitions(world, name) for name in ("s0", "s1")]
        print(f"| shown after, in ms | {' | '.join(BOTH)} |\n| --- | --- | --- |")
        for what in seen[0]:
            print(f"| {what} | {' | '.join(f'{each[what]:.0f}' for each in seen)} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
