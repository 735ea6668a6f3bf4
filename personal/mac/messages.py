"""Reading Messages."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import typedstream

from ...base.user import User
from . import contacts, library
from .contacts import Contact, Contacts

GROUP_STYLE = 43
ATTACHMENT_MARK = "\ufffc"
_CHATS = """
    SELECT chat.ROWID, style, display_name, coalesce(group_concat(handle.id, char(10)), chat_identifier) FROM chat
    LEFT JOIN chat_handle_join ON chat_id = chat.ROWID LEFT JOIN handle ON handle.ROWID = handle_id GROUP BY 1"""
_MESSAGES = """
    SELECT chat_id, date, is_from_me, text, attributedBody, handle.id AS sender,
        (SELECT count(*) FROM message_attachment_join WHERE message_id = message.ROWID) AS attachments
    FROM message JOIN chat_message_join ON message_id = message.ROWID LEFT JOIN handle ON handle.ROWID = handle_id
    WHERE (text != '' OR attributedBody NOTNULL OR attachments) AND {} ORDER BY date DESC LIMIT ?"""


@dataclass(frozen=True)
class Message:
    time: datetime
    chat: str
    sender: str
    """A contact's name, or "me"."""
    text: str


def file() -> Path:
    return library.path("Messages/chat.db")


def latest(user: User, who: str, count: int) -> list[Message]:
    """The last messages with one person or group, or with anybody, oldest first."""
    chats, book = library.rows(file(), _CHATS), Contacts()
    titles = {id: title or ", ".join(map(book.name_of, (members or "").split("\n"))) for id, _, title, members in chats}
    within = "true"
    if who:
        groups = {title for _, style, title, _ in chats if style == GROUP_STYLE and title}
        meant = book.one(user, who, tuple(Contact(title, ()) for title in sorted(groups)))
        within = f"chat_id IN ({', '.join(str(int(chat[0])) for chat in chats if _is_with(chat, meant))})"
    return [
        Message(
            library.moment((row["date"] or 0) / 1e9),
            titles.get(row["chat_id"], ""),
            "me" if row["is_from_me"] else book.name_of(row["sender"] or "unknown"),
            _words(row),
        )
        for row in reversed(library.rows(file(), _MESSAGES.format(within), [count]))
    ]


def _is_with(chat: sqlite3.Row, meant: Contact) -> bool:
    _, style, title, members = chat
    if style == GROUP_STYLE:
        return not meant.handles and title == meant.name
    return bool({*map(contacts.key, (members or "").split("\n"))} & {*map(contacts.key, meant.handles)})


def _words(row: sqlite3.Row) -> str:
    text = (row["text"] or _unarchived(row["attributedBody"])).replace(ATTACHMENT_MARK, "").strip()
    return " ".join(filter(None, [text, *["[attachment]"] * row["attachments"]]))


def _unarchived(body: bytes | None) -> str:
    """The string comes first in an archived NSAttributedString. What follows it, its formatting, is never read."""
    try:
        events = iter(typedstream.stream.TypedStreamReader.from_data(body) if body else [])
        for event in events:
            if isinstance(event, typedstream.stream.BeginTypedValues) and event.encodings == [b"+"]:
                return bytes(next(events)).decode(errors="replace")
    except typedstream.InvalidTypedStreamError:
        return "[a message that tess cannot read]"
    return ""
