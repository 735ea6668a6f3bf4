"""Hearing when a session needs you: by waiting for it, or from the watcher."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from ....base.display import Line, Span, columns, done
from ....base.errors import UsageError
from ....base.user import User
from ....sessions.reserved import ALL
from ...table import Reach, Risk, verb
from ...table.result import Result
from ...table.slots import Arg, SessionOrAll, Timeout

if TYPE_CHECKING:
    from ....sessions.fleet.watch import Status
    from ....sessions.row import Row

EXIT_STATUS = {"idle": 0, "blocked": 2, "timeout": 3, "died": 4}


@verb(
    "wait",
    "wait for a session; exits 0 idle, 2 blocked, 3 timed out, 4 died",
    Risk.READ,
    "fleet",
    reach=Reach.ALL,
    examples=(
        "wait for {session}",
        "wait for {session} to finish",
        "wait until {session} is done",
        "wait until {session} is idle",
        "hold on until {session} has finished",
        "block until {session} finishes",
    ),
)
def wait(user: User, session: SessionOrAll, *, timeout: Timeout = 7200) -> "Result[list[Row]]":
    from ....sessions.fleet import wait
    from ....sessions.store import records
    from ...render.rows import asking, cells, summary, whole_dialogs

    if not (awaited := wait.running() if session == ALL else records.matching(session)):
        return Result([], ["no session is running"], "No session is running.")
    if user.interactive:
        user.show(Span(f"waiting for {session}; Ctrl-C stops waiting", "dim"))
    outcome, rows = wait.until_free(awaited, timeout)
    lines = [part for row, line in zip(rows, columns(map(cells, rows)), strict=True) for part in (line, *asking(row))]
    lines += [Span(f"timed out after {timeout:g} s", "warn")] if outcome == "timeout" else []
    about = None if rows[1:] else rows[0].name
    return Result(rows, lines, summary(rows), EXIT_STATUS[outcome], about, whole_dialogs(rows))


@verb(
    "watch",
    "get a notification when a session is blocked, finishes or dies",
    Risk.CHANGE,
    "fleet",
    risk_for=lambda slots: Risk.READ if slots.get("mode") == "status" else None,
    examples=(
        "start watching = watch on",
        "stop watching = watch off",
        "is the watcher running = watch status",
        "turn on notifications = watch on",
        "turn off notifications = watch off",
        "start the watcher = watch on",
        "stop the watcher = watch off",
        "keep an eye on the agents = watch on",
        "notify me when an agent needs me = watch on",
        "send notifications to my phone = watch on --phone",
    ),
)
def watch(
    user: User,
    mode: Annotated[Literal["on", "off", "status"] | None, Arg("on watches in the background; left out, here")] = None,
    *,
    phone: Annotated[bool, Arg("also send them to TESS_NOTIFY_CONTACT")] = False,
    once: Annotated[bool, Arg("announce what is new, and exit")] = False,
    interval: Annotated[float, Arg("the time between two looks", label="SECONDS")] = 0.5,
) -> Result[Any]:
    import time

    from ....sessions.fleet import watch as watcher

    orders = watcher.Orders(phone, interval)
    if once and mode:
        raise UsageError(f"--once does not go with {mode}; leave one out")
    if once:
        events, troubles = watcher.once(orders)
        lines: list[Line] = [event.sentence for event in events] or ["nothing new"]
        failed = bool(troubles.keys() & {"fleet", "phone"})
        return Result(events, [*lines, *_troubles(troubles)], f"{len(events)} new.", int(failed))
    if mode == "status":
        return _status(watcher.status())
    if mode == "on":
        return _status(watcher.start(orders), started=True)
    if mode == "off":
        line = done("watch off") if watcher.stop() else "the watcher was not running"
        return Result(watcher.Status(), [line], "The watcher is off.")
    user.show(Span("watching; Ctrl-C stops, and tess watch on does this in the background", "dim"))
    watcher.follow(orders, lambda event: user.show([Span(time.strftime("%H:%M  "), "dim"), event.sentence]))
    return Result(watcher.Status(), [], "The watcher is off.")


def _status(status: "Status", started: bool = False) -> "Result[Status]":
    if not status.running:
        return Result(status, ["the watcher is off; tess watch on starts it"], "The watcher is off.")
    detail = f"process {status.pid}; notifies the desktop{', tmux and your phone' if status.phone else ' and tmux'}"
    line = done("watch on", detail) if started else f"the watcher is on: {detail}"
    return Result(status, [line, *_troubles(status.troubles)], "The watcher is on.")


def _troubles(troubles: dict[str, str]) -> list[Line]:
    return [Span(f"  {what}: {why}", "warn") for what, why in troubles.items()]
