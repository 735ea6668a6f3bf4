"""Sending a message, and saying truly what became of it."""

from dataclasses import dataclass
from typing import Literal

from ...base.errors import TessError
from ...base.polling import ticks
from .. import agents
from ..guards import budgets
from ..state import State
from ..store import queue, records
from ..store.queue import Message
from ..store.records import Record
from ..system import tmux
from . import courier, observe, typist

Outcome = Literal["delivered", "queued", "refused"]
BUSY_RECEIPT_SECONDS = 0.5


@dataclass(frozen=True)
class Receipt:
    session: str
    outcome: Outcome
    reason: str = ""
    token: str = ""


def tell(record: Record, text: str) -> Receipt:
    """Deliver a message now, or leave it with a courier. A queued one arrives without any further call."""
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
        courier.send_for(record)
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


def deliver_queued() -> None:
    """See that each session with unread messages has a courier, as after a reboot or a crash."""
    waiting = filter(None, map(records.by_id, queue.unread_counts()))
    for look in observe.many([record for record in waiting if not record.closed]):
        if look.state is not State.DIED:
            courier.send_for(look.record)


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
        courier.send_for(record)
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
