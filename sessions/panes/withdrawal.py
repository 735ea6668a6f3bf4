"""The messages that wait for agents, and taking the last one back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...base.errors import TessError
from .. import agents
from ..state import State
from ..store import queue
from ..store.queue import Message
from ..store.records import Record
from . import box, observe
from .activity import is_aside


@dataclass(frozen=True)
class Waiting:
    session: str
    text: str
    since: float
    withdrawable: bool
    """It is still with tess. If not, the agent has it, though its model has yet to read it."""


@dataclass(frozen=True)
class Withdrawal:
    session: str
    text: str
    outcome: Literal["withdrawn", "too late"]
    working: bool = False
    """The agent has a turn that could be interrupted."""


def waiting(fleet: Sequence[Record]) -> list[Waiting]:
    return [
        Waiting(record.name, message.text, message.staged, message.stage == "waiting")
        for record in fleet
        for message in queue.unread(record)
    ]


def sent(record: Record) -> list[Message]:
    """Without tess's own notes."""
    return [message for message in queue.everything(record) if not is_aside(message.text)]


def last_sent(fleet: Sequence[Record]) -> tuple[Record, Message] | None:
    """The latest message to any of them, whatever became of it."""
    every = [(record, message) for record in fleet for message in sent(record)]
    return max(every, key=lambda pair: pair[1].id, default=None)


def unsend(record: Record) -> Withdrawal:
    """Take back the last message that waits. If none does, say what became of the last one that was sent."""
    with queue.keyboard(record):
        if (message := queue.latest(record)) is None:
            raise TessError(f"no message was sent to {record.name}, so there is none to take back")
        if _withdraw(record, message):
            return Withdrawal(record.name, message.text, "withdrawn")
    look = observe.one(record)
    return Withdrawal(record.name, message.text, "too late", look.busy or look.dialog is not None)


def _withdraw(record: Record, message: Message) -> bool:
    if message.stage in ("waiting", "delivered"):
        return message.stage == "waiting" and queue.move(record, message, "withdrawn")
    look, agent = observe.one(record), agents.get(record.agent)
    if agent.keyboard.has_read(look.record, message.token, message.stage == "taken"):
        return False
    if look.state is State.DIED:
        return queue.move(record, message, "withdrawn")
    # Should the key that sends it be on its way, tess's hook turns a withdrawn message away.
    unsent = message.stage == "typed" and box.holds(look, message) and (agent.hooks.hooked or not message.submits)
    if withdrawn := unsent and queue.move(record, message, "withdrawn"):
        box.erase(record, len(message.text))
    return withdrawn
