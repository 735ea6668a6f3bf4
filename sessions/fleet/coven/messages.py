"""Messages for Coven sessions. One is typed only while its agent is idle, so that Enter can never answer a dialog."""

import time
from typing import NamedTuple

from ....base.errors import TessError
from ....base.polling import ticks
from ... import store
from ...agents.base.screen import squeezed
from ...panes import delivery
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
_COMMAND_MARKS = tuple("/!#&$?")


class Message(NamedTuple):
    id: int
    socket: str
    session: str
    text: str


def tell(name: str, session: Session, text: str) -> Receipt:
    text = delivery.checked(text)
    with locks.held(f"{JOB}-{session.id}"):
        look = screens.look(session)
        if session.status != "running" or session.external:
            return Receipt(name, "refused", "Coven runs no agent for it that could take a message")
        if look.detail == screens.UNREADABLE:
            return Receipt(name, "refused", f"its message box does not show; see tess pane {name}")
        if not (reason := "another message is before it" if _waiting(session.id) else _obstacle(look)):
            _paste(session, look, text)
            return _enter(name, session, look, text)
        values = (session.socket, session.id, text)
        number = store.db().execute("INSERT INTO coven_messages VALUES (NULL, ?, ?, ?)", values).lastrowid
    if service.wake(JOB, session.id):
        return Receipt(name, "queued", reason)
    _drop(number or 0)
    return Receipt(name, "refused", f"{reason}, and the service that would wait did not start")


def unsend(session: Session) -> str:
    """The last message that waited, if one did."""
    with locks.held(f"{JOB}-{session.id}"):
        for message in _waiting(session.id)[-1:]:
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
            if session.status != "running":
                _drop(waiting[0].id)
            elif not _obstacle(look := screens.look(session)):
                _paste(session, look, waiting[0].text)
                _drop(waiting[0].id)
                _enter(key, session, look, waiting[0].text)


def _obstacle(look: Look) -> str:
    if look.state is not State.IDLE:
        return "it is at a dialog" if look.state is State.BLOCKED else "it is working"
    return "there is text in its message box" if look.box and not look.seen.entered else ""


def _paste(session: Session, look: Look, text: str) -> None:
    text = f"Message: {text}" if text.lstrip().startswith(_COMMAND_MARKS) else text
    pastes = "".join(f"\x1b[200~{piece}\x1b[201~" for piece in screens.agent_of(session).keyboard.pastes(text))
    coven.type_into(session, pastes if look.seen.takes_pastes else " ".join(text.split()))


def _enter(name: str, session: Session, before: Look, text: str) -> Receipt:
    """It arrived if its words show above the box. Coven may drop that frame, and then the agent is seen at work."""

    def shown(look: Look) -> int:
        start = squeezed(text)[:20]
        return squeezed(look.seen.text).count(start) - squeezed(look.box or "").count(start)

    time.sleep(PASTE_SECONDS)
    if screens.look(session).state is State.BLOCKED:
        return Receipt(name, "refused", f"a dialog opened, so the text was not entered; see tess pane {name}")
    coven.type_into(session, "\r")
    entered = time.time()
    for _ in ticks(RECEIPT_SECONDS, 0.3):
        look = screens.look(session)
        if shown(look) > shown(before) or (look.seen.active > entered + AT_WORK_SECONDS and not look.box):
            return Receipt(name, "delivered")
    raise TessError(f"the message was typed, but {name} was not seen to take it; see tess pane {name}", 3)


def _waiting(session: str) -> list[Message]:
    return [
        Message(*row)
        for row in store.db().execute("SELECT * FROM coven_messages WHERE session = ? ORDER BY id", (session,))
    ]


def _drop(number: int) -> None:
    store.db().execute("DELETE FROM coven_messages WHERE id = ?", (number,))
