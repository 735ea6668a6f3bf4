"""The calendar."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from ...base.errors import UsageError
from ...base.text import shorten
from . import library

MAX_DAYS = 366
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DATABASES = ("Group Containers/group.com.apple.calendar/Calendar.sqlitedb", "Calendars/Calendar.sqlitedb")
_EVENTS = """
    SELECT DISTINCT occurrence_date, summary, all_day, title FROM OccurrenceCache
    JOIN CalendarItem ON CalendarItem.ROWID = event_id
    LEFT JOIN Calendar ON Calendar.ROWID = OccurrenceCache.calendar_id
    WHERE occurrence_date >= ? AND occurrence_date < ? ORDER BY occurrence_date, all_day DESC, summary"""


@dataclass(frozen=True)
class Event:
    start: datetime
    title: str
    all_day: bool
    calendar: str


def events(when: str) -> list[Event]:
    first, days = span(when, date.today())
    edges = [datetime.combine(first + timedelta(offset), time()).timestamp() - library.EPOCH for offset in (0, days)]
    file = library.first_of(*_DATABASES)
    return [
        Event(library.moment(start), title or "", bool(all_day), calendar or "")
        for start, title, all_day, calendar in library.rows(file, _EVENTS, edges)
    ]


def span(when: str, today: date) -> tuple[date, int]:
    """The first day and the number of days."""
    said = when.lower().strip().removeprefix("on ").removeprefix("this ")
    ahead = {"today": 0, "tonight": 0, "tomorrow": 1} | {
        day: (number - today.weekday()) % 7 for number, day in enumerate(WEEKDAYS)
    }
    if said in ahead:
        return today + timedelta(ahead[said]), 1
    if said in ("week", "next week"):
        return today + timedelta(0 if said == "week" else 7 - today.weekday()), 7
    if said.isdecimal() and len(said) < 4 and 0 < int(said) <= MAX_DAYS:
        return today, int(said)
    raise UsageError(f'calendar takes 1 to {MAX_DAYS} days, today, tomorrow or a weekday, not "{shorten(when, 40)}"')
