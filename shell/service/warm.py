"""A process that stays loaded and runs commands, or hooks, one at a time for sessions/system/warm.py's thin client."""

import fcntl
import gc
import os
import pkgutil
import signal
import socket
import sys
import sysconfig
import tempfile
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from ...base import database, files, paths, per_command
from ...base.errors import TessError
from ...intents import table
from ...sessions.rights import callers
from ...sessions.system import brand, confinement, pure_calls, service, warm
from ..ui.visit import Gone, Visit
from . import log

LONGEST_CALL_SECONDS = 3600
LOOK_SECONDS = 5
PACKAGES = {
    warm.COMMANDS: ("shell", "intents", "sessions", "personal", "models", "base"),
    warm.HOOKS: ("sessions", "base"),
}
COMMAND, HOOK = "tess.shell.command:main", "tess.sessions.hook_events:main"
PURE = ("tess.intents.dialogue.pipeline:embedded_reading",)
"""What `pure_calls.call` may have it run. They read only their arguments, settings, config and models."""
_SEARCH = "tess.sessions.history.search.ranking:load_ahead"
AHEAD = {"ask": "tess.shell.ask:load_ahead", "resume": _SEARCH, "answer": _SEARCH}
"""What to load at once when this verb starts the process. All else is loaded by the first command that needs it."""


class Request(NamedTuple):
    tess: tuple[str, ...]
    function: str
    arguments: list[str]
    env: dict[str, str]
    folder: str
    umask: int
    terminals: list[bool]


def serve(first: str) -> None:
    """The job. Its key is `hooks`, or the verb that found no warm process."""
    kind = warm.HOOKS if first == warm.HOOKS else warm.COMMANDS
    with files.locked(service.file(f"{kind}.lock"), wait=False) as alone:
        if alone:
            Warm(kind, alone).serve(first)


class Warm:
    def __init__(self, kind: str, lock: int) -> None:
        self._kind, self._lock, self._file = kind, lock, service.file(kind)
        self._models: Path | None = None
        self._code = {file: os.stat(file).st_ctime_ns for file in _installed(PACKAGES[kind])}
        self._idle, self._modules, self._leaving = warm.idle_seconds(), 0, False
        warm.serving = True

    def serve(self, first: str) -> None:
        with socket.socket(socket.AF_UNIX) as listener:
            self._file.unlink(missing_ok=True)
            os.umask(0o077)  # each caller brings its own
            with service.address(self._file) as path:
                listener.bind(path)
            listener.listen(64)
            listener.settimeout(LOOK_SECONDS)
            with self._busy():
                self._load(first)
            used = time.monotonic()
            while not self._leaving and time.monotonic() - used < self._idle and self._file.exists():
                signal.alarm(LONGEST_CALL_SECONDS)
                self._tidy()
                with suppress(OSError), listener.accept()[0] as line:
                    used = time.monotonic() if self._attend(line) else used
            self._leave()

    def _load(self, first: str) -> None:
        pkgutil.resolve_name(HOOK if self._kind == warm.HOOKS else COMMAND)
        if self._kind == warm.COMMANDS:
            table.load("tess.shell.verbs")
            table.verbs()
            if first in AHEAD and not service.is_plain():
                with suppress(Exception):  # the command meets the same fault, and reports it
                    self._models = paths.model_dir()
                    pkgutil.resolve_name(AHEAD[first])()

    @contextmanager
    def _busy(self) -> Iterator[None]:
        """So that the next caller does not wait long."""
        (mark := self._file.with_suffix(".busy")).touch(0o600)
        try:
            yield
        finally:
            mark.unlink(missing_ok=True)

    def _leave(self) -> None:
        """At once, so that the next one can start while this one is still on its way out."""
        if self._lock:
            self._file.unlink(missing_ok=True)
            fcntl.flock(self._lock, fcntl.LOCK_UN)
        self._lock, self._leaving = 0, True

    def _attend(self, line: socket.socket) -> bool:
        """Whether it did the caller's work."""
        pid, value = service.peer(line), None
        alike = confinement.is_like_ours(pid)
        if alike is False:
            return False
        line.settimeout(1)
        warm.send(line)
        request = Request(*warm.receive(line))
        line.settimeout(None)
        visit = Visit(line, holding=self._kind == warm.COMMANDS)
        try:
            with suppress(warm.HandBack):
                if self._may_serve(request, pid, bool(alike)):
                    with self._busy(), _interruptible(line), _streams_of(visit, request.terminals):
                        value = _call(request)
                    visit.release()
            visit.send("done", value)
        except Gone:
            self._leave()  # it may have been stopped anywhere
        return value is not None

    def _may_serve(self, request: Request, pid: int, alike: bool) -> bool:
        """Also takes on the caller's environment, folder and session."""
        if request.tess != warm.THIS_TESS or request.env.get("HOME") != os.environ["HOME"]:
            return False
        if self._is_outdated():
            self._leave()
            return False
        with suppress(TessError, OSError, ValueError, IndexError):
            if self._kind == warm.HOOKS:
                if not (alike and request.function == HOOK):
                    return False
                brand.put(session := brand.read(pid) or request.arguments[2])
                _become(request)
                return brand.read() == session and bool(warm.idle_seconds())
            if request.function not in (COMMAND, *PURE) or callers.session_behind(pid, request.env):
                return False
            if not alike and callers.agent_behind(pid, request.env):
                return False
            _become(request)
            if not warm.idle_seconds():
                return False
            self._models = self._models or paths.model_dir()
            if self._models == paths.model_dir():
                return True
            self._leave()
        return False

    def _is_outdated(self) -> bool:
        with suppress(OSError):
            return any(os.stat(file).st_ctime_ns != changed for file, changed in self._code.items())
        return True

    def _tidy(self) -> None:
        """Between two callers, where nobody waits for it."""
        os.chdir("/")
        brand.remove()
        database.disconnect_all()
        per_command.forget()
        if self._modules != len(sys.modules):
            self._modules = len(sys.modules)
            gc.collect()
            gc.freeze()  # or a later command pays for walking all that is loaded


