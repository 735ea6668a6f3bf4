"""Typing queued messages into an agent's box, each once.

The key that sends is pressed only while the box shows the message and nothing else, so it can never answer a dialog or
send the user's keys. The text is pasted only after its token has shown there, so an agent that drops input loses none
of it. A message for a busy agent stays with tess, where it can be taken back, until the agent is about to read.
"""

import re
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from enum import Enum, auto

from ...base.errors import TessError
from ...base.files import locked
from ...base.text import printable
from .. import agents
from ..agents.base import screen
from ..agents.base.agent import Agent
from ..guards import greeting
from ..state import State
from ..store import queue, records
from ..store.queue import Message
from ..store.records import Record
from ..system import tmux
from . import activity, box, keys, observe
from .observe import Look

MAX_MESSAGE_CHARACTERS = 500_000
PROBES, PROBE_SECONDS = 6, 2
MOST_SUBMITS = MOST_RETYPES = 3
ECHO_SECONDS = 20
KNOCK_SECONDS = 8
RECEIPT_SECONDS = 15
STEADY_SECONDS = 1.5  # for which an agent must have been idle before its screen counts as its answer to a message
NOT_ARRIVED = "a message did not arrive: "
NO_BOX = "its message box is not showing"
_CHECKING, _UNSENT = PASSING = ("it has not yet taken it up", "it is in the message box, unsent")
"""Obstacles that end within seconds, one way or the other."""
_TOO_SMALL = "its pane is too small to show its message box; make it larger"


class Haste(Enum):
    """Whether a busy agent is typed into."""

    NONE = auto()
    FORCED = auto()  # if that cuts nothing off
    PAUSED = auto()  # yes: it waits for tess's hook, between a tool and its next request


def as_text(message: str) -> str:
    """Without what a terminal would take for keys, such as the sequence that ends a paste."""
    if len(message) > MAX_MESSAGE_CHARACTERS:
        raise TessError(f"the text is over {MAX_MESSAGE_CHARACTERS:,} characters; put it in a file and name the file")
    return printable(re.sub(r"\r\n?", "\n", message))


def advance(record: Record, haste: Haste = Haste.NONE) -> str:
    """Take each unread message as far as it can go now. Returns what the next one waits for."""
    agent = agents.get(record.agent)
    if waiting := _await_guards(agent, records.fresh(record)):
        return waiting
    with queue.keyboard(record):
        with queue.steering(record, wait=False) as free:
            if not free:
                return "it is being answered or interrupted"
        for message in queue.unread(record):
            if obstacle := _advance(agent, records.fresh(record), queue.fresh(message), haste):
                return obstacle
            if haste is Haste.NONE and message.stage in ("waiting", "typed") and queue.fresh(message).is_unread:
                return _CHECKING  # it still looks idle, and the next one would land in the turn that this one starts
        box.return_owed_draft(record)
    return ""


def _await_guards(agent: Agent, record: Record) -> str:
    """Returns why its guards are not yet known to be on. An agent that needs a knock gets one for each launch."""
    if not (greeting.is_awaited(agent, record) and queue.unread(record)):
        return ""
    knocked = record.folder / f"{record.launch.mark}.knocked"
    if agent.hooks.needs_a_knock and not knocked.exists():
        with locked(record.folder / "knock.lock"):  # the service may come at the same moment
            if not knocked.exists() and (problem := type_raw(record, greeting.KNOCK)):
                return problem
            knocked.touch(0o600)
        observe.until(record, KNOCK_SECONDS, lambda now: not (greeting.is_awaited(agent, now.record) or now.busy))
        if not greeting.is_awaited(agent, records.fresh(record)):
            return ""
    return "its hooks have not answered"


def obstacle(look: Look, haste: Haste = Haste.NONE) -> str:
    """Why nothing may be typed now."""
    return _occupation(look, haste) or (NO_BOX if look.box is None and not look.is_cramped and not look.in_view else "")


