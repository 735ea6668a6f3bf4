"""What the service costs while it watches, how soon it notifies, and what hosts add to `status`.

The share of a core counts the service, its children and the tmux server over 20 s with 30 quiet terminals. A
notification is timed from the kill of a pane, after the fleet has gone quiet, until a stand-in for notify-send has run.
The host is a real sshd on loopback; the one that is down takes the connection and never answers.

    tests/sandbox python -m benchmarks.watching
"""

import json
import socket
import statistics
import time

import psutil

from benchmarks.timing import once_ms
from tests.support import agents, sshd
from tests.support.world import World, until

SESSIONS, QUIET_SECONDS, RUNS = 30, 20, 5


def service(world):
    agents.stand_in(world, "notify-send", "#!/bin/sh\necho >>~/shown\n")
    shown, team = world.write("shown", ""), {"agents": [{"name": "t", "tool": "terminal", "count": SESSIONS}]}
    rows = world.json("team", "-", stdin=json.dumps(team), cwd=world.repo)
    pids = (world.json("watch", "on")["pid"], int(world.tmux("display", "-p", "#{pid}")))

    def used():
        return sum(sum(psutil.Process(pid).cpu_times()[:4]) for pid in pids)

    def notified(pane):
        before = shown.stat().st_size
        world.tmux("kill-pane", "-t", pane)
        until(lambda: shown.stat().st_size > before)

    time.sleep(10)
    before = used()
    time.sleep(QUIET_SECONDS)
    yield f"the service, watching {SESSIONS} quiet sessions", f"{(used() - before) / QUIET_SECONDS:.2%} of a core"
    delays = []
    for at, row in enumerate(rows[:RUNS]):
        time.sleep(4 + at / RUNS)
        delays.append(once_ms(lambda row=row: notified(row["pane"])))
    yield "a notification, median and worst", f"{statistics.median(delays):.0f} ms, {max(delays):.0f} ms"
    world.tess("watch", "off")


def hosts(world):
    def median(*words):
        return f"{statistics.median(once_ms(lambda: world.tess(*words)) for _ in range(RUNS)):.0f} ms"

    yield "status, no hosts", median("status")
    with sshd.machine(world), socket.create_server(("127.0.0.1", 0)) as silent:
        yield "status, first connection to a host", f"{once_ms(lambda: world.tess('status')):.0f} ms"
        yield "status, shared connection", median("status")
        sshd.ssh_host(world, "silent", silent.getsockname()[1])
        yield "status, with a host that is down", median("status")


def main():
    print("| what | figure |\n| --- | --- |")
    with World() as world:
        for part in (service, hosts):
            for what, figure in part(world):
                print(f"| {what} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
