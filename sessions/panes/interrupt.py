"""Ending an agent's turn, and keeping the agent."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...base.errors import TessError
from ...base.text import shorten
from .. import agents
from ..agents.base import screen
from ..state import State
from ..store import queue, records
from ..store.records import Record
from ..system import processes
from . import activity, box, delivery, dialog_keys, keys, observe, sub_agents
from .delivery import Receipt
from .observe import Look

Outcome = Literal["interrupted", "recalled", "idle", "delegating"]
MOST_PRESSES = 6
STOP_SECONDS = 2  # well over the time in which two presses count as one that opens the agent's history
SETTLE_SECONDS = 0.5
PLACEHOLDER = "[tess:000000]"
FOOT_LINES = 8


@dataclass(frozen=True)
class Interruption:
    session: str
    outcome: Outcome
    """`recalled`: its sub-agents were stopped too. `delegating`: they could not be. `idle`: it had no turn to end."""
    message: Receipt | None = None
    queued: int = 0
    """Earlier messages, which it still gets."""


def interrupt(record: Record, text: str = "") -> Interruption:
    """End its turn. The text is the first thing that it then reads."""
    text = delivery.checked(text) if text.strip() else ""
    if text and (refusal := delivery.refusal(observe.one(record))):
        return Interruption(record.name, interrupt(record).outcome, Receipt(record.name, "refused", refusal))
    with queue.steering(record):
        outcome, earlier = end_work(record), len(queue.unread(record))
        message = queue.add(record, text, urgent=True) if text else None
    delivery.send_later(record)
    return Interruption(record.name, outcome, delivery.follow(record, message) if message else None, earlier)


def end_work(record: Record) -> Outcome:
    """End its turn, and stop the sub-agents that outlast it."""
    if (outcome := end_turn(record)) != "delegating":
        return outcome
    told = sub_agents.stop(records.fresh(record))
    if not observe.until(record, 2 * STOP_SECONDS, lambda now: not now.delegating):
        return outcome
    if told and observe.until(record, SETTLE_SECONDS, lambda now: now.busy):  # the news of that starts a turn
        end_turn(record)
    return "delegating" if observe.one(record).delegating else "recalled" if told else "interrupted"


def end_turn(record: Record) -> Outcome:
    """A dialog that is open gets a no. The caller holds `queue.steering`, so that no message starts another turn."""
    outcome: Outcome = "idle"
    primed, command, keyboard = False, set[int](), agents.get(record.agent).keyboard
    for _ in range(MOST_PRESSES):
        with queue.keyboard(record):
            look = _checked(observe.one(record))
            runs = look.busy and not look.about_to_ask and not (look.delegating and outcome != "idle")
            request = keyboard.stop_request(record)
            if runs and not request:
                command.update(_lasting_command(look))
                primed = _press(look, primed)
        if runs:
            outcome = "interrupted"
            if request:
                _ask_to_stop(record, request)
        elif look.about_to_ask:
            observe.until(record, observe.DRAWING_SECONDS, lambda now: not now.about_to_ask)
        elif look.dialog and (look.dialog.kind != "menu" or look.record.reported.in_turn):
            _refuse(look)
            outcome = "interrupted"
            observe.until(record, 0.3, lambda now: not now.busy)
        else:
            break
    else:
        if (look := observe.one(record)).busy or look.dialog:
            raise TessError(
                f"{record.name} was not seen to stop; tess attach {record.name} shows it, and tess kill ends it"
            )
    if command:
        processes.end(command, ())
    return _ended(look, outcome)


def _refuse(look: Look) -> None:
    try:
        dialog_keys.answer(look, [])
    except TessError:
        if observe.one(look.record).dialog_id == look.dialog_id:  # or else it went by itself
            raise


def _ask_to_stop(record: Record, request: Path) -> None:
    request.touch(0o600)
    try:
        observe.until(record, STOP_SECONDS, lambda now: not now.busy or now.about_to_ask)
    finally:
        request.unlink(missing_ok=True)


def _lasting_command(look: Look) -> list[int]:
    """The processes of the call that it is in, if the key would not end them."""
    record = look.record
    call, began = activity.current(record)
    lasts = not look.delegating and agents.get(record.agent).keyboard.leaves_running(call)
    return processes.commands_since(record.launch.pid, began) if lasts else []


def _ended(look: Look, outcome: Outcome) -> Outcome:
    """Not every agent has a hook for this, and the keys may have left something behind."""
    record = look.record
    if look.delegating:  # its own status can trail its screen
        look = observe.until(record, SETTLE_SECONDS, lambda now: not now.busy) or look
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
        box.leave_view(look)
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
