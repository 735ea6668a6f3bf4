"""The other machines: `TESS_HOSTS="build=dev@build.lan gpu"`, where a bare name is also its ssh destination."""

import re
from typing import NamedTuple

from ...base import settings
from ...base.errors import TessError, unknown
from ...base.text import listed, shorten

_KINDS = "(box|server|machine|host|laptop)$"  # "the build box" may be the host called build


class Host(NamedTuple):
    name: str
    destination: str


def configured() -> list[Host]:
    found: dict[str, Host] = {}
    for entry in settings.get("HOSTS").replace(",", " ").split():
        if not (parts := re.fullmatch(r"(?:(\w[\w.-]*)=)?(\w[^=]*)", entry)):
            raise TessError(f'TESS_HOSTS holds "{shorten(entry, 40)}"; write NAME or NAME=USER@ADDRESS')
        name = parts[1] or re.sub(r".*[@/]|:\d+$", "", parts[2])
        if found.setdefault(name, Host(name, parts[2])).destination != parts[2]:
            raise TessError(f"TESS_HOSTS has two hosts called {name}; write each as NAME=USER@ADDRESS")
    return list(found.values())


def find(said: str) -> Host | None:
    """By its name, however that is spaced in speech."""
    known = configured()
    for spelling in (str, _letters, lambda name: re.sub(_KINDS, "", _letters(name))):
        if len(fitting := [host for host in known if spelling(host.name) == spelling(said)]) == 1:
            return fitting[0]
    return None


def get(said: str) -> Host:
    if host := find(said):
        return host
    names = [host.name for host in configured()]
    step = f"name {listed(names, 'or')}" if names else f"list it in TESS_HOSTS in {settings.config_dir()}/config"
    raise unknown("host", said, names, step)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
