"""Who a number or an address belongs to, and whom a name means."""

import re
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import TessError, unknown
from ...base.text import folded
from ...base.user import Nobody, User
from . import library

NATIONAL_DIGITS = 9  # the same in +44 7700 900123 and 07700 900123
_HANDLE = r"\+?[\d\s().-]{3,}|\S+@\S+"
_BOOK = "AddressBook-v22.abcddb"
_HANDLES = """
    SELECT ZFIRSTNAME, ZLASTNAME, ZNICKNAME, ZORGANIZATION, handle FROM ZABCDRECORD JOIN (
        SELECT ZOWNER AS owner, ZFULLNUMBER AS handle FROM ZABCDPHONENUMBER
        UNION ALL SELECT ZOWNER, ZADDRESS FROM ZABCDEMAILADDRESS
    ) ON owner = Z_PK WHERE handle != ''"""


@dataclass(frozen=True)
class Contact:
    name: str
    handles: tuple[str, ...]
    nickname: str = ""


class Contacts:
    """Every account's address book. Cards of one name count as one contact, with all their handles."""

    def __init__(self) -> None:
        handles: dict[str, dict[str, str]] = {}
        nicknames: dict[str, str] = {}
        for first, last, nickname, company, handle in (
            row for book in _books() for row in library.rows(book, _HANDLES)
        ):
            name = " ".join(filter(None, (first, last))) or nickname or company or handle
            handles.setdefault(name, {}).setdefault(key(handle), handle.strip())
            nicknames[name] = nickname or nicknames.get(name, "")
        self.all = [Contact(name, tuple(known.values()), nicknames[name]) for name, known in sorted(handles.items())]
        self._owners: dict[str, list[str]] = {}
        for contact in self.all:
            for handle in contact.handles:
                self._owners.setdefault(key(handle), []).append(contact.name)

    def name_of(self, handle: str) -> str:
        return " / ".join(self._owners.get(key(handle), [handle]))

    def one(self, user: User, who: str, others: tuple[Contact, ...] = ()) -> Contact:
        """A number or an address stands for itself. A name that fits several is a question."""
        if re.fullmatch(_HANDLE, who.strip()):
            return Contact(self.name_of(who.strip()), (who.strip(),))
        known, wanted = [*self.all, *others], folded(who)
        whole = [contact for contact in known if wanted == folded(contact.name) and " " in wanted]
        fitting = whole or [
            c for c in known if wanted and set(wanted.split()) <= set(folded(f"{c.name} {c.nickname}").split())
        ]
        if not fitting:
            raise unknown("contact", who, (contact.name for contact in known), "give a number or an address")
        return fitting[chosen(user, f'Whom do you mean by "{who}"?', [contact.name for contact in fitting])]


def handle_of(who: str) -> str:
    """Where to write, with nobody to ask: a contact's first number, or else address. Only a name opens the books."""
    return who if re.fullmatch(_HANDLE, who) else dialled(Contacts().one(Nobody(), who).handles[0])


def dialled(handle: str) -> str:
    return handle if "@" in handle else re.sub(r"[^\d+]", "", handle)


def chosen(user: User, question: str, options: list[str]) -> int:
    index = user.choose(question, options) if options[1:] else 0
    if index is None:
        raise TessError("nobody was chosen")
    return index


def key(handle: str) -> str:
    """The same for each way to write one number or address."""
    return handle.strip().lower() if re.search(r"[^\W\d]", handle) else re.sub(r"\D", "", handle)[-NATIONAL_DIGITS:]


def _books() -> list[Path]:
    folder = library.path("Application Support/AddressBook")
    try:
        sources = sorted((folder / "Sources").iterdir())
    except FileNotFoundError:
        sources = []
    except PermissionError:
        raise TessError(f"macOS keeps the contacts from tess; {library.NO_ACCESS}") from None
    return [source / _BOOK for source in (folder, *sources) if (source / _BOOK).exists()]
