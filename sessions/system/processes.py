"""Finding and ending a session's processes."""

import os
import signal
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

import psutil

from ...base.polling import ticks
from ..reserved import LAUNCH_VARIABLE
from .process_details import arguments, environment

GRACE_SECONDS = 3
EARLY_SECONDS = 1  # Linux counts a process's start from a boot time in whole seconds
START_SECONDS = 30  # from the note of a launch to its first process, at most
HIDES_MARKS = sys.platform == "darwin"


def end(
    roots: Collection[int],
    launches: Collection[str],
    daemons: Collection[Sequence[str]] = (),
    folders: Mapping[str, float] | None = None,
) -> list[int]:
    """End these processes, their children, and strays that carry a launch's mark. Returns any that would not end.

    A process whose arguments begin like one of `daemons` serves others too, and stays with all that it started.
    `folders` are those that only these sessions work in, each with the time since when. See `_left_in`.
    """
    known = set(_left_in(folders)) if folders and HIDES_MARKS else set()
    for pid in roots:
        with suppress(psutil.Error):
            known.add(psutil.Process(pid))
    # An interactive shell ignores SIGTERM and heeds SIGHUP. The last round is for what was forked meanwhile.
    for signals in ((signal.SIGTERM, signal.SIGHUP), (signal.SIGKILL,), (signal.SIGKILL,)):
        if not (known := _members(known, launches, daemons)):
            break
        for process in sorted(known, key=_birth):  # a shell that outlived its command would start the next
            with suppress(psutil.Error):
                for number in signals:
                    process.send_signal(number)
        for _ in ticks(GRACE_SECONDS):
            if not (known := set(filter(_lives, known))):
                break
    return [process.pid for process in known]


def _birth(process: psutil.Process) -> tuple[float, int]:
    with suppress(psutil.Error):
        return process.create_time(), process.pid
    return 0, process.pid


def lived_at(pid: int, moment: float) -> bool:
    """The process lives, and is not a later one with the same id."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return _lives(process) and process.create_time() <= moment + 2
    return False


def commands_since(pid: int, moment: float) -> list[int]:
    """The processes of each command that this one has begun since then, in a terminal session of its own."""
    found, mark = [], launch_of(pid)
    with suppress(psutil.Error, OSError):
        session, todo = os.getsid(pid), psutil.Process(pid).children()
        while todo:
            child = todo.pop()
            with suppress(psutil.Error, OSError):
                if os.getsid(child.pid) == session:
                    todo += child.children()
                elif child.create_time() >= moment - EARLY_SECONDS:
                    found += [each.pid for each in (child, *child.children(recursive=True))]
    return [each for each in found if environment_of(each).get(LAUNCH_VARIABLE, mark) == mark]


def ancestry(pid: int) -> list[int]:
    with suppress(psutil.Error):
        return [pid, *(parent.pid for parent in psutil.Process(pid).parents())]
    return []


def environment_of(pid: int) -> dict[str, str]:
    """As it was started. Empty when it cannot be read."""
    with suppress(psutil.Error):
        return environment(psutil.Process(pid)) if pid else {}
    return {}


def arguments_of(pid: int) -> list[str]:
    with suppress(psutil.Error):
        return arguments(psutil.Process(pid))
    return []


def launch_of(pid: int) -> str:
    return environment_of(pid).get(LAUNCH_VARIABLE, "")


def is_launch(pid: int, mark: str, launched: float) -> bool:
    """Whether this is still the first process of that launch. Where its mark is hidden, its age tells."""
    found = launch_of(pid)
    return found == mark if found else lived_at(pid, launched + START_SECONDS)


def naming(program: str, argument: str) -> int | None:
    """A process of this program that was given this argument."""
    return next((process.pid for process in _of(program) if argument in arguments(process)), None)


def holding(program: str, file_ending: str) -> int | None:
    """A process of this program that has such a file open."""
    for process in _of(program):
        with suppress(psutil.Error):
            if any(file.path.endswith(file_ending) for file in process.open_files()):
                return process.pid
    return None


def _of(program: str) -> Iterator[psutil.Process]:
    for process in psutil.process_iter():
        if any(os.path.basename(word).startswith(program) for word in arguments(process)[:2]):
            yield process


def _members(
    known: set[psutil.Process], launches: Collection[str], daemons: Collection[Sequence[str]]
) -> set[psutil.Process]:
    """Parenthood alone does not make a member of one that was started apart from the session, as the service is.

    One without a mark also belongs to the leader of its terminal session, though its parent may be gone.
    """
    children: dict[int, list[psutil.Process]] = {}
    found = set(filter(_lives, known))
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            mark = environment(process).get(LAUNCH_VARIABLE)
            if mark in launches:
                found.add(process)
            elif mark is None and process.uids().real == os.getuid():
                for elder in {process.ppid(), os.getsid(process.pid)}:
                    children.setdefault(elder, []).append(process)
    todo = list(found)
    while todo:
        theirs = children.pop(todo.pop().pid, [])
        found.update(theirs)
        todo += theirs
    for process in list(found) if daemons else ():
        with suppress(psutil.Error):
            if any(arguments(process)[1 : len(words) + 1] == list(words) for words in daemons):
                found -= {process, *process.children(recursive=True)}
    return {process for process in found if process.pid != os.getpid() and _lives(process)}


def _left_in(folders: Mapping[str, float]) -> Iterator[psutil.Process]:
    """Strays whose mark cannot be seen: they have lost their parent, have no terminal, and stand in such a folder."""
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.ppid() == 1 and not process.terminal():
                place, began = f"{process.cwd()}/", process.create_time() + EARLY_SECONDS
                inside = any(place.startswith(f"{folder}/") and began >= since for folder, since in folders.items())
                if inside and not environment(process):
                    yield process


def _lives(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
