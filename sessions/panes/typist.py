"""Typing queued messages into an agent's box, each once.

Enter is pressed only while the box shows the message, so it can never answer a dialog. The text is pasted only after
its token has shown there, so an agent that drops input loses none of it, and it is never pasted twice.
"""

import re
import time
import unicodedata
from collections.abc import Callable

from ...base.errors import TessError
from ...base.polling import ticks
from ...base.text import printable
from .. import agents
from ..agents.base import screen
from ..agents.base.agent import Agent
from ..state import State
from ..store import queue, records
from ..store.queue import Message
from ..store.records import Record
from ..system import tmux
from . import observe
from .observe import Look

MAX_MESSAGE_CHARACTERS = 500_000
PROBES, PROBE_SECONDS = 6, 2
ECHO_SECONDS = 20
ENTER_SECONDS = 3  # before Enter counts as lost
RECEIPT_SECONDS = 15
DRAFT_PAUSE_SECONDS = 0.5
_HAS_DRAFT = "a draft is in its message box"
_TOKENS = r"\[tess:[0-9a-f]{6}\]"


def as_text(message: str) -> str:
    """Without what a terminal would take for keys, such as the sequence that ends a paste."""
    if len(message) > MAX_MESSAGE_CHARACTERS:
        raise TessError(f"the text is over {MAX_MESSAGE_CHARACTERS:,} characters; put it in a file and name the file")
    return printable(re.sub(r"\r\n?", "\n", message))


def advance(record: Record) -> str:
    """Take each unread message as far as it can go now. Returns what the next one waits for."""
    agent = agents.get(record.agent)
    with queue.keyboard(record):
        for message in queue.unread(record):
            if obstacle := _advance(agent, records.fresh(record), queue.fresh(message)):
                return obstacle
    return ""


def obstacle(look: Look) -> str:
    """Why nothing may be typed now."""
    if look.state is State.DIED:
        return "it is not running"
    if look.state is State.BLOCKED or look.about_to_ask:
        return "it is blocked"
    if look.state is State.WORKING and not agents.get(look.record.agent).keyboard.takes_input_while_busy(look.record):
        return "it is working"
    return "its message box is not showing" if look.box is None else ""


def type_raw(record: Record, text: str) -> str:
    """One of the agent's own commands, which takes no token. Returns why it was not sent."""
    agent = agents.get(record.agent)
    with queue.keyboard(record):
        look = observe.one(record)
        if problem := obstacle(look) or _clear_box(agent, look):
            return problem
        tmux.paste(record.launch.socket, record.launch.pane, [text + " "])
        if not await_look(record, ECHO_SECONDS, lambda now: bool(now.box) and now.state is not State.BLOCKED):
            return "it did not show what was typed"
        typed = _enter(agent, record, lambda now: _ends_with(now, text))
        _restore_draft(agent, look)
        return "" if typed else "it is still in its message box"


def _advance(agent: Agent, record: Record, message: Message) -> str:
    if message.stage in ("delivered", "refused"):
        return ""
    if message.stage != "waiting" and agent.keyboard.has_read(record, message.token, message.stage == "taken"):
        queue.move(record, message, "delivered")
        return ""
    look = observe.one(record)
    if message.stage != "waiting" and message.launch != record.launch.mark:  # it died with the agent that held it
        queue.move(record, message, "waiting")
        message = queue.fresh(message)
    if message.stage == "waiting" and not _holds(look, message):
        return obstacle(look) or _type(agent, look, message)
    if _holds(look, message):
        if message.stage == "taken" and look.state is not State.IDLE:
            return "it is being edited"
        queue.move(record, message, "typed")
        return _submit(agent, record, message)
    if look.box is None:
        return obstacle(look)
    _give_up_if_lost(look, message)
    return ""


def _type(agent: Agent, look: Look, message: Message) -> str:
    record = look.record
    if problem := _clear_box(agent, look):
        return problem
    problem = _probe(record, message) or _paste(agent, record, message)
    if not problem:
        _restore_draft(agent, look)
    return problem


def _probe(record: Record, message: Message) -> str:
    """Get the token into the box. If a slow agent shows it twice, no harm is done."""
    for _ in range(PROBES):
        tmux.paste(record.launch.socket, record.launch.pane, [message.token + " "])
        if look := await_look(record, PROBE_SECONDS, lambda now: message.token in (now.box or "") or _is_shut(now)):
            return (_HAS_DRAFT if _draft(look) else "") if message.token in (look.box or "") else obstacle(look)
    _refuse(record, message, "it is not taking input")
    return ""


