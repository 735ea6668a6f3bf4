"""Run tess, and kill it with SIGKILL just before its Nth step: `killed.py N WORDS...`.

A step is a rename, a deletion from the journal, or a program that changes something. With N negative, it dies just
after starting that program instead, which then runs on without it.
"""

import os
import signal
import subprocess
import sys

from tess.shell import cli

CHANGING = {"worktree", "reset", "commit", "push", "update-ref", "checkout-index", "merge", "--update"}
CHANGING |= {"--input", "new-session", "new-window", "kill-pane"}


def main():
    wanted, steps = int(sys.argv.pop(1)), iter(range(1, 1000))

    def step():
        if next(steps) == abs(wanted):
            os.kill(os.getpid(), signal.SIGKILL)

    def audit(event, details):
        program = event == "subprocess.Popen" and not CHANGING.isdisjoint(details[1])
        journal = event == "os.remove" and str(details[0]).endswith(".json")
        if program or journal or (event == "os.rename" and "__pycache__" not in str(details[0])):
            step()

    def communicate(process, *args, original=subprocess.Popen.communicate, **options):
        if not CHANGING.isdisjoint(process.args):
            step()
        return original(process, *args, **options)

    if wanted > 0:
        sys.addaudithook(audit)
    else:
        subprocess.Popen.communicate = communicate
    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
