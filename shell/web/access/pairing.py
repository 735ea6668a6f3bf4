"""One-time codes, and the tokens that they earn. A code is only in this process's memory and on the user's screen."""

import json
import re
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ....base.errors import TessError
from ....sessions.rights import callers, devices
from ....sessions.rights.devices import Device
from ....sessions.rights.identities import digest_of
from ....sessions.system import processes, service, web_page

CODE_SECONDS = 300
MAX_TRIES = 5
ANSWER_SECONDS = 10
_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # none looks like another


class Pairing:
    def __init__(self, origin: str, paired: Callable[[Device], None], clock: Callable[[], float] = time.time) -> None:
        self._origin, self._paired, self._clock = origin, paired, clock
        self._code, self._made, self._tries = "", 0.0, 0
        self._lock = threading.Lock()
        self._witnesses: set[str] = set()
        """The devices that there were when the code was made. Any may know it, so revoking one ends it."""
        self._known = _digests()
        """A row that some other program adds to the store is not one of these."""

    def link(self) -> str:
        """It takes the place of the last one. A browser sends what follows `#` to no server, log or link preview."""
        groups = ["".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(3)]
        with self._lock:
            self._code, self._made, self._tries = "".join(groups), self._clock(), 0
            self._witnesses = _digests()
        return f"{self._origin}/#pair={'-'.join(groups)}"

    def redeem(self, typed: str, name: str) -> tuple[Device, str] | None:
        """A new device and its token, for the code or the whole link."""
        code = re.sub(r"[^0-9A-Z]", "", typed.rpartition("=")[2].upper())
        with self._lock:
            self._tries += 1
            live = self._code and self._tries <= MAX_TRIES and 0 <= self._clock() - self._made < CODE_SECONDS
            if not (live and secrets.compare_digest(code, self._code) and self._witnesses <= _digests()):
                return None
            self._code = ""
        device, token = devices.add(name)
        self._known.add(device.digest)
        self._paired(device)
        return device, token

    def device_of(self, token: str) -> Device | None:
        digest = digest_of(token)
        return devices.with_digest(digest) if digest in self._known else None

    @contextmanager
    def giving_links(self) -> Iterator[None]:
        """To a later `tess serve` of the user's, on a socket that no sandbox can see."""
        (file := web_page.file("socket")).unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX) as listener:
            with service.address(file) as path:
                listener.bind(path)
            file.chmod(0o600)
            listener.listen()
            threading.Thread(target=self._give, args=(listener,), daemon=True).start()
            try:
                yield
            finally:
                file.unlink(missing_ok=True)

    def _give(self, listener: socket.socket) -> None:
        while listener.fileno() >= 0:
            with suppress(OSError, TessError), listener.accept()[0] as connection:
                pid = service.peer(connection)
                if not callers.agent_behind(pid, processes.environment_of(pid)):
                    connection.sendall(json.dumps(self.link()).encode())


def _digests() -> set[str]:
    return {device.digest for device in devices.everything()}


def ask_for_link() -> str:
    """From the tess that is serving."""
    with suppress(OSError, ValueError), socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(ANSWER_SECONDS)
        with service.address(web_page.file("socket")) as path:
            connection.connect(path)
        with connection.makefile("rb") as answer:
            return str(json.loads(answer.read(4096)))
    raise TessError("the tess that is serving gave no link; stop it, and run tess serve again")


def qr_rows(link: str) -> list[str]:
    """With its quiet zone. `1` is a dark square."""
    import segno

    return ["".join(map(str, row)) for row in segno.make_qr(link, error="l").matrix_iter(border=2)]
