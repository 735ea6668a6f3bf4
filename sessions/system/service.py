"""The doorway to tess's own service, which does all background work. Every command loads this, so it stays light."""

import os
import sys
from _thread import allocate_lock
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...base import files, paths, privacy
from ..reserved import LAUNCH_VARIABLE, LONGEST_ADDRESS

if TYPE_CHECKING:
    from socket import socket

Message = dict[str, Any]
ANSWER_SECONDS = 2
MAX_BYTES = 8_000_000
UMASK = "_TESS_UMASK"  # it travels with an environment
_MARK = "service"  # in a launch's place, so that no session takes the service for one of its processes
_OWN_PROGRAMS = ".local/bin", ".nix-profile/bin"
_PROGRAMS = (
    "/opt/homebrew/bin:/opt/local/bin:/home/linuxbrew/.linuxbrew/bin:/run/current-system/sw/bin:"
    "/usr/local/bin:/usr/bin:/bin"
)
_reading_umask = allocate_lock()


def wake(job: str = "", key: str = "") -> bool:
    """Have a job run for `key`, without waiting for it. False if there is no service and none can be started."""
    with _reading_umask:
        os.umask(umask := os.umask(0o077))
    request = {"job": job, "key": key, "env": {**os.environ, UMASK: str(umask)}}
    return ask(request) is not None or start(request)


def revive() -> None:
    """What every command does first: bring back a service that was cut off, or one that lacks a user's environment."""
    privacy.close_folders()
    with suppress(OSError):
        if file("wanted").exists() and (file("lacking").exists() or not running()):
            wake()


def running() -> bool:
    with files.locked(file("lock"), wait=False) as free:
        return not free


def ask(request: Message, seconds: float = ANSWER_SECONDS) -> Message | None:
    """The running service's answer, if it gives one."""
    import json
    import socket

    with suppress(OSError, ValueError), socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(seconds)
        with address() as path:
            connection.connect(path)
        peer(connection)
        connection.sendall(json.dumps(request | {"installed": installed()}).encode() + b"\n")
        with connection.makefile("rb") as answer:
            return dict(json.loads(answer.readline(MAX_BYTES)))
    return None


def start(request: Message) -> bool:
    """Start it apart from this process. The shell between leaves at once, so that it is nobody's child."""
    import json
    import subprocess

    from ...base.program import module_command

    command = ["/bin/sh", "-c", 'exec 3<&0; "$@" <&3 3<&- &', "sh", *module_command("tess.shell.service")]
    origin = {"parent": os.getppid() or 1, "installed": installed()}  # this process may be gone before it is looked at
    first, quiet = json.dumps(request | origin).encode(), subprocess.DEVNULL
    apart: dict[str, Any] = {"cwd": "/", "env": plain_environment(), "umask": 0o077, "start_new_session": True}
    with suppress(OSError, subprocess.SubprocessError):
        paths.private(file("wanted").parent)
        file("wanted").touch(0o600)
        subprocess.run(command, input=first, stdout=quiet, stderr=quiet, timeout=10, check=True, **apart)
        return True
    return False


def plain_environment() -> dict[str, str]:
    """What the service runs in, and any job that no user gave an environment. No caller chooses any of it but HOME."""
    home = Path.home()
    path = os.pathsep.join([*(str(home / folder) for folder in _OWN_PROGRAMS), _PROGRAMS])
    return {"HOME": str(home), "PATH": path, "XDG_RUNTIME_DIR": f"/run/user/{os.getuid()}", LAUNCH_VARIABLE: _MARK}


def is_plain(env: "dict[str, str] | None" = None) -> bool:
    return (env or os.environ).get(LAUNCH_VARIABLE) == _MARK


def peer(connection: "socket") -> int:
    """The process at the other end, which must be this user's."""
    import socket
    import struct

    if sys.platform == "darwin":  # LOCAL_PEERCRED and LOCAL_PEERPID
        uid, pid = struct.unpack_from("2I", connection.getsockopt(0, 1, 76))[1], connection.getsockopt(0, 2)
    else:
        pid, uid, _ = struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    if uid != os.getuid():
        raise PermissionError("the other end of the socket is another user's")
    return int(pid)


def installed() -> int:
    """When this tess was installed. Of two, the later one serves."""
    return os.stat(__file__).st_ctime_ns


@contextmanager
def address(path: Path | None = None) -> Iterator[str]:
    """A path to the socket, or another, that is short enough. It stays in the folder that no sandbox can see."""
    path = path or file("socket")
    if len(os.fsencode(path)) <= LONGEST_ADDRESS:
        yield str(path)
    elif sys.platform == "linux":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            yield f"/proc/self/fd/{folder}/{path.name}"
        finally:
            os.close(folder)
    else:
        with chdir(path.parent):
            yield path.name


def file(name: str) -> Path:
    return paths.state_dir() / "service" / name
