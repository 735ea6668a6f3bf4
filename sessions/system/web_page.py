"""Where `tess serve` is serving its page, for those who link to it and those who must keep away from it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ...base import files, paths
from ...base.errors import TessError
from ...base.polling import ticks

DEFAULT_PORT = 8377


class Served(NamedTuple):
    port: int
    """What it listens on. Any address of this machine may lead there."""
    origins: tuple[str, ...]
    """Each `scheme://host[:port]` that it answers to, a proxy's too. The first is the one to give out."""
    address: str = ""
    """The one that it is bound to."""
    cert: str = ""


def served() -> Served | None:
    """None while nothing is served."""
    with suppress(OSError, ValueError):
        port, origins, *rest = json.loads(file("served").read_bytes())
        with files.locked(file("lock"), wait=False) as free:
            return None if free else Served(port, tuple(origins), *rest)
    return None


def link_to(session: str = "") -> str:
    """The address of a session's screen, by its id, if another device can reach it. It holds no secret."""
    origin = page.origins[0] if (page := served()) else ""
    return f"{origin}/{f'#/s/{session}' if session else ''}" if origin.startswith("https:") else ""


@contextmanager
def serving(page: Served) -> Iterator[None]:
    for _ in ticks(1):  # `served` holds the lock for a moment
        with files.locked(file("lock"), wait=False) as alone:
            if alone:
                files.write_text(file("served"), json.dumps(page))
                try:
                    yield
                finally:
                    file("served").unlink(missing_ok=True)
                return
    raise TessError("tess is serving its page already; run tess serve again for a pairing link")


def file(name: str) -> Path:
    return paths.state_dir() / "web" / name