def _paste(agent: Agent, record: Record, message: Message) -> str:
    if queue.fresh(message).stage != "waiting":
        return ""
    tmux.paste(record.launch.socket, record.launch.pane, agent.keyboard.pastes(message.text))
    queue.move(record, message, "typed")
    message = message._replace(stage="typed")
    await_look(record, ECHO_SECONDS, lambda now: _holds(now, message) or _is_shut(now))
    return _submit(agent, record, message)


def _submit(agent: Agent, record: Record, message: Message) -> str:
    if not _enter(agent, record, lambda now: _holds(now, message)):
        return "it is in the message box, unsent"
    if not agent.hooks.hooked:
        queue.move(record, message._replace(stage="typed"), "taken")
    return ""


def _enter(agent: Agent, record: Record, holds: Callable[[Look], bool]) -> bool:
    """Press Enter if the box holds the text, and see the text leave."""
    time.sleep(agent.keyboard.paste_pause)
    if not holds(observe.one(record)):
        return False
    tmux.press(record.launch.socket, record.launch.pane, "Enter")
    return await_look(record, ENTER_SECONDS, lambda now: not holds(now)) is not None


def _holds(look: Look, message: Message) -> bool:
    """The box shows the token and then the end of the message or the label of a long paste, or it has scrolled."""
    typed = screen.squeezed(look.box or "")
    if message.token in typed:
        collapsed = re.search(r"(?i)\[paste[^\]]*\]\Z", typed)
        return bool(collapsed) or (bool(_draft(look)) and _ends_with(look, message.text))
    shown = _letters(look.box or "")[-200:]
    scrolled = message.stage != "waiting" and "\n" in (look.box or "")
    return scrolled and bool(shown) and _letters(message.text).endswith(shown)


def _ends_with(look: Look, text: str) -> bool:
    """By ASCII alone: a terminal may draw any other character in its own way."""
    shown, sent = (re.sub(r"[^!-~]", "", part) for part in (look.box or "", text))
    return bool(look.box) and shown.endswith(sent[-60:])


def _letters(text: str) -> str:
    return re.sub(r"[^!-~\w]", "", unicodedata.normalize("NFC", text[-5000:]))


def _is_shut(look: Look) -> bool:
    return look.state is State.DIED or (look.state is State.BLOCKED and look.box is None)


def _draft(look: Look) -> str:
    return re.sub(_TOKENS, "", look.box or "").strip()


def _clear_box(agent: Agent, look: Look) -> str:
    """Put the user's draft aside, once they have stopped typing. Returns why it could not be."""
    record = look.record
    if not _draft(look):
        return ""
    if agent.keyboard.can_stash(_draft(look)):
        time.sleep(DRAFT_PAUSE_SECONDS)
        if observe.one(record).box == look.box:
            tmux.press(record.launch.socket, record.launch.pane, *agent.keyboard.stash)
            if await_look(record, ENTER_SECONDS, lambda now: now.box == ""):
                return ""
            tmux.press(record.launch.socket, record.launch.pane, *agent.keyboard.unstash)
    return _HAS_DRAFT


def _restore_draft(agent: Agent, before: Look) -> None:
    """See it back, so that it cannot return in the middle of the next message."""
    record = before.record
    if not _draft(before):
        return
    if not agent.keyboard.unstashes_itself and observe.one(record).box == "":
        tmux.press(record.launch.socket, record.launch.pane, *agent.keyboard.unstash)
    await_look(record, ENTER_SECONDS, lambda now: now.box != "")


def _give_up_if_lost(look: Look, message: Message) -> None:
    """A busy agent may hold a message for long. An idle one that has not read it never will."""
    record = look.record
    waited = time.time() - max(message.staged, record.reported.event_at)
    if look.state is State.IDLE and waited > RECEIPT_SECONDS:
        if message.stage == "taken" and agents.get(record.agent).keyboard.has_read(record, message.token, True):
            return
        _refuse(record, message, "it was typed, but no receipt came; look in the pane before you send it again")


def _refuse(record: Record, message: Message, reason: str) -> None:
    if queue.move(record, message, "refused", reason):
        records.update_reported(record, trouble=f"a message did not arrive: {reason}")


def await_look(record: Record, seconds: float, test: Callable[[Look], bool]) -> Look | None:
    return next((look for _ in ticks(seconds) if test(look := observe.one(record))), None)
