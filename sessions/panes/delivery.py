"""Sending a message, and saying truly what became of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...base.errors import TessError
from ...base.polling import ticks
from .. import agents
from ..guards import budgets
from ..row import Row
from ..state import State
from ..store import queue, records
from ..store.queue import Message
from ..store.records import Record
from ..system import service, tmux
from . import observe, typist

Outcome = Literal["delivered", "queued", "refused"]
BUSY_RECEIPT_SECONDS = 0.5
STAY_SECONDS = 60


@dataclass(frozen=True)
class Receipt:
    session: str
    outcome: Outcome
    reason: str = ""
    token: str = ""


def tell(record: Record, text: str) -> Receipt:
    """Deliver a message now, or leave it with the service. A queued one arrives without any further call."""
    text = _checked(text)
    try:
        look = observe.one(record)
    except TessError as error:  # a receipt, so that one of several sessions cannot hide what the others got
        return Receipt(record.name, "refused", str(error))
    if refusal := _refusal(look):
        return Receipt(record.name, "refused", refusal)
    message = queue.add(record, text)
    try:
        reason = typist.advance(record) or _await_receipt(record, message, look.state is State.IDLE)
    except TessError as error:  # it is still queued, and an error would have the user send it again
        reason = str(error)
    finally:
        send_later(record)
    return _receipt(record, message, reason)


def inject(record: Record, text: str, seconds: float, *, force: bool = False, raw: bool = False) -> Receipt:
    """Wait until the agent is free, unless forced, and then until it has the text. A time-out leaves nothing queued."""
    text, waited = _checked(text), 0.0
    if raw and not agents.get(record.agent).converses:
        return _run_in_terminal(record, text)
    for waited in ticks(seconds, 0.25):  # noqa: B007
        look = observe.one(record)
        if refusal := _refusal(look, raw):
            return Receipt(record.name, "refused", refusal)
        busy = "it is working" if look.state is State.WORKING and not force else ""
        if not (obstacle := typist.obstacle(look) or busy):
            break
    else:
        return Receipt(record.name, "refused", f"{obstacle} after {seconds:g} s")
    if raw:
        problem = typist.type_raw(record, text)
        return Receipt(record.name, "refused" if problem else "delivered", problem)
    return _insist(record, queue.add(record, text), seconds - waited, force)


def send_later(record: Record | None = None) -> None:
    """Have the service deliver what waits for this session, or for any."""
    if queue.unread(record) if record else queue.unread_counts():
        service.wake("messages", record.id if record else "")


def awaited(rows: Sequence[Row]) -> set[str]:
    """The sessions that can still read what waits for them. One that died gets it when it is reopened."""
    unread = queue.unread_counts().keys() - {row.id for row in rows if row.state is State.DIED}
    return {record.id for record in map(records.by_id, unread) if record and not record.closed}


def due(rows: Sequence[Row]) -> list[str]:
    return [row.id for row in rows if row.queued and not row.starting and row.state in (State.WORKING, State.IDLE)]


def send_queued(session: str) -> None:
    """The job: stay with a session for a while, until it has read its messages or can take none."""
    for _ in ticks(STAY_SECONDS, 0.3):
        record = records.by_id(session)
        if not record or not queue.unread(record) or (state := observe.one(record).state) is State.DIED:
            return
        typist.advance(record)
        if state is State.BLOCKED:
            return


def _checked(text: str) -> str:
    if not (text := typist.as_text(text)).strip():
        raise TessError("the message is empty; say what to send")
    return text


def _refusal(look: observe.Look, raw: bool = False) -> str:
    record = look.record
    if look.state is State.DIED:
        return f"it is not running; tess reopen {record.name} starts it again"
    if not agents.get(record.agent).converses:
        return f"a terminal would run it as a command; tess inject {record.name} --raw does that"
    return "" if raw else budgets.over_budget(record)


def _await_receipt(record: Record, message: Message, was_idle: bool) -> str:
    """An idle agent owes a receipt at once; a busy one may keep the message until its tool or turn ends."""
    for spent in ticks(typist.RECEIPT_SECONDS + 5):
        obstacle, stage = typist.advance(record), queue.fresh(message).stage
        if obstacle or stage in ("delivered", "refused"):
            return obstacle
        patience = typist.ENTER_SECONDS if was_idle else BUSY_RECEIPT_SECONDS
        if spent > patience and observe.one(record).state is not State.IDLE:
            break
    return "it is working"


def _insist(record: Record, message: Message, seconds: float, force: bool) -> Receipt:
    obstacle = ""
    try:
        for _ in ticks(max(seconds, typist.ENTER_SECONDS)):
            obstacle, stage = typist.advance(record), queue.fresh(message).stage
            if stage in ("delivered", "refused") or (force and stage == "taken"):
                break
    except TessError as error:  # it may be in the box already, so the receipt has to say
        obstacle = str(error)
    finally:
        with queue.keyboard(record):
            queue.move(record, message, "refused", obstacle or "it was not sent in time")  # if it is still waiting
        send_later(record)
    return _receipt(record, message, obstacle or "it is working")


def _run_in_terminal(record: Record, text: str) -> Receipt:
    if observe.one(record).state is State.DIED:
        return Receipt(record.name, "refused", "it is not running")
    tmux.paste(record.launch.socket, record.launch.pane, [text])
    tmux.press(record.launch.socket, record.launch.pane, "Enter")
    return Receipt(record.name, "delivered")


def _receipt(record: Record, message: Message, waits_for: str) -> Receipt:
    message = queue.fresh(message)
    if message.stage == "delivered" or message.stage == "refused":
        return Receipt(record.name, message.stage, message.reason, message.token)
    return Receipt(record.name, "queued", waits_for, message.token)
