"""Models that do not run on this machine. Nothing goes to one until the user has said yes to it."""

import ipaddress
import re
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ...base import files, paths
from ...base.errors import TessError
from ...base.user import User

CLOUD = "ollama.com"


def destination(server: str, name: str, listed: Mapping[str, Any]) -> str:
    """The machines that a model's prompts go to, given its entry in the server's listing. Empty when they stay here."""
    onward = listed.get("remote_host") or (CLOUD if listed.get("remote_model") or is_cloud(name) else "")
    places = ("" if is_here(server) else urlsplit(server).netloc, urlsplit(onward).netloc or onward)
    return " and ".join(filter(None, places))


def is_cloud(name: str) -> bool:
    return bool(re.search(r"(?i)[:-]cloud(?::latest)?$", name))


def is_here(server: str) -> bool:
    host = urlsplit(server).hostname or ""
    with suppress(ValueError, OSError):
        address = ipaddress.ip_address(host)
        if not address.is_loopback:
            with socket.socket(socket.AF_INET6 if address.version == 6 else socket.AF_INET) as probe:
                probe.bind((host, 0))  # only an address of this machine can be bound
        return True
    return host in ("localhost", socket.gethostname().lower())


def is_allowed(name: str, place: str) -> bool:
    return not place or _line(name, place) in _allowed()


def require(user: User, name: str, place: str) -> None:
    """`--yes` does not answer this: an installer or a script passes that without knowing of it."""
    if is_allowed(name, place):
        return
    question = (
        f"{name} runs at {place}. Send it your sentences, your diffs and passages of your notes and past sessions, "
        "also in the background?"
    )
    if not user.confirm(question, "--trust"):
        raise TessError(f"{name} is not used, and nothing was sent to it")
    files.write_text(_file(), "".join(f"{line}\n" for line in (*_allowed(), _line(name, place))))


def _line(name: str, place: str) -> str:
    return f"{name} at {place}"


def _allowed() -> list[str]:
    return [line.strip() for line in files.read_text(_file()).splitlines()] if _file().exists() else []


def _file() -> Path:
    return paths.config_dir() / "remote-models"
