"""Devices: the browsers that are paired with the web page. Each has all of the user's rights."""

import secrets
import time
from itertools import count
from typing import NamedTuple

from ...base.errors import unknown
from ...base.words import split_runs
from .. import store
from ..reserved import ALL
from .identities import digest_of

MAX_NAME = 30


class Device(NamedTuple):
    name: str
    digest: str  # of its token, which is kept nowhere on this side
    paired: float
    seen: float


def add(wanted: str) -> tuple[Device, str]:
    """A new device, under the wanted name or one like it, and its token."""
    token, now = secrets.token_urlsafe(32), time.time()
    stem = "-".join(split_runs(wanted[:200]))[:MAX_NAME].strip("-") or "browser"
    with store.transaction() as db:
        taken = {ALL, *(device.name for device in everything())}
        name = next(name for at in count(1) if (name := f"{stem}-{at}" if at > 1 else stem) not in taken)
        device = Device(name, digest_of(token), now, now)
        db.execute("INSERT INTO devices VALUES (?, ?, ?, ?)", device)
    return device, token


def everything() -> list[Device]:
    return [Device(*row) for row in store.db().execute("SELECT * FROM devices ORDER BY paired")]


def with_digest(digest: str) -> Device | None:
    row = store.db().execute("SELECT * FROM devices WHERE digest = ?", (digest,)).fetchone()
    return Device(*row) if row else None


def get(name: str) -> Device:
    found = {device.name: device for device in everything()}
    if name.lower() not in found:
        raise unknown("device", name, found, "tess serve devices lists them")
    return found[name.lower()]


def touch(device: Device) -> None:
    store.db().execute("UPDATE devices SET seen = ? WHERE digest = ?", (time.time(), device.digest))


def revoke(device: Device) -> None:
    store.db().execute("DELETE FROM devices WHERE digest = ?", (device.digest,))
