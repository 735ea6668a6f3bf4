"""The job that carries out standing orders."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from ...base import timeouts
from ...base.display import unstyled
from ...base.errors import TessError, explain
from ...base.text import shorten
from ...base.user import Answering, User
from ...sessions.fleet import notifications, orders, snapshot, watch
from ...sessions.fleet.orders import Order
from ...sessions.store import records
from .. import dispatch
from ..policy import later
from .clients.calls import Unattended

STEADY_SECONDS = 0.5  # an agent looks idle for a moment between two turns
PROGRAM_SECONDS = 3600
CUT_SHORT = "tess was stopped while it ran, so it may be half done; it is not run again"


class _Absent(Unattended):
    """The user who gave the order. A command of their own runs without a terminal."""

    def hand_over(self, command: Sequence[str], env: Mapping[str, str] | None = None, cwd: Path | None = None) -> int:
        try:
            return timeouts.run(command, PROGRAM_SECONDS, env=env, cwd=cwd).returncode
        except subprocess.TimeoutExpired:
            raise TessError(f"{command[0]} did not end within {PROGRAM_SECONDS} s, so tess stopped it") from None


def attend(key: str) -> None:
    """The service never runs one key twice at once, so an order that is found running has lost its process."""
    order = orders.find(int(key or 0))
    if order and order.state == "running":
        orders.move(order, "failed", CUT_SHORT)
    elif order and order.state == "waiting" and _has_come(order) and orders.move(order, "running"):
        orders.move(order._replace(state="running"), *_carry_out(order))
    if (order := orders.find(int(key or 0))) and order.state != "waiting" and not order.told:
        _notify(order)
        orders.mark_told(order)


def _has_come(order: Order) -> bool:
    if (record := records.by_id(order.session)) is None:
        return False
    if orders.is_over(order, row := snapshot.row_of(record)):
        orders.forget_past(order)
    first, hindrance = orders.has_come(order, row), orders.hindrance(order, row)
    if not first and hindrance == order.outcome:
        return False
    time.sleep(STEADY_SECONDS)
    row = snapshot.row_of(record)
    if first:
        if orders.has_come(order, row) != first:
            return False
        orders.set_off(order, row)
        return not orders.is_behind(order)
    if orders.hindrance(order, row) == hindrance and orders.move(order, "waiting", hindrance) and hindrance:
        _notify(order._replace(outcome=hindrance))
    return False


def _carry_out(order: Order) -> tuple[orders.Stage, str]:
    try:
        record = records.by_id(order.session)
        os.chdir(next(filter(os.path.isdir, (order.cwd, record.project if record else "", str(Path.home())))))
        user = Answering(_Absent(), frozenset(["--yes"] * order.agrees))
        result = dispatch.run(cast(User, user), *later.redeem(order.step))
    except Exception as error:
        return "failed", str(explain(error))
    said = unstyled(result.screen[-1]).removeprefix("✗ ") if result.code and result.screen else result.spoken
    return "failed" if result.code else "done", shorten(said, 600)


def _notify(order: Order) -> None:
    """Whether or not tess is watching: the user asked for this one. Only the phone is for `watch` to turn on."""
    for channel in (watch.standing() or watch.Orders()).channels:
        with suppress(TessError):
            notifications.channel(channel)(shorten(order.sentence, watch.MAX_CHARACTERS), order.headline)
