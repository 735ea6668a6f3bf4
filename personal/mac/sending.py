"""Sending an iMessage."""

import time
from dataclasses import dataclass

from ...base.errors import TessError
from ...base.text import printable
from ...base.user import User
from . import applescript, contacts, library, messages
from .contacts import Contacts

MAX_CHARACTERS = 20_000
RECEIPT_SECONDS = 8
_SINCE = """SELECT handle.id, error, is_sent FROM message JOIN handle ON handle.ROWID = handle_id
    WHERE is_from_me AND message.ROWID > ?"""


@dataclass(frozen=True)
class Receipt:
    name: str
    handle: str
    sent: bool
    """Messages was seen to send it. Otherwise it has the message, and has not said yet."""


@dataclass(frozen=True)
class Addressed:
    name: str
    handle: str
    text: str


def address(user: User, who: str, text: str) -> Addressed:
    text = printable(text).strip()
    if not 0 < len(text) <= MAX_CHARACTERS:
        raise TessError(f"a message takes 1 to {MAX_CHARACTERS:,} characters; put its text after --")
    contact = Contacts().one(user, who)
    handle = contact.handles[contacts.chosen(user, f"Where do you reach {contact.name}?", list(contact.handles))]
    return Addressed(contact.name, contacts.dialled(handle), text)


def send(message: Addressed) -> Receipt:
    [(newest,)] = library.rows(messages.file(), "SELECT coalesce(max(ROWID), 0) FROM message")
    applescript.imessage(message.handle, message.text)
    return Receipt(message.name, message.handle, _seen_sent(message.handle, newest))


def _seen_sent(handle: str, after: int) -> bool:
    """osascript succeeds as soon as Messages has the text, also when it then cannot deliver it."""
    deadline = time.monotonic() + RECEIPT_SECONDS
    while time.monotonic() < deadline:
        for recipient, error, sent in library.rows(messages.file(), _SINCE, [after]):
            if contacts.key(recipient) == contacts.key(handle) and error:
                raise TessError(f"Messages could not send it (error {error}); see the conversation in Messages")
            if contacts.key(recipient) == contacts.key(handle) and sent:
                return True
        time.sleep(0.1)
    return False
