"""Errors after which an agent can do nothing until the user signs in or a usage limit ends."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from ...state import Need

_LIMIT = (
    r"(?i)usage.limit|hit your [\w -]*limit|(?:hour|daily|weekly|monthly|session|spend) limit|quota|credit balance"
    r"|out of (?:extra usage|credits)|insufficient.(?:balance|credits|funds)|\b402 |billing.error"
)
_SIGN_IN = (
    r"(?i)\b401\b(?![./])|unauthori[sz]ed|unauthenticated|auth(?:entication)?.(?:error|failed|required)|/login"
    r"|not (?:logged|signed) in|(?:log|sign) in again|(?:invalid|incorrect|missing) (?:x-)?api.key"
    r"|api.key (?:is )?(?:not valid|invalid|missing|expired)|token (?:\w+ ){0,2}(?:expired|revoked)"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_AT = (
    rf"(?i)(?:resets?|again|retrying in \w+) (?:at |on |\()?"
    rf"(?:({'|'.join(_MONTHS)})\w* (\d\d?)\w*,? (?:\d{{4}},? )?(?:at )?)?"
    r"(\d\d?)(?::(\d\d))? ?([ap]m|(?<=:\d\d))(?: \(([\w/+-]+)\))?"
)
_IN = r"(?i)(?:resets?|again|retry) (?:in|after) ((?:[\d.]+ ?[dhms][a-z]*[ ,]*)+)"
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


class Halt(NamedTuple):
    need: Need
    words: str  # the agent's own
    resets_at: float = 0  # in seconds since 1970, if it is known


def of_error(words: str, since: float) -> Halt | None:
    """`since` is when the error came. Only an error is read so: a reply may well speak of quotas."""
    if re.search(_LIMIT, words):
        return Halt(Need.LIMIT, words, reset_time(words, since))
    return Halt(Need.SIGN_IN, words) if re.search(_SIGN_IN, words) else None


def reset_time(words: str, since: float) -> float:
    """From "resets 4:40pm (UTC)", "try again at Jan 5th, 2027 3:34 PM" or "resets in 2h 5m". It is never early."""
    with suppress(ValueError, OverflowError):
        if found := re.search(_AT, words):
            return _next(datetime.fromtimestamp(since, _zone(found[6])), *found.groups("")[:5]).timestamp()
        if found := re.search(_IN, words):
            spans = re.findall(r"([\d.]+) ?([dhms])(?!s)", found[1].lower())
            return since + sum(float(amount) * _SECONDS[unit] for amount, unit in spans)
    return 0


def _next(now: datetime, month: str, day: str, hour: str, minute: str, half: str) -> datetime:
    """The end of the first such minute, as agents leave out the seconds."""
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    then = now.replace(hour=hours, minute=int(minute or 0), second=59, microsecond=999_999)
    if month:
        date = (_MONTHS.index(month.lower()) + 1, int(day))
        return then.replace(now.year + (date < (now.month, now.day)), *date)
    return then + timedelta(days=then < now)


def _zone(name: str | None) -> tzinfo | None:
    from zoneinfo import ZoneInfo

    with suppress(KeyError, OSError):
        return ZoneInfo(name) if name else None
    return None
