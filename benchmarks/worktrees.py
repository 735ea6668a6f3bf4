"""The worktree verbs beside the plain git commands that they stand for, in a small and a 50,000-file repository.

Each figure is the median wall time of a whole process, with tess and git taking turns. Before `diff` and `done`, one
tracked file is edited and one is added. git's `worktree remove --force` deletes that work; `tess done` keeps it.

    tests/sandbox python -m benchmarks.worktrees [FILES]
"""

import statistics
import sys
import time
from collections import defaultdict

from benchmarks.timing import once_ms
from tests.support.world import World

ROUNDS = 3
STEPS = {"new": "worktree add", "diff": "status + diff", "done": "worktree remove"}


def fill(world, files):
    script = ["commit refs/heads/main\ncommitter Dev <dev@example.com> 0 +0000\ndata 4\nFill\nfrom refs/heads/main^0\n"]
    for number in range(files):
        path, text = f"pkg{number // 500}/mod{number // 25}/file{number}.py", f"value = {number}\n" * 20
        script.append(f"M 644 inline {path}\ndata {len(text)}\n{text}")
    world.git("fast-import", "--quiet", stdin="".join(script), cwd=world.repo)
    world.git("reset", "-q", "--hard", timeout=600)


def measure(files):
    times = defaultdict(list)
    with World() as world:

        def timed(key, *command, **options):
            began = time.perf_counter()
            world.run(*command, **options)
            times[key].append(time.perf_counter() - began)

        fill(world, files)
        world.git("push", "-q", "origin", "main", timeout=600)
        for number in range(ROUNDS):
            name, plain = f"f{number}", world.home / f"plain{number}"
            timed(("new", "git"), "git", "worktree", "add", "-b", plain.name, plain)
            timed(("new", "tess"), "tess", "new", name)
            for folder in (plain, world.home / "worktrees" / name / "app"):
                world.write(folder / "README.md", "edited\n")
                world.write(folder / "added.txt", "added\n")
            timed(("diff", "git"), "sh", "-c", "git status --short && git diff --stat main", cwd=plain)
            timed(("diff", "tess"), "tess", "diff", name)
            timed(("done", "git"), "git", "worktree", "remove", "--force", plain)
            timed(("done", "tess"), "tess", "done", name, "--yes")
            world.tess("clean", timeout=600)  # waits for the service, whose trimming would slow the next round
    return {key: statistics.median(values) * 1000 for key, values in times.items()}


def listing(worktrees=300):
    """Every third worktree has a commit of its own."""
    with World() as world:
        fill(world, 20)
        for number in range(worktrees):
            folder = world.home / f"worktrees/s{number}/app"
            world.git("worktree", "add", "-q", "-b", f"s{number}", folder)
            if not number % 3:
                world.commit(folder, "work.txt", str(number))
        world.tess("ls")
        time.sleep(5)  # for the warm process, and until the files count as settled
        first, *later = (once_ms(world.tess, "wt") for _ in range(8))
        cold = once_ms(world.tess, "wt", env={"TESS_WARM_MINUTES": "0"})
    print(f"wt of {worktrees}, in ms: first {first:.0f}, then {statistics.median(later):.0f}, cold {cold:.0f}\n")


def main():
    listing()
    print("| files | verb | tess, ms | git | git, ms | difference |\n| --- | --- | --- | --- | --- | --- |")
    for files in (20, int(sys.argv[1]) if sys.argv[1:] else 50_000):
        medians = measure(files)
        for verb, command in STEPS.items():
            ours, theirs = medians[verb, "tess"], medians[verb, "git"]
            print(f"| {files:,} | {verb} | {ours:.0f} | {command} | {theirs:.0f} | {ours - theirs:+.0f} |", flush=True)


if __name__ == "__main__":
    main()
