"""The call history."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from . import library
from .contacts import Contacts

_CALLS = """SELECT ZDATE, CAST(ZADDRESS AS TEXT), ZORIGINATED, ZANSWERED, ZDURATION
    FROM ZCALLRECORD WHERE ZDATE NOTNULL ORDER BY ZDATE DESC LIMIT ?"""


@dataclass(frozen=True)
class Call:
    time: datetime
    who: str
    direction: Literal["outgoing", "incoming", "missed"]
    seconds: int


def latest(count: int) -> list[Call]:
    """Newest first."""
    rows = library.rows(library.path("Application Support/CallHistoryDB/CallHistory.storedata"), _CALLS, [count])
    book = Contacts()
    return [
        Call(
            library.moment(date),
            book.name_of(address or "unknown"),
            "outgoing" if originated else "incoming" if answered else "missed",
            round(seconds or 0),
        )
        for date, address, originated, answered, seconds in rows
    ]
