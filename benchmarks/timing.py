"""What the benchmarks share."""

import os
import statistics
import time


def once_ms(action, *args, **options):
    began = time.perf_counter()
    action(*args, **options)
    return (time.perf_counter() - began) * 1000


def median_ms(action, runs=21):
    return statistics.median(once_ms(action) for _ in range(runs))


def move_into(world):
    """Make this process one of the world's."""
    os.environ.clear()
    os.environ.update(world.env)
    os.chdir(world.cwd)


def table(heading, rows):
    for row in (heading, ["---"] * len(heading), *rows):
        print("|", " | ".join(f"{cell:.0f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
    print(flush=True)
