"""The process that answers pure calls. It holds their models, and is ended when nobody has called for a while."""

import pkgutil
import select
import subprocess
import sys
import threading
import time
from contextlib import suppress

from ...base import paths, settings
from ...base.program import module_command
from ...sessions.reserved import SESSION_VARIABLE
from ...sessions.system import pure_calls, service
from . import log
from .jobs import PURE
from .scheduler import Environment

IDLE_SECONDS = 300
CALL_SECONDS = 60


class Warm:
    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._made_for: object = None
        self._turn, self._used = threading.Lock(), 0.0

    def call(self, function: str, data: str, env: Environment) -> str:
        """The packed result. Empty, for the caller to work out, while it is busy or has yet to load."""
        own = {name: env[name] for name in env if name.startswith(settings.PREFIX) and name != SESSION_VARIABLE}
        own |= service.plain_environment()
        wanted = own, {file: file.lstat().st_mtime_ns for file in paths.config_dir().rglob("*")}
        if function not in PURE or not self._turn.acquire(blocking=False):
            return ""
        if self._process and self._made_for == wanted:
            return self._exchange(function, data)
        self._made_for = wanted
        threading.Thread(target=self._exchange, args=(function, data, own), daemon=True).start()
        return ""

    def stays(self) -> bool:
        if not self._turn.acquire(blocking=False):
            return True
        if time.monotonic() - self._used > IDLE_SECONDS:
            self._end()
        self._turn.release()
        return bool(self._process)

    def _exchange(self, function: str, data: str, afresh_in: Environment | None = None) -> str:
        answer = ""
        with log.errors_of("a pure call"):
            if afresh_in:
                self._end()
                command, pipe = module_command("tess.shell.service.warm"), subprocess.PIPE
                self._process = subprocess.Popen(command, env=afresh_in, stdin=pipe, stdout=pipe, text=True)
            assert self._process and self._process.stdin and self._process.stdout
            print(function, "".join(data.split()), file=self._process.stdin, flush=True)
            if select.select([self._process.stdout], [], [], CALL_SECONDS)[0]:
                answer = self._process.stdout.readline().strip()
        if not answer:
            self._end()
        self._used = time.monotonic()
        self._turn.release()
        return answer

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


if __name__ == "__main__":
    from ...intents import table

    with log.errors_of("a pure call"):
        table.load("tess.shell.verbs")
        for line in sys.stdin:
            name, arguments = line.split()
            sys.stdout.write(pure_calls.packed(pkgutil.resolve_name(name)(*pure_calls.unpacked(arguments))) + "\n")
            sys.stdout.flush()
