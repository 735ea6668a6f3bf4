"""The part of an answer that tess holds exactly: states, counts, cost and the work. No model sees or rewords it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from ...base.text import count
from ...base.user import User
from ...base.words import split_runs
from ...models.common_words import telling, word_set
from ...sessions.fleet import snapshot
from ...sessions.reserved import ALL
from ...sessions.row import Row
from .. import dispatch
from ..names import mentions, resolve
from ..plan.context import Context
from ..table.result import Result
from ..table.step import Step
from . import by_meaning, work

_STATE = word_set("""
    alive blocked busy crashed dead die died done finished hanging hung idle running stalled state status stopped
    stuck waiting working
""")
_COST = word_set("bill budget burned burnt cost costing costs dollars expensive money spend spending spent")
_FLEET = word_set("agent agents anybody anyone everybody everyone fleet nobody session sessions")
_ITS_WORK = word_set("change changed conclude decide fail failed find found happened learn say said think wrong")
_TODOS = word_set("todo todos")
_FILLER = word_set("already anything currently far live long many moment open right today total yet")


@dataclass(frozen=True)
class Facts:
    sessions: Sequence[str] = ()
    """The live sessions that the question is about."""
    result: Result[Any] | None = None
    enough: bool = False
    """The question asks for nothing else."""
    wider: bool = True
    """It has a subject besides those sessions."""
    nearest: Callable[[], Result[Any] | None] = lambda: None
    """What may have been meant, for when nothing else is found."""


def of(user: User, question: str, last: str | None) -> Facts:
    context = Context(cache(snapshot.take), last=last)
    meant = by_meaning.read(user, question, context)
    if meant and meant.sure and (found := meant.answer()):
        return Facts((), found, True)
    known = _by_words(user, question, context)
    return replace(known, nearest=meant.instead) if meant else known


def _by_words(user: User, question: str, context: Context) -> Facts:
    sessions, rest = _subjects(question, context)
    if found := work.of(rest, context.rows, sessions):
        return Facts(sessions, found, True)
    asked = _asked(rest)
    enough = asked <= _STATE | _COST | _FLEET
    if asked & _COST and (sessions or enough):
        return Facts(sessions, _cost(user, sessions), enough)
    if asked & _TODOS and asked <= _TODOS | {"left", "list"}:
        return Facts((), dispatch.run(user, Step("todo_list", {})), True)
    if sessions:
        # Why a session that is not held up has stopped, only its own words can tell.
        explained = all(row.detail for row in context.rows if row.name in sessions) or "why" not in split_runs(rest)
        wider = bool(asked - _STATE - _ITS_WORK)
        return Facts(sessions, _status(user, sessions), enough and bool(asked) and explained, wider)
    if enough and (asked & _FLEET or (asked & _STATE and context.rows)):
        status = dispatch.run(user, Step("status", {}))
        total = (
            f"{count(sum(isinstance(row, Row) for row in status.data), 'session')}. {status.spoken}"
            if status.data
            else status.spoken
        )
        return Facts((), status._replace(screen=[*status.screen, *[total] * bool(status.data)], spoken=total), True)
    return Facts()


def _subjects(question: str, context: Context) -> tuple[list[str], str]:
    """The sessions that the question names, and its other words."""
    for start, end in mentions.find(question, context) if context.rows else ():
        mention, rest = question[start:end], f"{question[:start]} {question[end:]}"
        found = resolve.resolve(mention, context.rows, context.last)
        sessions = [name for name in found.names or found.candidates if name != ALL]
        # "It", or one word of a name, turns up in talk about anything.
        plain = (len(split_runs(mention)) > 1 and bool(telling(mention))) or mention.lower() in map(str.lower, sessions)
        in_a_path = question[start - 1 : start] == "/" or bool(re.match(r"[./]\w", question[end:]))
        is_the_file = bool(re.search(r"\w[./]\w", mention)) and mention not in sessions
        about_it = plain or _asked(rest) <= _STATE | _COST | _ITS_WORK | work.WORDS
        if sessions and about_it and not (in_a_path or is_the_file):
            return sessions, rest
    return [], question


def _asked(text: str) -> set[str]:
    return set(telling(text)) - _FILLER


def _status(user: User, sessions: Sequence[str]) -> Result[Any]:
    from ..render.rows import asking, whole_dialogs

    results = [dispatch.run(user, Step("status", {"session": name})) for name in sessions]
    rows = [row for result in results for row in result.data]
    screen = [line for result in results for line in (result.screen[0], *asking(result.data[0]))]
    return Result(rows, screen, " ".join(result.spoken for result in results), dialogs=whole_dialogs(rows))


def _cost(user: User, sessions: Sequence[str]) -> Result[Any]:
    spend = dispatch.run(user, Step("spend", {}))
    if not sessions:
        return spend
    figures = {entry["name"]: entry for entry in reversed(spend.data["sessions"])}
    said = [_spent(name, figures.get(name)) for name in sessions]
    return Result([figures[name] for name in sessions if name in figures], said, " ".join(said))


def _spent(name: str, entry: dict[str, Any] | None) -> str:
    if not entry:
        return f"{name} has reported no cost."
    unpriced = f", and {entry['unpriced_tokens']:,} tokens that have no price" if entry["unpriced_tokens"] else ""
    return f"{name} has cost ${entry['usd']:.2f}{unpriced}."
