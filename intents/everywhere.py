"""The sessions of every host as one fleet."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..base import paths, settings
from ..base.display import Line, Span, columns
from ..base.errors import TessError
from ..base.text import listed
from ..base.user import User
from ..sessions import hosts, records, ssh
from ..sessions.hosts import Host
from ..sessions.session import Row, State
from . import remote, table
from .plan import ALL
from .result import Result
from .step import Step
from .table import Risk

T = TypeVar("T")
ANSWER_SECONDS = 1.5  # so that a whole `tess status` ends within 2
DOWN_SECONDS = 30  # for this long, a sentence does not wait again for a host that was down


class Report(NamedTuple):
    host: Host
    rows: Sequence[Row] = ()
    problem: str = ""


def run(user: User, step: Step) -> Result[Any]:
    """Run a step wherever its session is."""
    name = step.slots.get(table.verbs()[step.verb].session_slot)
    host = None if step.host is None else hosts.get(step.host)
    if step.verb == "status" and name in (None, ALL) and not step.slots.get("explain"):
        if host:
            return _status(Result([], [f"no sessions on {host.name}"], f"{host.name} has none."), [_report(host)])
        return _status(*_beside(lambda: step.run_here(user), hosts.configured()))
    if host:
        return _there(user, step, host)
    if name is None or name == ALL or _is_here(name):
        return step.run_here(user)
    _, reports = _beside(tuple, hosts.configured())
    holders = [found.host for found in reports if any(name in (row.name, row.feature) for row in found.rows)]
    # A repeated `done NAME --yes` must not go on to a namesake elsewhere.
    risky = table.verbs()[step.verb].risk in (Risk.HIGH, Risk.APPROVAL) and not user.agreed
    if holders[1:] or (holders and risky):
        raise TessError(f"{name} is not on this machine; name {listed((f'{name}@{h.name}' for h in holders), 'or')}")
    if holders:
        return _there(user, step, holders[0])
    try:
        return step.run_here(user)
    except TessError as error:
        down = listed(found.host.name for found in reports if found.problem)
        raise TessError(f"{error} (unreachable: {down})" if down else str(error), error.code) from None


def rows(here: Callable[[], list[Row]]) -> list[Row]:
    """The fleet that words are understood against. A name that two hosts have gets its host, as in `fix@build`."""
    local, reports = _beside(here, [host for host in hosts.configured() if not _was_down(host)])
    others = [row for report in reports for row in report.rows]
    uses = Counter(row.name for row in (*local, *others))
    others = [replace(row, name=f"{row.name}@{row.host}") if uses[row.name] > 1 else row for row in others]
    return _in_order([*local, *others])


def _there(user: User, step: Step, host: Host) -> Result[Any]:
    result = remote.run(user, step, host)
    if result.about and _is_here(result.about):  # or else "it" would be the namesake here
        return replace(result, about=f"{result.about}@{host.name}")
    return result


def _is_here(name: str) -> bool:
    from ..sessions.features import feature

    return bool(records.answering_to(name)) or name in feature.names()


def _beside(here: Callable[[], T], others: Sequence[Host]) -> tuple[T, list[Report]]:
    with ThreadPoolExecutor(len(others) or 1) as pool:
        reports = pool.map(_report, others)
        return here(), list(reports)


def _report(host: Host) -> Report:
    seconds = settings.number("HOST_SECS", ANSWER_SECONDS)
    try:
        with ssh.link(host, seconds) as link:
            link.send(remote.request("status", {}))
            while (message := link.receive(max(seconds, ssh.CONNECT_SECONDS)))[0] not in ("result", "error"):
                if message[0] in remote.QUESTIONS:
                    link.send({"message": "nobody is there to ask", "code": 1})
        found = remote.result(message, host).data
    except TessError as error:
        with suppress(OSError):
            _down_mark(host).touch()
        return Report(host, (), error.reason if isinstance(error, ssh.Unreachable) else str(error))
    _down_mark(host).unlink(missing_ok=True)
    return Report(host, [_row(sent, host) for sent in found])


def _row(sent: dict[str, Any], host: Host) -> Row:
    """Its tess may be of another version, with other keys."""
    known = {field.name: sent[field.name] for field in fields(Row) if field.name in sent}
    tuples = {key: tuple(value) for key, value in known.items() if isinstance(value, list)}
    return Row(**known | tuples | {"state": State(sent["state"]), "host": host.name})


def _down_mark(host: Host) -> Path:
    return paths.cache_dir() / "ssh" / f"{host.name}.down"


def _was_down(host: Host) -> bool:
    return (mark := _down_mark(host)).exists() and time.time() - mark.stat().st_mtime < DOWN_SECONDS


def _in_order(fleet: Sequence[Row]) -> list[Row]:
    return sorted(fleet, key=lambda row: list(State).index(row.state))


def _status(local: Result[Any], reports: Sequence[Report]) -> Result[list[Any]]:
    from .verbs.watching import asking, cells, summary, whole_dialogs

    others = [row for report in reports for row in report.rows]
    down = [report for report in reports if report.problem]
    fleet = _in_order([*local.data, *others])
    lines: list[Line] = []
    for row, line in zip(fleet, columns(map(cells, fleet)), strict=True):
        lines += [line, *asking(row, hints=False)]
    lines += [[Span("● unreachable  ", "bad"), Span(found.host.name, "bold"), f"  {found.problem}"] for found in down]
    absent = [
        dict.fromkeys(("agent", "task", "dir", "branch", "pane"), "")
        | {"name": found.host.name, "host": found.host.name, "state": "unreachable", "detail": found.problem}
        for found in down
    ]
    if not others and not down:
        return local
    spoken = " ".join([summary(fleet), *(f"{found.host.name} is unreachable." for found in down)]).strip()
    about = None if others else local.about
    return Result([*fleet, *absent], lines, spoken, about=about, dialogs=whole_dialogs(fleet))
