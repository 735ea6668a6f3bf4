"""The Reminders app, which keeps one database for each account."""

from collections.abc import Iterator
from datetime import UTC, datetime

from ...base.errors import TessError
from ..reminder import Reminder
from . import library

_STORES = "Group Containers/group.com.apple.reminders/Container_v1/Stores"
_HAS_TABLE = "SELECT 1 FROM sqlite_master WHERE name = 'ZREMCDREMINDER'"
_OPEN = """
    SELECT item.ZTITLE, list.ZNAME, item.ZDUEDATE, item.ZTIMEZONE FROM ZREMCDREMINDER AS item
    LEFT JOIN ZREMCDBASELIST AS list ON list.Z_PK = item.ZLIST
    WHERE item.ZTITLE != '' AND NOT coalesce(item.ZCOMPLETED, 0) AND NOT coalesce(item.ZMARKEDFORDELETION, 0)
    AND NOT coalesce(list.ZMARKEDFORDELETION, 0) ORDER BY item.Z_PK"""


def unfinished() -> list[Reminder]:
    """Those that are due first."""
    return sorted(_read(), key=lambda reminder: (not reminder.due, reminder.due))


def _read() -> Iterator[Reminder]:
    folder = library.path(_STORES)
    try:
        stores = sorted(file for file in folder.iterdir() if file.suffix == ".sqlite")
    except FileNotFoundError:
        raise TessError(f"there is no {folder}; open Reminders once") from None
    except PermissionError:
        raise TessError(f"macOS keeps the reminders from tess; {library.NO_ACCESS}") from None
    for store in stores:
        for title, where, due, zone in library.rows(store, _OPEN) if library.rows(store, _HAS_TABLE) else ():
            yield Reminder(title, where or "Reminders", "" if due is None else _day(due, zone))


def _day(due: float, zone: str | None) -> str:
    """A time without a zone is the same on every clock, and is stored as if it were UTC."""
    moment = library.moment(due) if zone else datetime.fromtimestamp(library.EPOCH + due, UTC)
    return f"{moment:%Y-%m-%d}"
