"""The sessions of every host as one fleet."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ...base import paths, settings
from ...base.display import Line, Span, columns
from ...base.errors import TessError
from ...base.text import listed
from ...base.user import User
from ...sessions.fleet import snapshot
from ...sessions.pull import Pull
from ...sessions.reserved import ALL
from ...sessions.rights import callers
from ...sessions.row import Row
from ...sessions.state import Need, State
from ...sessions.store import records
from ...sessions.system import hosts, ssh
from ...sessions.system.hosts import Host
from .. import table
from ..plan.yes import Yes
from ..policy import rules
from ..table import Risk, Trait
from ..table.result import Result
from ..table.step import Step
from . import local, remote

T = TypeVar("T")
ANSWER_SECONDS = 1.5  # so that a whole `tess status` ends within 2
DOWN_SECONDS = 30  # for this long, a sentence does not wait again for a host that was down


class Report(NamedTuple):
    host: Host
    rows: Sequence[Row] = ()
    problem: str = ""


def run(user: User, step: Step, yes: Yes | None) -> Result[Any]:
    """Run a step wherever its session is."""
    name = step.slots.get(table.verbs()[step.verb].session_slot)
    host = None if step.host is None else hosts.get(step.host)
    if table.verbs()[step.verb].has(Trait.LISTS_FLEET) and name in (None, ALL) and not step.slots.get("explain"):
        if host:
            return _about(_status([], [_report(host)]), host)
        return _status(*_beside(lambda: _here(user), hosts.configured()))
    if host:
        return _about(remote.run(user, step, yes, host), host)
    if name is None or name == ALL or _is_here(name):
        return local.run(user, step, yes)
    _, reports = _beside(tuple, hosts.configured())
    holders = [found.host for found in reports if any(name in (row.name, row.feature) for row in found.rows)]
    # A repeated `done NAME --yes` must not go on to a namesake elsewhere.
    risky = rules.needs_yes(step) or table.verbs()[step.verb].risk is Risk.HIGH
    if holders[1:] or (holders and risky):
        raise TessError(f"{name} is not on this machine; name {listed((f'{name}@{h.name}' for h in holders), 'or')}")
    if holders:
        return _about(remote.run(user, step, yes, holders[0]), holders[0])
    try:
        return local.run(user, step, yes)
    except TessError as error:
        down = listed(found.host.name for found in reports if found.problem)
        raise TessError(f"{error} (unreachable: {down})" if down else str(error), error.code) from None


def rows() -> list[Row]:
    """The fleet that words are understood against. An agent's ends at this machine."""
    if callers.confined():
        return snapshot.take()
    own, reports = _beside(snapshot.take, [host for host in hosts.configured() if not _was_down(host)])
    return _told_apart(_in_order([*own, *(row for report in reports for row in report.rows)]))


def _told_apart(found: Sequence[Row]) -> list[Row]:
    """A name that two hosts have gets its host, as in `fix@build`."""
    uses = Counter(row.name for row in found)
    return [replace(row, name=f"{row.name}@{row.host}") if row.host and uses[row.name] > 1 else row for row in found]


def _about(result: Result[Any], host: Host) -> Result[Any]:
    """So that "it" is never a namesake on this machine."""
    return result._replace(about=f"{result.about}@{host.name}") if result.about and _is_here(result.about) else result


def _here(user: User) -> list[Row]:
    return [*snapshot.requests(), *local.run(user, Step("status", {})).data]


def _is_here(name: str) -> bool:
    from ...sessions.worktrees import feature

    requests = [row.name for row in snapshot.requests()]
    return bool(records.answering_to(name)) or name in requests or name in feature.names()


def _beside(here: Callable[[], T], others: Sequence[Host]) -> tuple[T, list[Report]]:
    with ThreadPoolExecutor(len(others) or 1) as pool:
        reports = pool.map(_report, others)
        return here(), list(reports)


def _report(host: Host) -> Report:
    seconds = settings.number("HOST_SECS", ANSWER_SECONDS)
    try:
        with ssh.link(host, seconds) as link:
            link.send(remote.request(remote.FLEET, {}))
            found = remote.result(link.receive(max(seconds, ssh.CONNECT_SECONDS)), host).data
    except TessError as error:
        with suppress(OSError):
            _down_mark(host).touch()
        return Report(host, (), error.reason if isinstance(error, ssh.Unreachable) else str(error))
    _down_mark(host).unlink(missing_ok=True)
    return Report(host, [_row(sent, host) for sent in found])


def _row(sent: dict[str, Any], host: Host) -> Row:
    """Its tess may be of another version, with other keys."""
    known = {field.name: sent[field.name] for field in fields(Row) if field.name in sent}
    known |= {key: tuple(value) for key, value in known.items() if isinstance(value, list)}
    needs = next((need for need in Need if need == sent.get("needs")), None)
    pr = Pull.of(sent["pr"]) if sent.get("pr") else None
    return replace(Row(**known), state=State(sent["state"]), needs=needs, pr=pr, host=host.name)


def _down_mark(host: Host) -> Path:
    return paths.cache_dir() / "ssh" / f"{host.name}.down"


def _was_down(host: Host) -> bool:
    return (mark := _down_mark(host)).exists() and time.time() - mark.stat().st_mtime < DOWN_SECONDS


def _in_order(found: Sequence[Row]) -> list[Row]:
    return sorted(found, key=lambda row: list(State).index(row.state))


def _status(own: Sequence[Row], reports: Sequence[Report]) -> Result[list[Any]]:
    """A host that is down is an entry too, so that no script takes it for one with no sessions."""
    from ..render.rows import asking, cells, summary, whole_dialogs

    shown = _in_order([*own, *(row for report in reports for row in report.rows)])
    data: list[Any] = [row for row in shown if not row.is_request]
    lines: list[Line] = []
    for row, line in zip(shown, columns(map(cells, shown)), strict=True):
        lines += [line, *asking(row, hints=False)]
    said = [summary(shown)] if shown else []
    for host, found, problem in reports:
        if problem:
            blank = dict.fromkeys(("agent", "task", "dir", "branch", "pane"), "")
            data.append(blank | {"name": host.name, "host": host.name, "state": "unreachable", "detail": problem})
            lines.append([Span("● unreachable  ", "bad"), Span(host.name, "bold"), f"  {problem}"])
            said.append(f"{host.name} is unreachable.")
        elif not found:
            lines.append(Span(f"no sessions on {host.name}", "dim"))
    told = _told_apart(shown)
    about = told[0].name if len(told) == 1 or sum(bool(row.dialog) for row in told) == 1 else None
    return Result(data, lines, " ".join(said) or "There are no sessions.", about=about, dialogs=whole_dialogs(told))
