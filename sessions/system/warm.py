"""Having a process of the service, where everything is loaded already, do what this one was started for.

This runs before anything else is imported, so it uses only what Python has loaded by then. The other end is
shell/service/warm.py.
"""

import _socket
import marshal
import os
import sys

from ..reserved import LONGEST_ADDRESS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

JOB = "warm"
COMMANDS, HOOKS = "commands", "hooks"  # each kind has a process, so that none works for both the user and an agent
PATIENCE_SECONDS = 0.05  # for one that is busy: about what it costs to do without
IDLE_TRIES = 20  # one that is free and still silent is short of processor time, and this process would be too
QUIET_SECONDS = 0.1  # a command's words stay in `ps` no longer than they would while it loaded
INTERRUPTED, PIPE_CLOSED = 130, 141
THIS_TESS = __file__, sys.version, sys.getfilesystemencoding()
absent: set[str] = set()
"""The kinds that this process found not to be running."""
serving = False
"""Whether this is the warm process."""


class HandBack(BaseException):
    """The client has to run the command itself, from the start."""


def need_own_process() -> None:
    """Say this before taking over the terminal, or before a long wait, which would hold up the next caller."""
    if serving:
        raise HandBack


def address(kind: str) -> str:
    return os.path.expanduser(f"~/.local/state/tess/service/{kind}")


def run(kind: str, function: str, arguments: list[str]) -> "Any":
    """What the function returns there, with this process's environment, folder and streams.

    None if this process has to call it itself: nothing has been printed or read by then.
    """
    line = _socket.socket(_socket.AF_UNIX)
    try:
        return _attend(line) if _call(line, kind, function, arguments) else None
    finally:
        line.close()


def start(kind: str, first: str) -> None:
    """For next time, if it was found missing. `first` names what it should load ahead."""
    if kind in absent:
        from . import service

        absent.remove(kind)
        if idle_seconds():
            service.wake(JOB, first)


def idle_seconds() -> float:
    """How long one stays after its last caller. 0 if none is wanted, or the settings cannot be read."""
    from ...base import settings
    from ...base.errors import TessError

    try:
        return 60 * settings.number("WARM_MINUTES", 15)
    except (TessError, OSError):
        return 0


def send(line: _socket.socket, *message: object) -> None:
    data = marshal.dumps(message)  # type: ignore[arg-type]
    line.sendall(len(data).to_bytes(4) + data)


def receive(line: _socket.socket) -> "Any":
    return marshal.loads(_exactly(line, int.from_bytes(_exactly(line, 4))))


def _exactly(line: _socket.socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        if not (more := line.recv(min(size - len(data), 1 << 20))):
            raise ConnectionResetError
        data += more
    return bytes(data)


def _call(line: _socket.socket, kind: str, function: str, arguments: list[str]) -> bool:
    """The request waits for a greeting, so one that is given up on is never carried out later."""
    if not (sys.stdin and sys.stdout and sys.stderr):
        return False
    try:
        line.settimeout(PATIENCE_SECONDS)
        _connect(line, kind)
        _await_greeting(line, kind)
        line.settimeout(None)
        os.umask(umask := os.umask(0o077))
        terminals = [os.isatty(number) for number in range(3)]
        env = ({"COLUMNS": str(os.get_terminal_size(1).columns)} if terminals[1] else {}) | dict(os.environ)
        send(line, THIS_TESS, function, arguments, env, os.getcwd(), umask, terminals)
    except OSError:
        return False
    return True


def _await_greeting(line: _socket.socket, kind: str) -> None:
    for left in reversed(range(IDLE_TRIES)):
        try:
            receive(line)
            return
        except TimeoutError:
            if not left or os.path.exists(f"{address(kind)}.busy"):
                raise


def _connect(line: _socket.socket, kind: str) -> None:
    try:
        if os.stat(path := address(kind)).st_uid != os.getuid():
            raise PermissionError
        if len(os.fsencode(path)) <= LONGEST_ADDRESS:
            return line.connect(path)
        from . import service

        with service.address(service.file(kind)) as short:
            return line.connect(short)
    except (FileNotFoundError, ConnectionRefusedError):
        absent.add(kind)
        raise


def _attend(line: _socket.socket) -> "Any":
    title, begun = "", False
    while True:
        try:
            if title:
                _hide_if_slow(line, title)
            what, *parts = receive(line)
        except OSError:
            if not begun:
                return None
            what, parts = "failed", ["tess's service ended in the middle of this; run it again"]
        try:
            if what == "done":
                return parts[0]
            if what == "failed":
                raise OSError(0, parts[0])
            if what == "title":
                title = parts[0]
            else:
                begun = True
                send(line, os.read(0, parts[0])) if what == "read" else _write(*parts)
        except BrokenPipeError:
            return PIPE_CLOSED
        except OSError as error:
            sys.stderr.write(f"tess: {error.strerror}\n")
            return 1


def _write(number: int, data: bytes) -> None:
    while data:
        data = data[os.write(number, data) :]


def _hide_if_slow(line: _socket.socket, title: str) -> None:
    line.settimeout(QUIET_SECONDS)
    try:
        line.recv(1, _socket.MSG_PEEK)
    except TimeoutError:
        from ...base import privacy

        privacy.hide_arguments(title)
    finally:
        line.settimeout(None)
