"""How long `tess interrupt` takes: the whole command, which returns once it has seen the turn end.

    tests/sandbox python -m benchmarks.interrupts [ROUNDS] [AGENT...]

In a tool, the time runs until the tool's command has ended too. The exit status is 1 if any time is over a second.
"""

import statistics
import sys

from benchmarks.delivery_sitting import NAME, Sitting
from benchmarks.timing import move_into, once_ms, table
from tests.support.agents import BOTH, TYPED, heard
from tests.support.world import World, until

STATES = ("replying", "in a tool")
TARGET_MS = 1000


def interrupt(sitting):
    [ended] = sitting.world.json("interrupt", NAME)
    assert ended["outcome"] == "interrupted", ended
    until(lambda: not sitting.command())


def measure(sitting, state):
    sitting.enter(state)
    until(lambda: heard(sitting.world, str(sitting.gate)))
    ms = once_ms(interrupt, sitting)
    sitting.settle()
    assert not sitting.faults, sitting.notes
    return ms


def main():
    rounds, agents, rows = int((sys.argv[1:] or [3])[0]), sys.argv[2:] or [*BOTH, *TYPED], []
    for agent in agents:
        sitting = Sitting(agent, "interrupts", [])
        with World() as sitting.world:
            move_into(sitting.world)
            sitting.start()
            times = {state: [measure(sitting, state) for _ in range(rounds)] for state in STATES}
        rows += [(agent, state, statistics.median(ms), max(ms)) for state, ms in times.items()]
    table(("agent", "interrupted while", "median, ms", "worst, ms"), rows)
    return int(any(worst > TARGET_MS for *_, worst in rows))


if __name__ == "__main__":
    sys.exit(main())
