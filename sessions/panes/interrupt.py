"""Ending an agent's turn, and keeping the agent."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from ...base.errors import TessError
from ...base.text import shorten
from .. import agents
from ..agents.base import screen
from ..state import State
from ..store import queue, records
from ..store.records import Record
from ..system import processes
from . import activity, box, delivery, dialog_keys, keys, observe
from .delivery import Receipt
from .observe import Look

Outcome = Literal["interrupted", "idle", "delegating"]
MOST_PRESSES = 6
STOP_SECONDS = 2  # well over the time in which two presses count as one that opens the agent's history
PLACEHOLDER = "[tess:000000]"
FOOT_LINES = 8


@dataclass(frozen=True)
class Interruption:
    session: str
    outcome: Outcome
    """`idle`: it had no turn to end. `delegating`: its own turn is over, and its sub-agents work on."""
    message: Receipt | None = None
    queued: int = 0
    """Earlier messages, which it still gets."""


def interrupt(record: Record, text: str = "") -> Interruption:
    """End its turn. The text is the first thing that it then reads."""
    text = delivery.checked(text) if text.strip() else ""
    if text and (refusal := delivery.refusal(observe.one(record))):
        return Interruption(record.name, interrupt(record).outcome, Receipt(record.name, "refused", refusal))
    with queue.steering(record):
        outcome, earlier = end_turn(record), len(queue.unread(record))
        message = queue.add(record, text, urgent=True) if text else None
    delivery.send_later(record)
    return Interruption(record.name, outcome, delivery.follow(record, message) if message else None, earlier)


def end_turn(record: Record) -> Outcome:
    """A dialog that is open gets a no. The caller holds `queue.steering`, so that no message starts another turn."""
    outcome: Outcome = "idle"
    primed, command = False, set[int]()
    for _ in range(MOST_PRESSES):
        with queue.keyboard(record):
            look = _checked(observe.one(record))
            if look.busy and not look.about_to_ask and not (look.delegating and outcome != "idle"):
                command.update(_lasting_command(look.record))
                primed = _press(look, primed)
                outcome = "interrupted"
                continue
        if look.about_to_ask:
            observe.until(record, observe.DRAWING_SECONDS, lambda now: not now.about_to_ask)
        elif look.dialog and (look.dialog.kind != "menu" or look.record.reported.in_turn):
            with suppress(TessError):  # it may have gone by itself; the next look tells
                dialog_keys.answer(look, [])
            outcome = "interrupted"
            observe.until(record, 0.3, lambda now: not now.busy)
        else:
            break
    else:
        if (look := observe.one(record)).busy or look.dialog:
            raise TessError(
                f"{record.name} was not seen to stop; tess attach {record.name} shows it, and tess kill ends it"
            )
    if (outcome := _ended(look, outcome)) == "interrupted" and command:
        processes.end(command, ())
    return outcome


def _lasting_command(record: Record) -> list[int]:
    """The processes of the call that it is in, if the key would not end them."""
    call, began = activity.current(record)
    lasts = agents.get(record.agent).keyboard.leaves_running(call)
    return processes.commands_since(record.launch.pid, began) if lasts else []


def _ended(look: Look, outcome: Outcome) -> Outcome:
    """Not every agent has a hook for this, and the keys may have left something behind."""
    record = look.record
    if look.delegating:  # its own status can trail its screen
        look = observe.until(record, STOP_SECONDS, lambda now: not now.busy) or look
    if outcome == "interrupted" and agents.get(record.agent).hooks.hooked:
        records.update_reported(record, event="interrupted", in_turn=False)
    if PLACEHOLDER in (look.box or ""):
        with queue.keyboard(record):
            box.without_leftovers(observe.one(record))
    return "delegating" if look.delegating else outcome


def _checked(look: Look) -> Look:
    name = look.record.name
    if look.state is State.DIED:
        raise TessError(f"{name} is not running; tess reopen {name} starts it again")
    if look.starting or (look.dialog and look.dialog.kind == "trust"):  # the key would end the agent
        doing = "is starting" if look.starting else shorten(look.detail, 100)
        raise TessError(f"{name} has not begun, so it has no turn to end: it {doing}")
    return look


def _press(look: Look, primed: bool) -> bool:
    """Returns once the turn has ended or the key seems lost, or with True when it has only changed a mode."""
    record, keyboard = look.record, agents.get(look.record.agent).keyboard
    if look.in_view:
        keys.press(record, "Escape")
        observe.until(record, STOP_SECONDS, lambda now: not now.in_view)
        return False
    if keyboard.returns_prompt and look.box == "":
        keys.paste(record, PLACEHOLDER)
        look = observe.until(record, box.KEY_SECONDS, lambda now: now.box != "") or look
    if not look.busy or look.about_to_ask:
        return False

    def mode(now: Look) -> list[str]:
        foot = "\n".join(screen.compact(now.text)[-FOOT_LINES:])
        return re.findall(keyboard.modes, foot) if keyboard.modes and not primed else []

    keys.act(record, "interrupt")
    after = observe.until(
        record, STOP_SECONDS, lambda now: not now.busy or now.about_to_ask or now.delegating or mode(now) != mode(look)
    )
    return bool(after and mode(after) != mode(look))
