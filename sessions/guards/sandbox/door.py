"""The way out of a sandbox, for `tess` itself and for a reviewer's `gh`.

The doorkeeper is a child of the agent and ends with it. It runs a command with the caller's input and output, but with
the session's own environment, so that nothing inside can pass for the user.
"""

import json
import os
import socket
import sys
import time
from collections.abc import Sequence
from contextlib import chdir, suppress

from . import plan as plans
from .plan import Plan

REFUSED = 126
OPENING_SECONDS = 20
_PASSED_ON = ("GH_REPO", "NO_COLOR", "COLUMNS")


def call(door: str, program: str, arguments: Sequence[str]) -> int:
    """Have the doorkeeper run a program, and return its exit status."""
    request = json.dumps([program, list(arguments), os.getcwd(), dict(os.environ)]).encode() + b"\n"
    deadline = time.monotonic() + OPENING_SECONDS
    with socket.socket(socket.AF_UNIX) as line:
        try:
            with chdir(os.path.dirname(door)):  # a socket's path must be short
                while not os.path.exists(door) and time.monotonic() < deadline:
                    time.sleep(0.02)
                line.connect(os.path.basename(door))
            socket.send_fds(line, [b"."], [0, 1, 2])
            line.sendall(request)
            return (line.recv(1) or b"\1")[0]
        except OSError as error:
            sys.stderr.write(f"tess: {program} cannot be reached from this sandbox: {error.strerror}\n")
            return 1


def keep(plan: Plan) -> None:
    import signal
    import threading

    signal.signal(signal.SIGINT, lambda *_: None)  # it is the agent's
    agent = os.getppid()
    with socket.socket(socket.AF_UNIX) as door:
        os.chdir(plan.folder)
        door.bind("opening")
        door.listen()
        os.rename("opening", plan.door)
        door.settimeout(5)
        while os.getppid() == agent != 1:
            with suppress(TimeoutError):
                threading.Thread(target=_serve, args=(plan, door.accept()[0]), daemon=True).start()


def _serve(plan: Plan, line: socket.socket) -> None:
    with line, suppress(OSError, ValueError):
        streams = socket.recv_fds(line, 1, 3)[1]
        try:
            program, arguments, folder, env = json.loads(line.makefile("rb").readline())
            try:
                code = _run(line, streams, *_command(plan, program, arguments, folder, env))
            except OSError as error:
                os.write(streams[2], f"tess: {error}\n".encode(errors="replace"))
                code = REFUSED
        finally:
            for stream in streams:
                os.close(stream)
        line.sendall(bytes([code if code >= 0 else 128 - code]))


def _command(
    plan: Plan, program: str, arguments: list[str], folder: str, env: dict[str, str]
) -> tuple[list[str], dict[str, str], str]:
    import shlex

    from ....base.program import module_command
    from .. import reading
    from . import enter

    if program == "shell" and plan.program:
        harmless = {name: value for name, value in env.items() if not name.startswith(("LD_PRELOAD", "LD_AUDIT"))}
        return *enter.inside(plan, arguments, folder, harmless), folder
    start = {"tess": module_command(), "gh": [plan.gh] if plan.readonly else []}.get(program)
    if not start:
        raise PermissionError(f"{program} does not run outside this sandbox.")
    if plan.readonly and not reading.only_reads(shlex.join([program, *arguments])):
        raise PermissionError(f"this session is read-only, so it may run only those {program} commands that read.")
    own = {**os.environ, **{name: env[name] for name in _PASSED_ON if name in env}}
    # A repository that it made for itself could hold settings that run a program.
    lasting = os.path.isdir(folder) and not plans.lies_in(folder, plan.scratch)
    return [*start, *arguments], own, folder if lasting else os.environ["PWD"]


def _run(line: socket.socket, streams: Sequence[int], argv: list[str], env: dict[str, str], folder: str) -> int:
    """It has no time-out of its own, and ends when its caller does."""
    import signal
    import subprocess
    import threading

    def end_with_caller() -> None:
        with suppress(OSError):
            line.recv(1)
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGTERM)

    stdin, stdout, stderr = streams
    child = subprocess.Popen(
        argv, env=env, cwd=folder, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
    )
    threading.Thread(target=end_with_caller, daemon=True).start()
    return child.wait()


def main(folder: str, program: str = "", *arguments: str) -> None:
    if program:
        sys.exit(call(f"{folder}/door", program, arguments))
    if plan := plans.load(folder):
        keep(plan)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(*sys.argv[1:])
    sys.exit(130)
