"""Messages for Coven sessions. One is typed only while its agent is idle, so that Enter can never answer a dialog."""

import re
import time
from typing import NamedTuple

from ....base.errors import TessError
from ....base.polling import ticks
from ... import store
from ...agents.base.screen import squeezed
from ...panes import box, delivery
from ...panes.delivery import Receipt
from ...state import State
from ...system import coven, locks, service
from ...system.coven import Session
from . import screens
from .screens import Look

JOB = "coven"
STAY_SECONDS = 60
RECEIPT_SECONDS = 15
AT_WORK_SECONDS = 1
PASTE_SECONDS = 0.4  # an Enter that follows a paste at once is taken for a part of it
_START = 20  # the characters by which a message is known on the screen
_AT_DIALOG = "it is at a dialog"
_COMMAND_MARKS = tuple("/!#&$?")


class Message(NamedTuple):
    id: int
    socket: str
    session: str
    text: str
    shown: int | None = None
    """Once it is pasted, how often its words showed above the box before that."""


def tell(name: str, session: Session, text: str) -> Receipt:
    text = delivery.checked(text)
    with locks.held(f"{JOB}-{session.id}"):
        look = screens.look(session)
        if session.status != "running" or session.external:
            return Receipt(name, "refused", "Coven runs no agent for it that could take a message")
        if look.detail == screens.UNREADABLE:
            return Receipt(name, "refused", f"its message box does not show; see tess pane {name}")
        reason = "another message is before it" if _waiting(session.id) else _obstacle(look)
        query = "INSERT INTO coven_messages (socket, session, text) VALUES (?, ?, ?)"
        number = store.db().execute(query, (session.socket, session.id, text)).lastrowid or 0
        try:
            if not reason and _send(name, session, look, Message(number, session.socket, session.id, text)):
                return Receipt(name, "delivered")
        except BaseException:
            _drop(number)  # its sender hears of the failure, and may send it again
            raise
    reason = reason or _AT_DIALOG
    if service.wake(JOB, session.id):
        return Receipt(name, "queued", reason)
    _drop(number)
    return Receipt(name, "refused", f"{reason}, and the service that would wait did not start")


def unsend(session: Session) -> str:
    """The last message that waited, if one did."""
    with locks.held(f"{JOB}-{session.id}"):
        for message in _waiting(session.id)[-1:]:
            if message.shown is not None:
                raise TessError("the message is typed already, and is sent once the dialog is answered")
            _drop(message.id)
            return message.text
    return ""


def counts() -> dict[str, int]:
    return dict(store.db().execute("SELECT session, count(*) FROM coven_messages GROUP BY session").fetchall())


def send_queued(key: str) -> None:
    """The job. Messages end with their session, which ends with its daemon."""
    for _ in ticks(STAY_SECONDS, 1):
        with locks.held(f"{JOB}-{key}"):
            if not (waiting := _waiting(key)):
                return
            try:
                session = coven.fresh(Session(waiting[0].socket, key))
            except (coven.Down, coven.Unknown):
                session = Session("", key, status="orphaned")
            if session.status != "running" or _has_arrived(look := screens.look(session), waiting[0]):
                _drop(waiting[0].id)
            elif not _obstacle(look) or (look.state is State.IDLE and _is_in_box(look, waiting[0])):
                _send(key, session, look, waiting[0])


def _obstacle(look: Look) -> str:
    if look.state is not State.IDLE:
        return _AT_DIALOG if look.state is State.BLOCKED else "it is working"
    return "there is text in its message box" if look.box and not look.seen.entered else ""


def _paste(session: Session, look: Look, text: str) -> None:
    text = f"Message: {text}" if text.lstrip().startswith(_COMMAND_MARKS) else text
    pastes = "".join(f"\x1b[200~{piece}\x1b[201~" for piece in screens.agent_of(session).keyboard.pastes(text))
    coven.type_into(session, pastes if look.seen.takes_pastes else " ".join(text.split()))


def _send(name: str, session: Session, look: Look, message: Message) -> bool:
    """False if it goes on waiting, because a dialog opened before Enter or swallowed the paste.

    The screen may not show a paste that is in the box, so one that a dialog held up is entered before it is repeated.
    """
    if not (held_up := message.shown is not None):
        _paste(session, look, message.text)
        message = _note(message, _times_shown(look, message.text))
        time.sleep(PASTE_SECONDS)
        if screens.look(session).state is State.BLOCKED:
            return False
    coven.type_into(session, "\r")
    if not (taken := _is_taken(session, message)) and held_up and not _is_in_box(look, message):
        _note(message, None)
        return False
    _drop(message.id)
    if not taken:
        raise TessError(f"the message was typed, but {name} was not seen to take it; see tess pane {name}", 3)
    return True


def _is_taken(session: Session, message: Message) -> bool:
    """Coven may drop the frame with its words, and then the agent is seen at work."""
    entered = time.time()
    for _ in ticks(RECEIPT_SECONDS, 0.3):
        look = screens.look(session)
        at_work = look.seen.active > entered + AT_WORK_SECONDS and not look.box
        if at_work or _times_shown(look, message.text) > (message.shown or 0):
            return True
    return False


def _is_in_box(look: Look, message: Message) -> bool:
    """A box that has scrolled shows only its end, and a long paste only a label."""
    if message.shown is None or not look.box:
        return False
    shown, text = squeezed(re.sub(box.LABEL, "", look.box)), squeezed(message.text)
    return text[:_START] in shown or shown in text


def _has_arrived(look: Look, message: Message) -> bool:
    """Its words show above the box. Under a dialog, they may be those of the box itself."""
    asks = look.state is State.BLOCKED or look.detail == screens.UNREADABLE
    return message.shown is not None and not asks and _times_shown(look, message.text) > message.shown


def _times_shown(look: Look, text: str) -> int:
    start = squeezed(text)[:_START]
    return squeezed(look.seen.text).count(start) - squeezed(look.box or "").count(start)


def _waiting(session: str) -> list[Message]:
    return [
        Message(*row)
        for row in store.db().execute("SELECT * FROM coven_messages WHERE session = ? ORDER BY id", (session,))
    ]


def _note(message: Message, shown: int | None) -> Message:
    store.db().execute("UPDATE coven_messages SET shown = ? WHERE id = ?", (shown, message.id))
    return message._replace(shown=shown)


def _drop(number: int) -> None:
    store.db().execute("DELETE FROM coven_messages WHERE id = ?", (number,))
