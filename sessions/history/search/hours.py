"""Times that are shorter than a day: "overnight", "this morning", "in the last hour", "since 9am"."""

import re
from calendar import day_name
from datetime import date, datetime, time, timedelta
from math import inf
from typing import NamedTuple

NUMBERS = {"a": 1, "one": 1, "two": 2, "a couple of": 2, "three": 3, "a few": 3, "few": 3, "four": 4, "five": 5}
NUMBERS |= {"six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10}
DAYS = [name.lower() for name in day_name]
DAWN = 5  # before this hour, "tonight" and "this evening" began yesterday
_COUNTS = {**NUMBERS, "an": 1, "couple of": 2, "twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30}
_FRACTIONS = {"half an": 0.5, "half a": 0.5, "half": 0.5}
_FRACTIONS |= {"a quarter of an": 0.25, "quarter of an": 0.25, "three quarters of an": 0.75}
_PARTS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 33)}  # hours after midnight
_CLOCK = {"noon": 12, "midday": 12, "lunch": 12, "midnight": 0}
# A count is never the end of a longer number, as in "forty five".
_COUNT = rf"(?<!ty[ -])(?<![.,])(?P<count>\d{{1,3}}(?:\.\d+)?|{'|'.join([*_COUNTS, *_FRACTIONS])})"
_DAY = "|".join(["yesterday", *DAYS])
_HOURS = re.compile(
    r"\b(?:from |on |in |during |over |within |earlier |(?P<since>since ))?(?:"
    r"(?<!before )(?P<overnight>over ?night|last night|(?:(?<=in )|(?<=during ))the night)|(?P<tonight>tonight)"
    rf"|(?<!before )(?:last )?(?P<day>this|{_DAY})(?:'s)? (?P<part>{'|'.join(_PARTS)})"
    rf"|(?P<past>(?:the )?(?:last|past) )?(?:{_COUNT} |(?(past)|(?!)))(?P<unit>hour|minute)s?(?(past)| ago)"
    rf"|(?<=since )(?:(?P<day_first>{_DAY}) (?:at )?)?(?:(?P<named>{'|'.join(_CLOCK)})|(?P<hour>[01]?\d|2[0-3])"
    r"(?::(?P<minute>[0-5]\d))? ?(?:(?P<half>[ap])\.?m|o'clock|(?<=:\d\d)|(?<=:\d\d )))"
    rf"(?:\.? (?:on |last )?(?P<day_after>{_DAY}))?"
    r")(?:'s)?\b",
    re.IGNORECASE | re.ASCII,
)


class Hours(NamedTuple):
    since: float
    until: float
    words: str
    """The bounds that were taken, for an answer to name: "since 18:00 yesterday"."""
    phrase: re.Match[str]


def find(text: str, now: datetime) -> Hours | None:
    if not (found := _HOURS.search(text)):
        return None
    first, last = _bounds(found, now)
    if last and not found["since"] and (last <= now or first > now):
        words = f"between {_clock(first, now)} and {_clock(last, now)}"
        return Hours(first.timestamp(), last.timestamp(), words, found)
    return Hours(first.timestamp(), inf, f"since {_clock(first, now)}", found)


def midnight(day: date) -> datetime:
    """The one that the day begins with."""
    return datetime.combine(day, time())


def days_since(day: str, today: date) -> int:
    """Since "yesterday", or since the last such day of the week."""
    return 1 if day.lower() == "yesterday" else (today.weekday() - DAYS.index(day.lower())) % 7 or 7


def _bounds(found: re.Match[str], now: datetime) -> tuple[datetime, datetime | None]:
    if found["unit"]:
        count, unit = (found["count"] or "1").lower(), timedelta(**{f"{found['unit'].lower()}s": 1})
        ago = unit * (_FRACTIONS.get(count) or _COUNTS.get(count) or float(count))
        return (now - ago, None) if found["past"] or found["since"] else (now - ago * 1.5 - unit / 2, now - ago / 2)
    if found["named"] or found["hour"]:
        return _last_time(found, now), None
    part = (found["part"] or "night").lower()
    day = "yesterday" if found["overnight"] else (found["day"] or "this").lower()
    days = part != "morning" and now.hour < DAWN if day == "this" else days_since(day, now)
    first, last = (midnight(now.date() - timedelta(days)) + timedelta(hours=hour) for hour in _PARTS[part])
    return first, last


def _last_time(found: re.Match[str], now: datetime) -> datetime:
    """When a clock last showed it, unless a day is said."""
    hour = _CLOCK[found["named"].lower()] if found["named"] else int(found["hour"])
    hour = hour % 12 + 12 * (found["half"].lower() == "p") if found["half"] else hour
    moment = datetime.combine(now.date(), time(hour, int(found["minute"] or 0)))
    if day := found["day_first"] or found["day_after"]:
        return moment - timedelta(days_since(day, now))
    either_half = found["hour"] and not found["half"] and 0 < hour <= 12
    return now - (now - moment) % timedelta(hours=12 if either_half else 24)


def _clock(moment: datetime, now: datetime) -> str:
    days = (now.date() - moment.date()).days
    day = {-1: "tomorrow", 0: "today", 1: "yesterday"}.get(days, f"on {moment.day} {moment:%B}")
    return f"{moment:%H:%M} {day}"
