"""A question about the work in any words: its kind, whom it is about, and the facts that answer it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from ...base.user import User
from ...base.words import split_runs
from ...models.common_words import telling, word_set
from ...sessions.history.search import filters
from ...sessions.reserved import ALL
from ...sessions.row import Row
from ..names import mentions, resolve
from ..plan.context import Context
from ..table.result import Result
from . import agents, day, kinds, shipping, work
from .asked import Asked

_POINTING = word_set("it its they their them that this")
_WHOLE_FLEET = word_set("agents all anybody anyone branches each everybody everyone everything ones prs sessions")
_NUMBER = re.compile(r"(?:\b(?:the )?(?:pr|pull request)(?: number)? ?#?|#)(\d{1,9})\b", re.IGNORECASE)
_ANSWERS: Mapping[str, Callable[[Asked], Result[Any] | None]] = {
    "failures": shipping.failures,
    "verdicts": shipping.verdicts,
    "conflicts": lambda asked: work.conflicts(asked.rows if asked.named else asked.fleet, asked.fleet).result(),
    "unsaved": shipping.unsaved,
    "mergeable": shipping.mergeable,
    "reviews": shipping.reviews,
    "request": agents.request,
    "safety": agents.safety,
    "elapsed": agents.elapsed,
    "cause": agents.cause,
    "started": day.started,
    "deeds": day.deeds,
    "standup": day.standup,
}
_OF_A_PERIOD = ("started", "deeds", "standup")


@dataclass(frozen=True)
class Meant:
    match: kinds.Match
    asked: Asked

    @property
    def sure(self) -> bool:
        """Most facts are of now, and an earlier time is for the history."""
        return self.match.sure and (self.match.kind in _OF_A_PERIOD or self.asked.until > datetime.now().timestamp())

    def answer(self) -> Result[Any] | None:
        asked = self.asked
        if asked.named and not asked.rows:
            return work.Answer(["No open session has that pull request; tess pr lists them."]).result()
        if not asked.rows and self.match.kind not in (*_OF_A_PERIOD, "request", "safety"):
            return None
        found = _ANSWERS[self.match.kind](asked)
        alone = len(asked.rows) == 1 and self.match.kind not in _OF_A_PERIOD
        return found._replace(about=found.about or asked.rows[0].name) if found and alone else found

    def instead(self) -> Result[Any] | None:
        """It has no data, since it is not what was asked for."""
        if not (found := self.answer()):
            return None
        said = f"tess cannot answer that as you put it. The nearest that it can tell is {self.match.tells}:"
        return found._replace(data=None, screen=[said, *found.screen], spoken=f"{said} {found.spoken}")


def read(user: User, question: str, context: Context) -> Meant | None:
    fleet = [row for row in context.rows if not row.host and not row.is_request and not row.in_coven]
    names, text = _named(work.PATH.sub(lambda path: _unless_a_name(path[0], fleet), question), context)
    rows, number = [row for row in fleet if row.name in names], _NUMBER.search(text)
    if names and not rows:
        return None
    if number:
        rows = [row for row in rows or fleet if row.pr and row.pr.number == int(number[1])]
    said = set(split_runs(text))
    if not (names or number):
        rows = [row for row in fleet if row.agent in said]
    for agent in {row.agent for row in fleet} & said:
        text = re.sub(rf"(?i)\b{re.escape(agent)}\b", "it", text)
    named = bool(rows or number)
    if not named:
        pointed = said & _POINTING and not said & _WHOLE_FLEET
        rows = [row for row in fleet if pointed and row.name == context.last] or fleet
    text = _NUMBER.sub("the PR", text)
    period = filters.parse(text, (), (), (), date.today())
    midnight = datetime.combine(date.today(), datetime.min.time()).timestamp()
    since = period.since or midnight
    when = "today" if since == midnight else "in that time"
    match = kinds.of(period.words if period.since else text)
    return match and Meant(match, Asked(user, question, rows, fleet, named, since, period.until, when))


def _unless_a_name(path: str, fleet: Sequence[Row]) -> str:
    return path if any(row.name == path for row in fleet) else "the file"


def _named(text: str, context: Context) -> tuple[list[str], str]:
    """The sessions that it plainly names, and the text with "it" in their place."""
    names: list[str] = []
    for start, end in sorted(mentions.find(text, context), reverse=True) if context.rows else ():
        mention = text[start:end]
        found = resolve.resolve(mention, context.rows, None)
        meant = [name for name in found.names or found.candidates if name != ALL]
        own_words = {word for name in meant for word in split_runs(name)} - kinds.words()
        described = mention.lower().endswith(" one") and bool(telling(mention))
        if meant and (described or own_words & set(telling(mention)) or mention.lower() in map(str.lower, meant)):
            names += meant
            head, tail = re.sub(r"(?i)\bthe $", "", text[:start]), re.sub(r"^['’]s\b", "s", text[end:])
            text = f"{head}it{tail}"
    return names, text
