"""A throwaway machine to try tess in by hand, with real agents on the mock model.

    tests/sandbox python -m tests.support.playground

Prints a tmux socket and a pane that holds a shell. Everything ends with this process, or after an hour.
"""

import os
import signal
import sys
import time

from tests.support.world import World

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with World() as world:
        world.use_claude()
        world.use_codex()
        world.use_github()
        pane = world.terminal("bash", "--norc")
        socket = world.tmux("display", "-p", "#{socket_path}")
        print(f"process {os.getpid()}, pane {pane}: tmux -S {socket} attach", flush=True)
        time.sleep(3600)