def type_raw(record: Record, text: str) -> str:
    """One of the agent's own commands, which takes no token. Returns why it was not sent."""
    with queue.keyboard(record), room(look := observe.one(record)):
        if problem := _occupation(look, Haste.FORCED) or keys.unbound(record, "submit"):
            return problem
        if (look := _at_box(look)).box is None or (problem := box.clear(look)):
            return problem or NO_BOX
        keys.paste(record, text + " ")
        if not observe.until(record, ECHO_SECONDS, lambda now: bool(now.box) and not now.dialog):
            box.restore_draft(look, sent=False)
            return "it did not show what was typed"
        if not (sent := _send(record, lambda now: box.shows_only(now, text))):
            box.erase(record, len(text))
        box.restore_draft(look, sent=sent)
        return "" if sent else "it did not take the key that sends"


def _occupation(look: Look, haste: Haste) -> str:
    if look.state is State.DIED:
        return "it is not running"
    if look.dialog or look.about_to_ask:
        return "it is blocked"
    if not look.busy or look.delegating or haste is Haste.PAUSED:
        return ""
    forced = haste is Haste.FORCED and agents.get(look.record.agent).keyboard.takes_input_while_busy(look.record)
    return "" if forced else "it is working"


def _advance(agent: Agent, record: Record, message: Message, haste: Haste) -> str:
    if not message.is_unread or _is_read(agent, record, message):
        return ""
    look = observe.one(record)
    if message.stage != "waiting" and message.launch != record.launch.mark:  # it died with the agent that held it
        queue.put_back(message._replace(retypes=-1))
        message = queue.fresh(message)
    if message.stage == "waiting" and (problem := obstacle(look, haste)):
        return problem
    if message.stage == "taken" or look.state is State.DIED:
        return _await_reading(look, message)
    with room(look):
        look = _at_box(look) if message.stage == "waiting" or look.is_cramped else look
        return _type(look, message) if message.stage == "waiting" else _finish(look, message)


def _is_read(agent: Agent, record: Record, message: Message) -> bool:
    read = message.stage != "waiting" and agent.keyboard.has_read(record, message.token, message.stage == "taken")
    return read and (queue.move(record, message, "delivered") or queue.move(record, queue.fresh(message), "delivered"))


def room(look: Look) -> AbstractContextManager[None]:
    """A cramped pane is enlarged meanwhile."""
    launch = look.record.launch
    return tmux.enlarged(launch.socket, launch.pane, *observe.ROOMY) if look.is_cramped else nullcontext()


def _at_box(look: Look) -> Look:
    """A look at the box, once a pane that was enlarged is drawn, or a view that covered the box is closed."""
    look = box.leave_view(look)
    if look.is_cramped:
        time.sleep(0.3)
        return observe.until(look.record, box.KEY_SECONDS, lambda now: now.box is not None) or look._replace(box=None)
    return look


def _type(look: Look, message: Message) -> str:
    record = look.record
    if look.halt and message.retypes:
        return look.detail
    if problem := keys.unbound(record, "submit") or (_TOO_SMALL if look.box is None and look.is_cramped else ""):
        return _refuse(record, message, problem)
    if message.token in screen.squeezed(look.box or "") and box.draft(look):  # from a tess that was killed
        if not box.holds(look, message):
            return _retype(look, message)
        queue.move(record, message, "typed")
        return _submit(record, queue.fresh(message))
    look = box.without_leftovers(look)
    if problem := (NO_BOX if look.box is None else box.clear(look)):
        return problem
    problem = _probe(record, message) or _paste(record, message)
    if not problem:
        box.restore_draft(look, sent=not queue.fresh(message).is_dropped)
    return problem


def _probe(record: Record, message: Message) -> str:
    """Get the token into the box. If a slow agent shows it twice, no harm is done."""
    for _ in range(PROBES):
        keys.paste(record, message.token + " ")
        if look := observe.until(record, PROBE_SECONDS, lambda now: message.token in (now.box or "") or _is_shut(now)):
            if message.token not in (look.box or ""):
                return obstacle(look)
            return box.HAS_DRAFT if box.draft(look) else ""
    return _refuse(record, message, "it is not taking input")


def _paste(record: Record, message: Message) -> str:
    if queue.fresh(message).stage != "waiting":
        return ""
    keys.paste(record, *agents.get(record.agent).keyboard.pastes(message.text))
    queue.move(record, message, "typed")
    typed = message._replace(stage="typed")
    echo = observe.until(
        record, ECHO_SECONDS, lambda now: box.holds(now, typed) or box.is_spliced(now, typed) or _is_shut(now)
    )
    return _submit(record, typed, echo)


