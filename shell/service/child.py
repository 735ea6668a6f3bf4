"""One run of a job, in a process of its own. Its environment comes through a pipe, and ends with it."""

import fcntl
import json
import os
import pkgutil
import signal
import subprocess
import sys
import zlib
from collections.abc import Mapping

from ...base.program import module_command
from ...sessions.system import service
from . import log

FAILED = 70  # and it has logged why


def start(job: str, function: str, key: str, limit: int, env: Mapping[str, str] | None) -> "subprocess.Popen[bytes]":
    command, pipe = [*module_command("tess.shell.service.child"), job], subprocess.PIPE
    process = subprocess.Popen(command, env=service.plain_environment(), stdin=pipe, start_new_session=True)
    assert process.stdin
    with process.stdin:
        process.stdin.write(json.dumps([function, key, limit, env]).encode())
    return process


def _run(job: str, function: str, key: str, limit: int, env: Mapping[str, str] | None) -> None:
    signal.alarm(limit)  # its own, so that the limit holds when the service is killed
    if env:
        from ...sessions.panes import environment

        home = os.environ["HOME"]
        os.environ.clear()
        os.environ.update(env, HOME=home)
        for name in os.environ.keys() - (own := environment.inherited()).keys():
            del os.environ[name]
        os.environ.update(own)
    with service.file("runs").open("a") as runs:  # a killed service's child may still be at it
        fcntl.lockf(runs, fcntl.LOCK_EX, 1, zlib.crc32(json.dumps([job, key]).encode()))
        pkgutil.resolve_name(function)(key)


if __name__ == "__main__":
    with log.errors_of(sys.argv[1]):
        if orders := sys.stdin.buffer.read():
            _run(sys.argv[1], *json.loads(orders))
        sys.exit(0)
    sys.exit(FAILED)
