"""A session's id on all its processes, where neither an emptied environment nor `setsid` takes it off.

It is the soft limit on file locks, which Linux hands on to every child and has not enforced since 2.4. Other systems
have no such limit. Every command loads this, and pane_main.py runs it without the package, so it imports little.
"""

import resource
import sys

_RLIMIT_LOCKS = 10
_TAG, _ID_BITS = 0x7E55, 48


def put(session: str) -> None:
    """On this process, and so on all that it starts."""
    if sys.platform == "linux" and (most := resource.getrlimit(_RLIMIT_LOCKS)[1]) == resource.RLIM_INFINITY:
        resource.setrlimit(_RLIMIT_LOCKS, (_TAG << _ID_BITS | int(session, 16), most))


def remove() -> None:
    if read():
        resource.setrlimit(_RLIMIT_LOCKS, (resource.getrlimit(_RLIMIT_LOCKS)[1],) * 2)


def read(pid: int = 0) -> str:
    """The id on a process, by default on this one. Empty when it has none."""
    if sys.platform != "linux":
        return ""
    try:
        tag, session = divmod(resource.prlimit(pid, _RLIMIT_LOCKS)[0], 1 << _ID_BITS)
    except OSError:
        return ""
    return f"{session:012x}" if tag == _TAG else ""