def _finish(look: Look, message: Message) -> str:
    """For a message that was typed, and that tess's hook has not seen. One of the user's may have been quicker."""
    if look.refusal and screen.squeezed(look.text).count(message.token) > 1:  # in the refusal, and back in the box
        return _await_reading(look, message)
    if box.holds(look, message):
        return _submit(look.record, message)
    if message.token in screen.squeezed(look.box or "") or (box.draft(look) and not message.submits):
        return _retype(look, message)
    return _await_reading(look, message)


def _submit(record: Record, message: Message, echo: Look | None = None) -> str:
    if message.submits >= MOST_SUBMITS:
        _refuse(record, message, "it did not take the key that sends a message; see its key bindings")
        box.erase(record, len(message.text))
        return ""
    if not _send(record, lambda now: box.holds(now, message), lambda: queue.count_submit(message), echo):
        return _UNSENT
    if not agents.get(record.agent).hooks.hooked:
        queue.move(record, message, "taken")
    return ""


def _send(
    record: Record,
    holds: Callable[[Look], bool],
    still_wanted: Callable[[], bool] = lambda: True,
    echo: Look | None = None,
) -> bool:
    """Press the key that sends if the box holds the text, and see the text leave. `echo` is a look of this moment."""
    time.sleep(pause := agents.get(record.agent).keyboard.paste_pause)
    before = echo if echo and holds(echo) and not pause else observe.one(record)
    if not (holds(before) and still_wanted()):
        return False
    keys.act(record, "submit")
    turns = before.record.reported.turns  # a text that a hook refuses may be back before it is seen to have gone
    return bool(observe.until(record, box.KEY_SECONDS, lambda now: not holds(now) or now.record.reported.turns > turns))


def _retype(look: Look, message: Message) -> str:
    """The user's keys got in among the message. Once they pause it comes out, and what they typed stays."""
    if box.is_being_typed_in(look):
        return "somebody is typing in its pane"
    erased = box.take_out(look, message)
    if message.retypes >= MOST_RETYPES:
        return _refuse(look.record, message, "its message box kept showing other text than was typed")
    if erased or not box.holds(observe.one(look.record), message):
        queue.put_back(message)
    return box.HAS_DRAFT


def _await_reading(look: Look, message: Message) -> str:
    """A busy agent may hold a message for long. An idle one that has not read it never will."""
    record, idle = look.record, not (look.busy or look.dialog or look.state is State.DIED)
    waited = queue.seconds_ignored(message, idle)
    if not idle:
        return "it is being edited" if box.holds(look, message) else obstacle(look) if look.box is None else ""
    if waited < STEADY_SECONDS or _is_read(agents.get(record.agent), records.fresh(record), message):
        return _CHECKING if queue.fresh(message).is_unread else ""
    with room(look):  # a hook's words do not fit a cramped pane
        return _account_for(_at_box(look) if look.is_cramped else look, message, waited)


def _account_for(look: Look, message: Message, waited: float) -> str:
    """For a message that an idle agent has not read for that long."""
    record = look.record
    if look.refusal:
        activity.disown(record, f"{message.token} {message.text}")
        _refuse(record, message, f"a hook refused it: {look.refusal}")
        if box.holds(look, message):
            box.erase(record, len(message.text))
        return ""
    if box.holds(look, message):
        return _refuse(record, message, "it went back into the message box, unsent")
    if look.halt and message.stage == "typed" and not message.retypes:  # it is typed again once the agent is signed in
        queue.put_back(message)
        return look.detail
    if waited < RECEIPT_SECONDS:
        return _CHECKING
    if message.stage == "typed" and message.token in screen.squeezed(look.text):  # a full disk silences hooks and logs
        queue.move(record, message, "delivered")
        return ""
    return _refuse(record, message, "it was typed, but no receipt came; look in the pane before you send it again")


def _is_shut(look: Look) -> bool:
    return look.state is State.DIED or bool(look.dialog and look.box is None)


def _refuse(record: Record, message: Message, reason: str) -> str:
    """From here on tess's hook turns the message away, so the report stays true. Nothing waits for it any more."""
    if queue.move(record, message, "refused", reason):
        records.update_reported(record, trouble=NOT_ARRIVED + reason)
    return ""
