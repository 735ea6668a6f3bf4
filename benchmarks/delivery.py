"""Messages to real agents, with random settings and in random states: does each arrive once, and is each report true?

    tests/sandbox python -m benchmarks.delivery [COUNT] [--agents claude,codex] [--seed N] [--settings vim,theme|all]

The messages are shared among the agents, in sittings of 20. Each sitting has a new home, with each of the agent's and
tmux's settings in tests/support/agent_settings.py drawn with a chance of 35%. The agent is put in a random state and
gets one to four messages. One in five is followed by `unsend`, and most turns end in an `interrupt` or a `deny`
with one.

The count is taken from the mock model's log. A message is lost or doubled unless the last request, which holds the
whole conversation, has it once, and spliced unless it stands there whole, alone and without the user's keys. It was
taken as an approval if a dialog closed or its command ran, a tool's result holds it, or another pane got keys. A report
is untrue if the model lacks what was called delivered or got what was called refused or withdrawn, if a working agent
was shown as anything else, or if an interrupt left its command running. A sitting that does not come to rest is stuck.
The exit status is 1 if any of that happened. tests/benchmarks/test_delivery.py plants each fault, and sees it counted.
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat

from benchmarks.delivery_audit import FAULTS
from benchmarks.delivery_sitting import STATES, Sitting
from benchmarks.timing import table
from tests.support.agents import BOTH, TYPED

SITTING = 20
OUTCOMES = ("delivered", "queued", "withdrawn", "refused")


def words(text):
    return [word for word in text.split(",") if word]


def numbers(text):
    return [int(word) for word in words(text)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("count", type=int, nargs="?", default=500)
    parser.add_argument("--agents", type=words, default=[*BOTH, *TYPED])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sittings", type=numbers, help="only these of each agent's sittings, counted from 1")
    parser.add_argument("--settings", type=words, help="these, instead of random ones")
    parser.add_argument(
        "--states", type=words, default=[], help=f"begin each sitting with these of {', '.join(STATES)}"
    )
    parser.add_argument("--jobs", type=int, default=1, help="sittings at once")
    args = parser.parse_args()

    shares = {agent: len(range(at, args.count, len(args.agents))) for at, agent in enumerate(args.agents)}
    plans = [(agent, first) for agent, share in shares.items() for first in range(0, share, SITTING)]
    plans = [(agent, first) for agent, first in plans if not args.sittings or first // SITTING + 1 in args.sittings]
    if not plans:
        parser.error("that leaves no sitting to run")
    sittings = [Sitting(agent, f"{args.seed} {first}", args.settings) for agent, first in plans]
    counts = [min(SITTING, shares[agent] - first) for agent, first in plans]
    with ProcessPoolExecutor(args.jobs, max_tasks_per_child=1) as pool:
        for one, found in zip(sittings, pool.map(Sitting.run, sittings, counts, repeat(args.states)), strict=True):
            one.sent, one.faults, one.notes = found
            heading = f"{one.agent}, {len(one.sent)} messages, with: {', '.join(one.settings) or 'defaults'}"
            print(heading, *one.notes, sep="\n  ", file=sys.stderr)

    rows = []
    for agent in args.agents:
        own = [sitting for sitting in sittings if sitting.agent == agent]
        sent, faults = [message for one in own for message in one.sent], sum((one.faults for one in own), Counter())
        said, steering = Counter(message.outcome for message in sent), sum(message.verb != "tell" for message in sent)
        rows.append((agent, len(sent), steering, *map(said.__getitem__, OUTCOMES), *map(faults.__getitem__, FAULTS)))
    table(("agent", "sent", "with an interrupt or a no", *OUTCOMES, *FAULTS), rows)
    return int(any(sitting.faults for sitting in sittings))


if __name__ == "__main__":
    sys.exit(main())
