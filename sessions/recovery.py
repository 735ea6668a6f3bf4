"""Finishing or undoing what a killed tess left half done."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base.display import Line, done, failed
from ..base.errors import TessError, explain
from ..base.user import User
from .store import journal
from .store.journal import Entry

Facts = dict[str, Any]


@dataclass(frozen=True)
class Recovered:
    action: str
    outcome: str
    ok: bool = True


def catch_up(user: User) -> None:
    """What every command does first."""
    user.show(*shown(recover(user)))


def recover(user: User) -> list[Recovered]:
    """In the order of their subjects, which puts a feature's files in order before its sessions."""
    outcomes = []
    for subject in journal.pending():
        with journal.claim(subject) as entry:
            if entry:
                outcomes += _attempt(user, entry)
                continue
        if not _alive(journal.peek(subject).get("pid")):
            with journal.hold(subject) as entry:  # a git that it started is still at work, or another tess recovers it
                outcomes += _attempt(user, entry)
    return outcomes


def resume(user: User, entry: Entry) -> list[Recovered]:
    """Deal with the entry of a subject that this process holds. After an error it stays, to be tried again."""
    facts = entry.read()
    if not facts:
        entry.clear()
        return []
    entry.write(**facts)  # under this process's id, so that others leave it alone
    outcome = _HANDLERS[facts["action"]](user, entry, facts)
    entry.clear()
    return [Recovered(facts["action"], outcome)]


def shown(outcomes: Iterable[Recovered]) -> list[Line]:
    return [done("recover", each.outcome) if each.ok else failed(f"recover: {each.outcome}") for each in outcomes]


def _attempt(user: User, entry: Entry) -> list[Recovered]:
    facts = entry.read()
    try:
        return resume(user, entry)
    except (TessError, OSError) as error:
        return [Recovered(facts["action"], f"an interrupted {facts['action']}: {explain(error)}", ok=False)]


def _alive(pid: int | None) -> bool:
    import psutil

    try:
        return pid is None or psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _make(_user: User, entry: Entry, facts: Facts) -> str:
    from .worktrees import create

    create.unmake(entry, facts["feature"], [Path(path) for path in facts["made"]])
    return f"undid the half-made feature {facts['feature']}"


def _put_away(_user: User, entry: Entry, facts: Facts) -> str:
    from .worktrees.kept_work import archive, archive_index

    archive.finish_putting_away(entry, record := archive_index.parse(facts["kept"]))
    return f"finished removing {record.folder}; tess reopen {record.feature} brings it back"


def _restore(user: User, entry: Entry, facts: Facts) -> str:
    from .worktrees.kept_work import archive, archive_index

    archive.finish_restoring(user, entry, record := archive_index.parse(facts["kept"]))
    return f"finished restoring {record.folder}"


def _spawn(user: User, entry: Entry, facts: Facts) -> str:
    from .launch import stop, workplace

    if stop.settle(facts["session"]):
        return f"{facts['session']} had started, and stays"
    workplace.abandon(user, entry)
    return f"undid the start of {facts['session']}"


def _done(user: User, entry: Entry, facts: Facts) -> str:
    from .shipping import teardown
    from .shipping.target import Target
    from .store import records
    from .worktrees import feature

    sessions = tuple(filter(None, map(records.by_id, facts["sessions"])))
    place = feature.stored(facts["feature"]) or feature.in_place(Path(sessions[0].dir) if sessions else Path("/"))
    try:
        teardown.finish(user, Target(facts["name"], sessions, place))
    finally:
        entry.clear()  # if it fails, the feature is whole and the user can try again
    return f"finished tearing down {facts['name']}"


def _ship(user: User, entry: Entry, facts: Facts) -> str:
    from .shipping import ship

    return ship.resume(user, entry, facts)


def _merge(_user: User, _entry: Entry, facts: Facts) -> str:
    return f"merging {facts['name']} was interrupted; tess merge {facts['name']} carries on"


_HANDLERS: dict[str, Callable[[User, Entry, Facts], str]] = {
    "make": _make,
    "put_away": _put_away,
    "restore": _restore,
    "spawn": _spawn,
    "done": _done,
    "ship": _ship,
    "merge": _merge,
}
