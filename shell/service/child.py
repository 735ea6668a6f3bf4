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
from contextlib import suppress

from ...base import files
from ...base.errors import TessError
from ...base.program import module_command
from ...sessions.store import records
from ...sessions.system import service, tmux
from . import log

FAILED = 70  # and it has logged why


def start(job: str, function: str, key: str, limit: int, env: Mapping[str, str] | None) -> "subprocess.Popen[bytes]":
    command, pipe = [*module_command("tess.shell.service.child"), job], subprocess.PIPE
    process = subprocess.Popen(command, env=service.plain_environment(), stdin=pipe, start_new_session=True)
    assert process.stdin
    with process.stdin:
        process.stdin.write(json.dumps([function, key, limit, env]).encode())
    return process


def plain_path() -> str:
    """The fixed PATH, after the folder of any tmux that holds sessions and lies elsewhere."""
    fixed, found = service.plain_environment()["PATH"].split(os.pathsep), set()
    with suppress(TessError):
        panes = (record.launch.pid for record in records.open_sessions() if record.launch.pid and not record.stopped)
        found = {os.path.dirname(program) for program in map(tmux.program_above, panes) if program}
    return os.pathsep.join([*sorted(found.difference(fixed)), *fixed])


def _run(job: str, function: str, key: str, limit: int, env: Mapping[str, str] | None) -> None:
    signal.alarm(limit)  # its own, so that the limit holds when the service is killed
    if env:
        from ...sessions.panes import environment

        home = os.environ["HOME"]
        os.environ.clear()
        os.environ.update(env, HOME=home)
        os.umask(int(os.environ.pop(service.UMASK, 0o077)))
        for name in os.environ.keys() - (own := environment.inherited()).keys():
            del os.environ[name]
        os.environ.update(own)
    else:
        os.environ["PATH"] = plain_path()
    with files.appending(service.file("runs")) as runs:  # a killed service's child may still be at it
        fcntl.lockf(runs, fcntl.LOCK_EX, 1, zlib.crc32(json.dumps([job, key]).encode()))
        pkgutil.resolve_name(function)(key)


if __name__ == "__main__":
    with log.errors_of(sys.argv[1]):
        if orders := sys.stdin.buffer.read():
            _run(sys.argv[1], *json.loads(orders))
        sys.exit(0)
    sys.exit(FAILED)
