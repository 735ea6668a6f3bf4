"""The socket and the main loop. A request wakes a job or asks how things are; none runs a verb."""

import json
import os
import queue
import socket
import threading
import time
from contextlib import suppress

from ...base.errors import TessError
from ...sessions import store
from ...sessions.rights import callers
from ...sessions.system import processes, service
from ...sessions.system.service import Message
from . import log
from .jobs import JOBS
from .scheduler import Environment, Scheduler, Wake

LINGER_SECONDS = 15
STUCK_SECONDS = 120  # with its loop held up for this long it stops answering, and so is replaced
INSTALL_SECONDS = 5  # a new tess is left this long for the rest of its files to arrive


def vetted(request: Message, pid: int) -> Environment | None:
    """The request's environment, unless an agent or the service itself is behind it, or its process has gone."""
    env = {str(name): str(value) for name, value in dict(request.get("env") or {}).items()}
    with suppress(TessError):
        if env and not service.is_plain(env) and not callers.agent_behind(pid, env) and processes.ancestry(pid):
            return env
    return None


class Server:
    def __init__(self) -> None:
        self._scheduler, self._installed = Scheduler(JOBS), service.installed()
        self._wakes: queue.Queue[Wake] = queue.Queue()
        self._door, self._leaving = threading.Lock(), False
        self._marked: bool | None = None
        self._store, self._ticked = 0, time.monotonic()

    def serve(self, first: Message) -> list[Wake]:
        """Until there is nothing to do, or a later tess takes over. Returns what that one has to be given."""
        self._answer(first, first["env"])
        service.file("wanted").touch(0o600)
        with socket.socket(socket.AF_UNIX) as listener:
            service.file("socket").unlink(missing_ok=True)
            with service.address() as path:
                listener.bind(path)
            listener.listen(64)
            threading.Thread(target=self._listen, args=(listener,), daemon=True).start()
            log.write(f"started as process {os.getpid()}")
            try:
                return self._loop()
            finally:
                service.file("socket").unlink(missing_ok=True)

    def _loop(self) -> list[Wake]:
        busy_at = time.monotonic()
        while service.file("wanted").exists():
            self._ticked = time.monotonic()
            with suppress(queue.Empty):
                self._scheduler.wake(*self._wakes.get(timeout=self._scheduler.pause))
                while True:
                    self._scheduler.wake(*self._wakes.get_nowait())
            self._follow_the_store()
            if self._scheduler.tick():
                busy_at = time.monotonic()
            self._mark(self._scheduler.lacking)
            with self._door:
                if not self._wakes.empty():
                    continue
                if self._leaving or self._is_replaced():
                    log.write("gave way to a tess that was installed later")
                    if not self._leaving:
                        service.start({"env": None})
                    self._leaving = True
                    return self._scheduler.held()
                if time.monotonic() - busy_at > LINGER_SECONDS:
                    self._leaving = True
                    service.file("wanted").unlink(missing_ok=True)
                    log.write("left, with nothing to do")
                    break
        return []

    def _is_replaced(self) -> bool:
        with suppress(FileNotFoundError):
            return self._installed < service.installed() < time.time_ns() - INSTALL_SECONDS * 10**9
        return False

    def _follow_the_store(self) -> None:
        """`doctor --fix` puts a new file in a damaged one's place."""
        with suppress(OSError):
            if self._store != (inode := store.file().stat().st_ino):
                self._store = inode
                store.disconnect()

    def _mark(self, lacking: bool) -> None:
        """Have the user's next command hand over its environment."""
        if lacking != self._marked:
            self._marked = lacking
            with suppress(OSError):
                service.file("lacking").touch(0o600) if lacking else service.file("lacking").unlink()

    def _listen(self, listener: socket.socket) -> None:
        while listener.fileno() >= 0:
            with suppress(OSError):
                threading.Thread(target=self._attend, args=(listener.accept()[0],), daemon=True).start()

    def _attend(self, connection: socket.socket) -> None:
        with log.errors_of("a request"), suppress(ConnectionError), connection, connection.makefile("rb") as lines:
            connection.settimeout(10)
            pid = service.peer(connection)
            if not (line := lines.readline(service.MAX_BYTES)):
                return
            request = json.loads(line)
            env = vetted(request, pid)
            if env and request["installed"] > self._installed:  # an agent's word for that counts for nothing
                self._leaving = True
            if answer := self._answer(request, env):
                connection.sendall(json.dumps(answer).encode() + b"\n")

    def _answer(self, request: Message, env: Environment | None) -> Message | None:
        if time.monotonic() - self._ticked > STUCK_SECONDS:
            return None
        with self._door:
            if self._leaving:
                return None
            if "job" in request:
                self._wakes.put(Wake(str(request["job"]), str(request["key"]), env, bool(request.get("runs", True))))
        return {"pid": os.getpid(), "troubles": dict(self._scheduler.troubles)}
