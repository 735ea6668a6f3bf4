"""Standing orders: a command that waits for something to happen."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

from ....base.display import Line, Span, Style, columns, done
from ....base.errors import TessError, UsageError, unknown
from ....base.offer import Offer
from ....base.text import count, listed, shorten
from ....base.user import User
from ....sessions.reserved import ALL
from ....sessions.state import Need
from ... import table
from ...table import Reach, Risk, Trait, command_line, verb
from ...table.result import Result
from ...table.slots import Arg
from ...table.standing import Event
from ...table.step import Step, placed, target

if TYPE_CHECKING:
    from ....sessions.fleet.orders import Order
    from ....sessions.row import Row

RECENT = 10
USAGE = "tess when EVENT NAME -- COMMAND"
_STYLES: dict[str, Style] = {"waiting": "accent", "running": "accent", "done": "good", "failed": "bad"}


def _risk(slots: Mapping[str, Any]) -> Risk | None:
    return Risk.HIGH if slots.get("cancel") is not None else None if slots.get("command") else Risk.READ


def _ordered(slots: Mapping[str, Any]) -> Step | None:
    """The command as a step. Where it names no session, or `it`, it means the one that is waited for."""
    if not (slots.get("event") and slots.get("session") and slots.get("command")):
        return None
    step = _read(slots["command"])
    inner = table.verbs()[step.verb]
    if inner.defers:
        raise UsageError("an order cannot give another order")
    if inner.has(Trait.NEEDS_TERMINAL):
        raise UsageError(f"{inner.command} needs a terminal, and an order runs without one")
    if inner.session_slot and (target(step) == "it" or (not target(step) and inner.slots[inner.session_slot].required)):
        step = placed(step._replace(slots={**step.slots, inner.session_slot: slots["session"]}))
    if lacking := command_line.missing(step):
        raise UsageError(f"{inner.command} needs {lacking[0].label}; see tess help {inner.command}")
    return step


def _read(line: str) -> Step:
    from ...parsers import typed

    words = [token.text for token in typed.tokens(line)]
    words = words[words[:1] == ["tess"] :]
    if (found := command_line.find(words, Reach.REPL)) is None:
        raise UsageError(str(unknown("command", "".join(words[:1]), table.commands(Reach.REPL), f"write {USAGE}")))
    if (command := command_line.read(words, Reach.REPL)) is None:
        raise UsageError(f"{found[0].command} has too many arguments; quote its text, or put that after a second --")
    if flags := sorted(command.flags):
        raise UsageError(f"{flags[0]} means nothing inside an order; --yes goes before the --")
    return command.step


@verb(
    "when",
    "run a command once, when something happens to a session; alone, list such orders",
    Risk.CHANGE,
    "sessions",
    traits=Trait.RECOVERS_FIRST,
    reach=Reach.ALL,
    risk_for=_risk,
    defers=_ordered,
    examples=(
        "list my standing orders",
        "what orders are waiting",
        "show the standing orders",
        "what is set to happen automatically",
        "cancel order {cancel}",
        "drop standing order {cancel}",
        "ship {session} when its checks pass = when checks-pass {session} -- ship",
        "tear down {session} once it is merged = when merged {session} -- done",
        'have {session} carry on when its limit resets = when limit-resets {session} -- tell it "carry on"',
    ),
)
def when(
    user: User,
    event: Annotated[Event | None, Arg("what to wait for")] = None,
    session: Annotated[str | None, Arg("the session that it happens to", "session", label="NAME")] = None,
    command: Annotated[str, Arg("a command of tess, such as ship or tell it TEXT", "text")] = "",
    *,
    cancel: Annotated[
        int | Literal["all"] | None, Arg("cancel the order with this number, or all", label="ID|all", or_all=True)
    ] = None,
) -> Result[Any]:
    from ....sessions.fleet import orders

    if cancel is not None:
        if event or session or command:
            raise UsageError("--cancel takes only an order's number, or all; tess when lists them")
        return _cancel_all() if cancel == "all" else _cancel(cancel)
    if not event and not command:
        return _listing(session)
    if not event:
        raise UsageError(f"when needs an event first: {listed(orders.WORDING, 'or')}")
    if not session or not (step := _ordered({"event": event, "session": session, "command": command})):
        raise UsageError(f"when needs a session and a command; write {USAGE}")
    return _give(event, session, step, "--yes" in getattr(user, "flags", ()))


def _give(event: str, session: str, step: Step, agrees: bool) -> Result[Any]:
    from ....sessions.fleet import orders, snapshot
    from ....sessions.store import records
    from ....sessions.system import service
    from ...policy import later, wording

    record = records.get(session)
    if (name := target(step)) and not step.host and name != ALL and not table.verbs()[step.verb].has(Trait.STARTS):
        records.matching(name)
    row = snapshot.row_of(record)
    already = orders.occurrence(event, row)
    past = orders.past(record, event, row)
    order = orders.add(record, event, past, later.keep(step), wording.action(step), os.getcwd(), agrees)
    service.wake(orders.JOB)
    lines = [done(f"order {order.id}", order.wording)]
    note = (
        f"That is so already, so it {'waits for the next time' if past else 'runs now'}."
        if already
        else _far(event, row)
    )
    offer = Offer("Do it now as well?", step.verb, step.slots, step.host) if past and already else None
    lines.append(Span(f"  {note}", "warn") if note else Span(f"  tess when --cancel {order.id} cancels it", "dim"))
    return Result(
        _data(order), lines, f"{wording.capital(order.wording)}. {note}".strip(), about=record.name, offer=offer
    )


def _far(event: str, row: "Row") -> str:
    """Why the order may wait for longer than the user thinks."""
    if event == "limit-resets" and row.needs is not Need.LIMIT:
        return f"{row.name} is not at a usage limit now, so it waits for the next one."
    if event == "limit-resets" and not row.resets_at:
        return f"{row.agent} has not said when its limit resets, and the order waits until it does."
    if event in ("checks-pass", "checks-fail", "merged"):
        return "" if row.pr else f"tess knows no pull request of {row.name} yet; tess ship {row.name} opens one."
    return f"{row.name} is not running; tess reopen {row.name} starts it." if row.state == "died" else ""


def _cancel(number: int) -> Result[Any]:
    from ....sessions.fleet import orders

    if (order := orders.find(number)) is None:
        raise TessError(f"there is no order {number}; tess when lists them")
    if order.state != "waiting" or not orders.move(order, "cancelled"):
        order = orders.find(number) or order
        raise TessError(f"too late: order {number} is running" if order.state == "running" else order.sentence)
    data = _data(order._replace(state="cancelled"))
    return Result(data, [done(f"cancel order {number}", order.wording)], f"Cancelled order {number}.")


def _cancel_all() -> Result[Any]:
    from ....sessions.fleet import orders

    ended = [order for order in orders.everything() if order.state == "waiting" and orders.move(order, "cancelled")]
    late = [
        f"Too late for order {order.id}: it is running." for order in orders.everything() if order.state == "running"
    ]
    said = f"Cancelled {count(len(ended), 'order')}." if ended else "No standing order is waiting."
    lines: list[Line] = [done(f"cancel order {order.id}", order.wording) for order in ended] or [said]
    data = [_data(order._replace(state="cancelled")) for order in ended]
    return Result(data, [*lines, *late], " ".join([said, *late]), int(bool(late)))


def _listing(session: str | None) -> Result[Any]:
    from ....sessions.fleet import orders
    from ....sessions.store import records

    ids = {record.id for record in records.matching(session)} if session else None
    found = [order for order in orders.everything() if ids is None or order.session in ids]
    waiting = [order for order in found if order.state in ("waiting", "running")]
    shown = [*waiting, *[order for order in found if order not in waiting][: -RECENT - 1 : -1]]
    rows = (
        (str(order.id), Span(order.state, _STYLES.get(order.state, "dim")), order.wording, Span(order.outcome, "dim"))
        for order in shown
    )
    lines: list[Line] = columns(rows) or [f"no standing orders; give one with {USAGE}"]
    said = " ".join(f"Order {order.id}: {shorten(order.wording, 120)}." for order in waiting[:3])
    return Result(list(map(_data, shown)), lines, f"{count(len(waiting), 'order')} waiting. {said}".strip())


def _data(order: "Order") -> dict[str, object]:
    given = {"id": order.id, "event": order.event, "session": order.name, "command": order.action}
    return given | {"state": order.state, "outcome": order.outcome}
