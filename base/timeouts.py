"""Waiting for another program, but not for ever. One that is given up on is ended, with all that it started."""

import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

GRACE_SECONDS = 2


def run(command: Sequence[str], seconds: float, stdin: str = "", **options: Any) -> subprocess.CompletedProcess[str]:
    """As `subprocess.run`, whose time-out leaves the program's children running. Output is captured, as text."""
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, **options)
    out, err = communicate(process, seconds, stdin.encode(errors="replace"))
    return subprocess.CompletedProcess(
        command, process.returncode, out.decode(errors="replace"), err.decode(errors="replace")
    )


def communicate(process: subprocess.Popen[Any], seconds: float, stdin: bytes | None = None) -> tuple[Any, Any]:
    """What a process printed by its end. Raises `subprocess.TimeoutExpired`."""
    try:
        return type(process).communicate(process, stdin, seconds)  # the instance's own may lead here
    finally:
        end(process)
        for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
            with suppress(OSError):
                pipe.close()


def end(process: subprocess.Popen[Any]) -> None:
    """SIGTERM comes first, on which git removes its lock files."""
    if process.poll() is not None:
        return
    import psutil

    family: list[psutil.Process] = []
    with suppress(psutil.Error):
        parent = psutil.Process(process.pid)
        family = [parent, *parent.children(recursive=True)]
    for member in family:
        with suppress(psutil.Error):
            member.terminate()
            member.resume()
    with suppress(subprocess.TimeoutExpired):
        process.wait(GRACE_SECONDS)
    for member in psutil.wait_procs(family[1:], GRACE_SECONDS)[1] + family[:1]:
        with suppress(psutil.Error):
            member.kill()
    with suppress(subprocess.TimeoutExpired):  # not even SIGKILL ends a process that waits for a dead disk
        process.wait(GRACE_SECONDS)