def _installed(packages: Iterable[str]) -> Iterator[str]:
    """What changes with tess or a library: every file of these packages, and the folders that pip adds to."""
    yield from filter(os.path.isdir, {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")})
    for package in packages:
        for folder, inner, names in os.walk(import_module(f"tess.{package}").__path__[0]):
            inner[:] = set(inner) - {"__pycache__"}
            yield from (f"{folder}/{name}" for name in names)


def _become(request: Request) -> None:
    os.chdir(request.folder)
    os.umask(request.umask)
    for name in os.environ.keys() - request.env.keys():
        del os.environ[name]
    os.environ.update(request.env.items() - os.environ.items())
    time.tzset()
    tempfile.tempdir = None
    per_command.forget()


def _call(request: Request) -> Any:
    function = pkgutil.resolve_name(request.function)
    if request.function in PURE:
        with log.errors_of("a pure call"), suppress(TessError):  # the caller meets the same fault, and reports it
            return pure_calls.packed(function(*pure_calls.unpacked(request.arguments[0])))
        return None
    try:
        return function(*request.arguments)
    except Exception:
        traceback.print_exc()
        return 1


@contextmanager
def _streams_of(visit: Visit, terminals: list[bool]) -> Iterator[None]:
    own = sys.stdin, sys.stdout, sys.stderr
    sys.stdin, sys.stdout, sys.stderr = map(visit.stream, range(3), terminals)
    Visit.current = visit
    try:
        yield
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        Visit.current = None
        sys.stdin, sys.stdout, sys.stderr = own


@contextmanager
def _interruptible(line: socket.socket) -> Iterator[None]:
    """The work ends with its caller, whatever ends that."""

    def look(*_: object) -> None:
        with suppress(BlockingIOError):
            with suppress(ConnectionError):
                if line.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT):
                    return
            signal.signal(signal.SIGIO, signal.SIG_IGN)
            raise Gone

    signal.signal(signal.SIGIO, look)
    fcntl.fcntl(line, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(line, fcntl.F_SETFL, fcntl.fcntl(line, fcntl.F_GETFL) | os.O_ASYNC)
    try:
        look()
        yield
    finally:
        signal.signal(signal.SIGIO, signal.SIG_IGN)
