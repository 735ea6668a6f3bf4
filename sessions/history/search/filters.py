"""The parts of a query that narrow it: "yesterday", "in the api repo", "with codex"."""

import re
from calendar import month_name
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from math import inf

from ....base.text import nearest
from ....base.words import split_runs
from ....models.common_words import telling, word_set
from ..index import Document
from . import hours
from .hours import DAYS, NUMBERS

_UNIT_DAYS = {"day": 1, "week": 7, "month": 30}
_MONTHS = [name.lower() for name in month_name]
_AMOUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(NUMBERS)}) (?P<unit>day|week|month)s?"
_WHEN = re.compile(
    r"\b(?:from |on |in |during |earlier |(?P<since>since ))?(?:"
    r"(?P<named>today|this (?:morning|afternoon|week|month)|(?:the )?day before yesterday|yesterday|last night"
    r"|last (?:week|month)|(?:the )?past (?:week|month))"
    rf"|(?P<past>(?:the )?(?:last|past) )?{_AMOUNT}(?(past)| ago)"
    rf"|(?:last |(?<=on )|(?<=from )|(?<=since ))(?P<day>{'|'.join(DAYS)})"
    rf"|(?:(?<=in )|(?<=from )|(?<=since ))(?P<month>{'|'.join(_MONTHS[1:])})"
    r")(?:'s)?(?: morning| afternoon| evening)?\b",
    re.IGNORECASE | re.ASCII,
)
_WHERE = re.compile(
    r"\b(?:in|from|on) (?:the |my |our )?((?:(?!in |on |the )[\w.-]+ ){1,3}?)(?:repo|repository|project|folder)\b",
    re.IGNORECASE,
)
# An agent's name is often the subject instead, as in "crash with codex transcripts".
_THEN = r"(?= *$|,| (?:about|on|where|when|that|in|for|from|to|we|i)\b)"
_WHO = (
    r"^with ({0})\b|\b(?:with|using|by) ({0})(?: code| cli)?{1}"
    r"|\b({0})(?: code)? (?:sessions?|one|chat|conversation){1}"
)
_FRAME = re.compile(
    r"^\W*(?:(?:that|the|my|our) )?(?:thing|one|sessions?|conversation|chat|time|work)"
    r"(?: (?:about|on|where|when|with|for|in which))(?: we| i)? |^\W*(?:about|where|when|on) (?:we |i )?",
    re.IGNORECASE,
)
_ANY_SESSION = word_set(
    "chat conversation conversations last latest past previous recent session sessions work worked working"
)


@dataclass(frozen=True)
class Query:
    words: str
    since: float = 0
    until: float = inf
    agent: str = ""
    dirs: frozenset[str] | None = None

    def admitted(self, documents: Sequence[Document]) -> Sequence[int]:
        """The positions of those that it admits."""
        if self == Query(self.words):
            return range(len(documents))
        return [at for at, document in enumerate(documents) if self.admits(document)]

    def admits(self, document: Document) -> bool:
        in_time = document.updated >= self.since and document.started < self.until
        return in_time and self.agent in ("", document.kind) and (self.dirs is None or document.dir in self.dirs)


def parse(text: str, agents: Collection[str], dirs: Collection[str], here: Collection[str], now: datetime) -> Query:
    """A phrase narrows only when it names one of `agents`, or a folder in `dirs`. `here` is "this repo".

    With a subject, times are whole days: memory is vague, and "the overnight job" is no time at all.
    """
    whole = " ".join(text.split())
    if exact := hours.find(whole, now):
        query = _narrowed(whole, (_without(exact.phrase), exact.since, exact.until), agents, dirs, here)
        if not query.words:
            return query
    return _narrowed(whole, _when(whole, now.date()), agents, dirs, here)


def _narrowed(
    whole: str, when: tuple[str, float, float], agents: Collection[str], dirs: Collection[str], here: Collection[str]
) -> Query:
    text, since, until = when
    text, folders = _where(text, dirs, here)
    text, agent = _who(text, agents)
    said = set(telling(text))
    no_subject = said <= _ANY_SESSION and (text != whole or len(said) > 1 or not split_runs(text))
    return Query("" if no_subject else _FRAME.sub("", text), since, until, agent, folders)


def _without(found: re.Match[str]) -> str:
    return f"{found.string[: found.start()].rstrip(' ,')} {found.string[found.end() :].lstrip(' ,')}".strip()


def _who(text: str, agents: Collection[str]) -> tuple[str, str]:
    found = re.search(_WHO.format("|".join(agents), _THEN), text, re.IGNORECASE) if agents else None
    return (_without(found), found[found.lastindex or 0].lower()) if found else (text, "")


def _where(text: str, dirs: Collection[str], here: Collection[str]) -> tuple[str, frozenset[str] | None]:
    if not (found := _WHERE.search(text)):
        return text, None
    if (said := _bare(found[1])) in ("this", "current"):
        return _without(found), frozenset(here)
    names = {dir: {_bare(part) for part in dir.split("/")} for dir in dirs}
    known = set().union(*names.values())
    name = said if said in known else nearest(said, {_bare(dir.rpartition("/")[2]) for dir in dirs})
    return (_without(found), frozenset(dir for dir in dirs if name in names[dir])) if name else (text, None)


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _when(text: str, today: date) -> tuple[str, float, float]:
    if not (found := _WHEN.search(text)):
        return text, 0, inf
    first, last = _days(found, today)
    since, until = (hours.midnight(day).timestamp() for day in (first, last + timedelta(1)))
    return _without(found), since, inf if found["since"] else until


def _days(found: re.Match[str], today: date) -> tuple[date, date]:
    """The first and last day that a phrase can mean. Vague ones get some room, as memory is vague."""
    if found["month"]:
        month = _MONTHS.index(found["month"].lower())
        first = date(today.year - (month > today.month), month, 1)
        return first, (first + timedelta(31)).replace(day=1) - timedelta(1)
    if found["day"]:
        oldest = newest = hours.days_since(found["day"], today)
    elif found["count"]:
        count, unit = found["count"].lower(), _UNIT_DAYS[found["unit"].lower()]
        days, room = (NUMBERS.get(count) or int(count)) * unit, max(unit * 2 // 3, 1) * (1 + ("few" in count))
        oldest, newest = (days, 0) if found["past"] else (days + room, max(days - room, 1))
    else:
        oldest, newest = _named(today).get(found["named"].lower().removeprefix("the "), (0, 0))
    return today - timedelta(oldest), today - timedelta(newest)


def _named(today: date) -> dict[str, tuple[int, int]]:
    """In days ago. "Last week" covers both the week before this one and the last seven days."""
    last_month = today.day + (today - timedelta(today.day)).day - 1
    return {
        "yesterday": (1, 1),
        "last night": (1, 0),
        "day before yesterday": (2, 2),
        "this week": (today.weekday(), 0),
        "last week": (today.weekday() + 7, min(today.weekday() + 1, 2)),
        "past week": (7, 0),
        "this month": (today.day - 1, 0),
        "last month": (last_month, min(today.day, 7)),
        "past month": (31, 0),
    }
