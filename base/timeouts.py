"""Waiting for another program, but not for ever. One that is given up on is ended, with all that it started."""

import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from io import TextIOBase
from typing import IO, Any

GRACE_SECONDS = 2
LINGER_SECONDS = 2  # for which a program's pipes are read after it has ended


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
        if stdin:  # `Popen.communicate` would not go on writing after a time-out
            threading.Thread(target=_feed, args=(process.stdin, stdin), daemon=True).start()
            process.stdin = None
        return _output(process, seconds)
    finally:
        end(process)
        for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
            with suppress(OSError):
                pipe.close()


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with suppress(BrokenPipeError), pipe:
        pipe.write(data)


def _output(process: subprocess.Popen[Any], seconds: float) -> tuple[Any, Any]:
    """What it left running, as a git hook may, can hold its pipes open long after it has ended."""
    deadline = time.monotonic() + seconds
    while True:
        ended, left = process.poll() is not None, deadline - time.monotonic()
        try:  # the instance's own `communicate` may lead here
            return type(process).communicate(process, None, LINGER_SECONDS if ended else min(left, LINGER_SECONDS))
        except subprocess.TimeoutExpired as late:
            if ended:
                out, err = late.stdout or b"", late.stderr or b""
                is_text = isinstance(process.stdout, TextIOBase)
                return (out.decode(errors="replace"), err.decode(errors="replace")) if is_text else (out, err)
            if left <= LINGER_SECONDS and process.poll() is None:
                raise subprocess.TimeoutExpired(process.args, seconds) from None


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
