"""The `tess` command. It imports next to nothing until it knows that the service will not run it."""

import os
import sys

from ..sessions.reserved import DOOR_VARIABLE
from ..sessions.system import warm


def program() -> int:
    if door := os.environ.get(DOOR_VARIABLE):
        from ..sessions.guards.sandbox.door import call

        return call(door, "tess", sys.argv[1:])
    try:
        if (code := warm.run(warm.COMMANDS, "tess.shell.command:main", sys.argv[1:])) is not None:
            os._exit(code)
        import atexit
        import gc

        gc.set_threshold(50_000)  # loading makes many objects and next to no garbage
        atexit.register(gc.freeze)  # or Python walks them all on its way out
        atexit.register(_abandon_threads, code := main())
    except KeyboardInterrupt:
        return warm.INTERRUPTED
    return code


def main() -> int:
    """Run it in this process."""
    from . import command

    return command.main(*sys.argv[1:])


def _abandon_threads(code: int) -> None:
    """Python ends a background thread by unwinding it, which aborts the process if that thread is loading a model."""
    if (threading := sys.modules.get("threading")) and threading.active_count() > 1:
        try:
            sys.stdout.flush()
        finally:
            os._exit(code)
