"""Sending a message, and saying truly what became of it."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from ...base.errors import TessError, explain
from ...base.polling import ticks
from .. import agents
from ..guards import budgets
from ..row import Row
from ..state import State
from ..store import queue, records
from ..store.queue import Message
from ..store.records import Record
from ..system import service
from . import box, keys, observe, typist
from .typist import Haste

Outcome = Literal["delivered", "queued", "refused"]
STAY_SECONDS = 60
PAUSE_SECONDS = 1.5
LOOK_SECONDS, LOG_SECONDS = 0.1, 0.005
_MISHAPS = (TessError, OSError, sqlite3.Error)  # a stuck tmux or a full disk, say


@dataclass(frozen=True)
class Receipt:
    session: str
    outcome: Outcome
    reason: str = ""
    token: str = ""


def tell(record: Record, text: str) -> Receipt:
    """Deliver a message now, or leave it with the service. A queued one arrives without any further call."""
    text = checked(text)
    try:
        look = observe.one(record)
    except TessError as error:  # a receipt, so that one of several sessions cannot hide what the others got
        return Receipt(record.name, "refused", str(error))
    if problem := refusal(look):
        return Receipt(record.name, "refused", problem)
    return follow(record, queue.add(record, text))


def follow(record: Record, message: Message) -> Receipt:
    """Take a message that was just queued as far as it goes now. An error would have the user send it again."""
    try:
        reason = _await_receipt(record, message)
    except _MISHAPS as error:
        reason = str(explain(error))
    finally:
        with suppress(*_MISHAPS):
            send_later(record)
    return _receipt(record, message, reason)


def inject(record: Record, text: str, seconds: float, *, force: bool = False, raw: bool = False) -> Receipt:
    """Wait until the agent is free, unless forced, and then until it has the text. A time-out leaves nothing queued."""
    text, waited = checked(text), 0.0
    if raw and not agents.get(record.agent).converses:
        return _run_in_terminal(record, text)
    for waited in ticks(seconds, 0.25):  # noqa: B007
        look = observe.one(record)
        if problem := refusal(look, raw):
            return Receipt(record.name, "refused", problem)
        busy = "it is working" if look.busy and not force else ""
        if not (obstacle := typist.obstacle(look, Haste.FORCED) or busy):
            break
    else:
        return Receipt(record.name, "refused", f"{obstacle} after {seconds:g} s")
    if raw:
        problem = typist.type_raw(record, text)
        return Receipt(record.name, "refused" if problem else "delivered", problem)
    return _insist(record, queue.add(record, text), seconds - waited, force)


def reported(record: Record, receipt: Receipt) -> Receipt:
    """For a receipt that its sender is shown. The row need not go on saying that the message did not arrive."""
    with suppress(*_MISHAPS):
        if (
            receipt.outcome == "refused"
            and records.fresh(record).reported.trouble == typist.NOT_ARRIVED + receipt.reason
        ):
            records.update_reported(record, trouble="")
    return receipt


def send_later(record: Record | None = None) -> None:
    """Have the service deliver what waits for this session, or for any. Without a service, it is done here."""
    waiting = [record.id] * bool(queue.unread(record)) if record else list(queue.unread_counts())
    if waiting and not service.wake("messages", record.id if record else ""):
        for session in waiting:
            send_queued(session)


def awaited(rows: Sequence[Row]) -> set[str]:
    """The sessions that can still read what waits for them. One that died gets it when it is reopened."""
    unread = queue.unread_counts().keys() - {row.id for row in rows if row.state is State.DIED}
    return {record.id for record in map(records.by_id, unread) if record and not record.closed}


def due(rows: Sequence[Row]) -> list[str]:
    return [row.id for row in rows if row.queued and not (row.starting or row.dialog or row.state is State.DIED)]


def send_queued(session: str) -> None:
    """The job: stay with a session for a while, until it has read its messages or can take none."""
    for _ in ticks(STAY_SECONDS, 0.3):
        record = records.by_id(session)
        if not record or not queue.unread(record) or (look := observe.one(record)).state is State.DIED:
            return
        typist.advance(record)
        if look.dialog:
            return


def send_between_tools(record: Record) -> None:
    """From the hook that an agent waits for before its next request, so that the request carries what waits."""
    with suppress(*_MISHAPS):
        if not typist.advance(record, Haste.PAUSED):  # the agent needs a moment to put the last one in its queue
            any(all(message.stage != "typed" for message in queue.unread(record)) for _ in ticks(PAUSE_SECONDS))


def checked(text: str) -> str:
    if not (text := typist.as_text(text)).strip():
        raise TessError("the message is empty; say what to send")
    return text


def refusal(look: observe.Look, raw: bool = False) -> str:
    record = look.record
    if look.state is State.DIED:
        return f"it is not running; tess reopen {record.name} starts it again"
    if not agents.get(record.agent).converses:
        return f"a terminal would run it as a command; tess inject {record.name} --raw does that"
    return "" if raw else budgets.over_budget(record)


def _await_receipt(record: Record, message: Message) -> str:
    """An agent that was free owes a receipt, however slow its hooks are. A busy one may keep the message for long."""
    idle_at, was_free = time.monotonic(), False
    for looks, _ in enumerate(_moments_to_look(record, message, typist.RECEIPT_SECONDS + 5)):
        obstacle, now = typist.advance(record), queue.fresh(message)
        if not now.is_unread or (now.stage == "waiting" and obstacle not in ("", *typist.PASSING)):
            return obstacle
        look = observe.one(record)
        was_free = was_free if looks else now.stage != "waiting"
        if not looks or not (look.dialog or (look.busy and not was_free)):
            idle_at = time.monotonic()
        elif time.monotonic() - idle_at > box.KEY_SECONDS:
            break
    return obstacle or "it is working"


def _moments_to_look(record: Record, message: Message, seconds: float) -> Iterator[None]:
    """Now and then, and as soon as the agent has read the message. Its log is far cheaper to ask than its pane."""
    ends = time.monotonic() + seconds
    yield
    while time.monotonic() < ends:
        _await_log(records.fresh(record), queue.fresh(message))
        yield


def _await_log(record: Record, message: Message) -> None:
    """For `LOOK_SECONDS` at most. A log is read only when it has grown."""
    keyboard = agents.get(record.agent).keyboard
    logs, sizes = keyboard.logs(record), None
    for _ in islice(ticks(LOOK_SECONDS, LOG_SECONDS), 1, None):
        before, sizes = sizes, [log.stat().st_size for log in logs if log.exists()]
        if (sizes != before or not logs) and keyboard.has_read(record, message.token, message.stage == "taken"):
            return


def _insist(record: Record, message: Message, seconds: float, force: bool) -> Receipt:
    obstacle = ""
    try:
        for _ in _moments_to_look(record, message, max(seconds, box.KEY_SECONDS)):
            obstacle, now = typist.advance(record, Haste.FORCED if force else Haste.NONE), queue.fresh(message)
            if not now.is_unread or (force and now.stage == "taken"):
                break
    except _MISHAPS as error:  # it may be in the box already, so the receipt has to say
        obstacle = str(explain(error))
    finally:
        with suppress(*_MISHAPS), queue.keyboard(record):
            queue.move(record, message, "refused", obstacle or "it was not sent in time")  # if it is still waiting
        with suppress(*_MISHAPS):
            send_later(record)
    return _receipt(record, message, obstacle or "it is working")


def _run_in_terminal(record: Record, text: str) -> Receipt:
    if observe.one(record).state is State.DIED:
        return Receipt(record.name, "refused", "it is not running")
    keys.paste(record, text)
    keys.act(record, "submit")
    return Receipt(record.name, "delivered")


def _receipt(record: Record, message: Message, waits_for: str) -> Receipt:
    message = queue.fresh(message)
    if message.is_unread:
        return Receipt(record.name, "queued", waits_for, message.token)
    reason = "it was taken back" if message.stage == "withdrawn" else message.reason
    return Receipt(record.name, "refused" if message.is_dropped else "delivered", reason, message.token)
