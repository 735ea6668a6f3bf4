"""How long `approve` takes at the prompt, of a dialog that has been open for three seconds.

    tests/sandbox python -m benchmarks.approvals [ROUNDS] [AGENT...]

The time runs until tess has seen the dialog go. Each time, the command that was approved must then have run.
"""

import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from benchmarks import at_the_prompt
from benchmarks.delivery_sitting import NAME, Sitting
from benchmarks.timing import move_into, once_ms, table
from tests.support.agents import BOTH, TYPED
from tests.support.world import World, until

OPEN_SECONDS = 3


def approve(sitting):
    sitting.enter("approval")
    time.sleep(OPEN_SECONDS)
    ms = once_ms(at_the_prompt.take, f"approve {NAME} --yes")
    until((made := sitting.folder / "approved").exists)
    made.unlink()
    sitting.settle()
    return ms


def measure(agent, rounds):
    sitting = Sitting(agent, "approvals", [])
    with World() as sitting.world:
        move_into(sitting.world)
        sitting.start()
        at_the_prompt.take("status")  # the first line loads the verbs
        times = [approve(sitting) for _ in range(rounds)]
    return agent, statistics.median(times), max(times)


def main():
    rounds, agents = int((sys.argv[1:] or [5])[0]), sys.argv[2:] or [*BOTH, *TYPED]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        table(("agent", "median, ms", "worst, ms"), pool.map(measure, agents, [rounds] * len(agents)))


if __name__ == "__main__":
    main()
