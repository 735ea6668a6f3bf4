"""The live fleet: every session's row, from one tmux call and no git."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ...base.errors import TessError
from ...base.text import printable
from .. import rights
from ..panes import observe
from ..panes.observe import Look
from ..pull_requests.standing import Standing, Standings
from ..row import Row
from ..state import Need, State
from ..store import queue, records
from ..system import coven, tmux
from ..worktrees import changes
from ..worktrees.setup import install_state
from . import progress

MOST_CLOSED = 200  # torn-down sessions that words can name
_NEEDS = {"approval": Need.APPROVAL, "trust": Need.APPROVAL}
_ORDER = {state: at for at, state in enumerate(State)}


def take(seen: Sequence[Look] | None = None) -> list[Row]:
    """Whatever may need the user: the requests that wait, and then the sessions. Without `seen`, Coven's too."""
    found = rows(seen) if seen is not None else [*rows(observe.many(records.open_sessions())), *of_coven()[0]]
    return [*requests(), *sorted(found, key=urgency)]


def may_name(words: Collection[str]) -> bool:
    """False if no row of `take` has any of these names. It looks at no pane."""
    return coven.is_there() or any(name in words for name in (*records.open_names(), *(row.name for row in requests())))


def closed() -> list[Row]:
    """The last of each name that was torn down, the latest first. A client sees none."""
    known = records.closed_sessions()[:MOST_CLOSED] if records.visible.get() is None else []
    latest = {record.name: record for record in reversed(known)}
    return [Row(each.name, each.agent, State.DIED, task=each.task, id=each.id) for each in reversed(latest.values())]


def of_coven() -> tuple[list[Row], str]:
    """The sessions of the Coven daemon, or else why one that runs could not be asked."""
    if not coven.is_there():
        return [], ""
    from .coven import listing

    try:
        return listing.rows(), ""
    except TessError as error:
        return [], str(error)


def urgency(row: Row) -> tuple[int, int]:
    """By state, and within one by need."""
    return _ORDER[row.state], [*Need, None].index(row.needs)


def requests() -> list[Row]:
    if records.visible.get() is not None or not rights.in_use():
        return []
    from ..rights import receipts

    return receipts.rows()


def looks(fleet: Sequence[records.Record]) -> list[Look]:
    """Blocked first, then oldest first."""
    return sorted(observe.many(fleet), key=lambda look: _ORDER[look.state])


def row(name: str) -> Row:
    return row_of(records.get(name))


def in_pane(pane: str) -> Row:
    """Of the tmux server that this runs in."""
    for record in records.open_sessions():
        if (record.launch.socket, record.launch.pane) == (tmux.own_socket(), pane) and (found := row_of(record)).pane:
            return found
    raise TessError(f"no session is in the pane {pane}; tess cockpit shows them all")


def row_of(record: records.Record) -> Row:
    return rows(observe.many([records.fresh(record)]))[0]


def rows(looks: Sequence[Look]) -> list[Row]:
    stored, queued = changes.stored(), queue.unread_counts()
    names: dict[str, list[str]] = {}
    if any(found.shared for found in stored.values()):
        for record in records.open_sessions():
            names.setdefault(record.dir, []).append(record.name)
    found = (_row(look, stored.get(look.record.dir), queued.get(look.record.id, 0), names) for look in looks)
    if installs := install_state.everything():
        found = (replace(row, install=install_state.summary(installs, row.dir)) for row in found)
    standings = Standings()
    return [_with_work(row, standings.of(look.record)) for row, look in zip(found, looks, strict=True)]


def read_pane(name: str, lines: int = 200, limit: int = 65536) -> str:
    """The last lines of a session's terminal, in at most `limit` bytes."""
    record = records.get(name)
    [pane] = observe.panes_of([record], back=max(min(lines, limit), 1))
    if pane is None:
        raise TessError(f"{record.name} has no pane; run tess reopen {record.name}")
    last = queue.without_tokens(printable(pane.text)).rstrip().split("\n")[-max(lines, 1) :]
    return "\n".join(line.rstrip() for line in last).encode()[-max(limit, 1) :].decode(errors="ignore")


def _row(look: Look, changed: changes.Changes | None, queued: int, names: Mapping[str, list[str]]) -> Row:
    record, now = look.record, progress.of(look)
    asked = look.halt.need if look.halt else _NEEDS.get(look.dialog.kind, Need.ANSWER) if look.dialog else None
    return Row(
        name=record.name,
        agent=record.agent,
        state=look.state,
        detail=now.detail or look.detail,
        task=record.task,
        dir=record.dir,
        branch=record.branch,
        pane=look.pane.id if look.pane else "",
        dialog=look.dialog_id,
        feature=record.feature,
        project=record.project,
        options=look.dialog.options if look.dialog else (),
        id=record.id,
        tag=record.tag,
        role=record.options.role,
        owner=record.owner,
        changes=changed.summary() if changed else "",
        overlaps=tuple(name for folder in changed.shared for name in names.get(folder, ())) if changed else (),
        queued=queued,
        turns=record.reported.turns,
        stopped=bool(record.stopped),
        needs=asked or now.need,
        dialog_kind=look.dialog.kind if look.dialog else "",
        starting=look.starting,
        resets_at=(look.halt.resets_at or None) if look.halt else None,
        doing=now.doing,
        since=now.since,
        ended=now.ended,
    )


def _with_work(row: Row, work: Standing) -> Row:
    """Its work needs nothing of the user while the agent, or a `ship`, is at it."""
    if work == Standing():
        return row
    resting = row.state in (State.IDLE, State.DIED) and not row.queued
    return replace(
        row,
        detail=" · ".join(filter(None, ("merged" * (work.merged and resting and not row.needs), row.detail))),
        needs=row.needs or (work.need if resting and not work.shipping else None),
        pr=work.pr,
        tests=work.tests,
        conflict=work.conflict,
        shipping=work.shipping,
        gave_up=work.gave_up,
    )
