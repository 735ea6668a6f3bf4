"""`tess team` with ten Claude Code sessions, beside ten bare launches.

A bare launch is `git worktree add` and then `tmux new-session claude PROMPT`; all ten start at once. Either side is
timed from its first command until the mock model has had all ten prompts and, for tess, until the command has ended
as well. The sides take turns, each round in a new home, and the figures are medians.

    tests/sandbox python -m benchmarks.team [SESSIONS] [ROUNDS]
"""

import json
import re
import statistics
import sys
import time

from tests.support.world import World, until

BARE = 'git worktree add -q -b "$1" "$2" && tmux new-session -d -c "$2" claude "$3"'


def with_tess(world, prompts):
    team = {"agents": [{"name": name, "tool": "claude", "prompt": prompt} for name, prompt in prompts.items()]}
    world.tess("team", "-", stdin=json.dumps(team))


def bare(world, prompts):
    def launch(name):
        return world.start("sh", "-c", BARE, "sh", name, world.home / "worktrees" / name, prompts[name])

    # git can trip over a worktree that is being added at the same moment.
    for name, process in [(name, launch(name)) for name in prompts]:
        if process.wait():
            world.git("branch", "-D", name, code=None)
            assert not launch(name).wait()


def seconds(launch, size):
    with World() as world:
        world.use_claude()
        world.tmux("new-session", "-d", "cat")
        log, prompts = world.write("model.jsonl", ""), {f"s{at}": f"SAY: task-{at}-end" for at in range(size)}
        began = time.perf_counter()
        launch(world, prompts)
        until(lambda: len(set(re.findall(rb"task-\d+-end", log.read_bytes()))) == size, 120)
        return time.perf_counter() - began


def main(size=10, rounds=3):
    times = [(seconds(with_tess, size), seconds(bare, size)) for _ in range(rounds)]
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    print("| sessions | tess team, s | bare launches, s | ratio |\n| --- | --- | --- | --- |")
    print(f"| {size} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
