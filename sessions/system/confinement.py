"""Whether another process is held in by the same walls as this one: a container, a sandbox, other groups."""

import os
import sys
from contextlib import suppress
from functools import cache

_SPACES = ("ns/mnt", "ns/net", "ns/pid", "ns/user", "ns/ipc", "root")
_FIELDS = (b"Uid", b"Gid", b"Groups", b"CapEff", b"NoNewPrivs", b"Seccomp")


def is_like_ours(pid: int) -> bool | None:
    """None where the system does not say."""
    if sys.platform != "linux":
        return None
    with suppress(OSError):
        return _walls(pid) == _ours()
    return False


@cache
def _ours() -> list[object]:
    return _walls(os.getpid())


def _walls(pid: int) -> list[object]:
    walls: list[object] = [os.readlink(f"/proc/{pid}/{name}") for name in _SPACES]
    with open(f"/proc/{pid}/status", "rb") as status:
        walls += [line for line in status if line.startswith(_FIELDS)]
    with suppress(OSError), open(f"/proc/{pid}/attr/current", "rb") as label:  # AppArmor's or SELinux's
        walls.append(label.read())
    return walls
