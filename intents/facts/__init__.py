"""The part of an answer that tess holds exactly. The parser picks the kind of fact, and no model rewords it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any

from ...base.text import shorten
from ...base.user import User
from ...models.tagger import tagger
from ...sessions.fleet import snapshot
from ...sessions.history.search import filters, hours
from ...sessions.row import Row
from .. import dispatch
from ..dialogue import pipeline
from ..language import numbers
from ..plan.clause import ASK, NONE, REPORTING, Clause
from ..plan.context import Context
from ..plan.plan import Outcome
from ..plan.recent import Recent
from ..table.result import Result
from . import changes, day, issues, said, whom
from .asked import Asked, Period, told
from .kinds import KINDS, Kind, Unnamed

MOST_CLOSED = 5
OF_ANYTHING = (NONE, "answer", "status", *(ASK + kind for kind in ("owner", "meaning", "unknown", "shipped", "closed")))
"""Readings in which an issue's number says more than the kind does."""
WHEN_GONE = {"report": "said", "pr": "shipped"}
"""The kinds that stand in for verbs which need an open session."""


@dataclass(frozen=True)
class Facts:
    result: Result[Any] | None = None
    sessions: Sequence[str] = ()
    """Without a result, the sessions that the question names, open or not."""
    lacking: str = ""
    """Why there is no result, for when the history has nothing either."""


def of(user: User, question: str, context: Context) -> Facts:
    found, clauses = [], pipeline.read(question, context) if tagger.ready() else []
    for clause in clauses:
        found.append(facts := of_clause(user, clause, context))
        context = replace(context, last=(facts.result and facts.result.about) or context.last)
    if results := [each.result for each in found if each.result]:
        return Facts(_together(results))
    of_the_past = any(clause.verb == "answer" for clause in clauses)
    named = whom.plainly_named(question, context) or (whom.pointed_at(question, context) if of_the_past else [])
    lacking = next((each.lacking for each in found), "")
    return Facts(said.spoken_of(named, question), [row.name for row in named], lacking)


def last_resort(question: str, named: Sequence[str], context: Context) -> Result[Any] | None:
    """When the history has nothing either: the words of the sessions that it names, or of any that spoke of it."""
    if not named and (spoken := said.spoken_of([*context.rows, *context.closed()[:MOST_CLOSED]], question)):
        return spoken
    meant = tuple(named or whom.named_in_part(question, context))
    return _of_kind(KINDS["unknown"], Clause(ASK, meant, said=question), context).result if meant else None


def context_of(last: str | None, group: Sequence[str] = ()) -> Context:
    recent = Recent(addressed=last, group=tuple(group))
    return pipeline.with_nicknames(Context(cache(_fleet), closed=cache(snapshot.closed), last=last, recent=recent))


def of_clause(user: User, clause: Clause, context: Context) -> Facts:
    if clause.verb in OF_ANYTHING and issues.number_in(clause.said):
        return _of_kind(KINDS["issue"], replace(clause, mentions=()), context)
    if clause.verb in WHEN_GONE and whom.of(clause, Unnamed.LAST, context).gone:
        return _of_kind(KINDS[WHEN_GONE[clause.verb]], clause, context)
    if clause.verb in REPORTING:
        plan = pipeline.as_sentence(clause.said, context, "embedded")
        steps = [step for step in plan.steps if plan.outcome is Outcome.RUN and step.verb in REPORTING]
        return Facts(_together([dispatch.run(user, step) for step in steps]) if steps else None)
    kind = KINDS.get(clause.verb.removeprefix(ASK)) if clause.verb.startswith(ASK) else None
    return _of_kind(kind, clause, context) if kind else Facts()


def _of_kind(kind: Kind, clause: Clause, context: Context) -> Facts:
    meant = whom.of(clause, kind.unnamed, context)
    unknown = [f'No session on this machine fits "{shorten(words, 60)}".' for words in meant.unknown]
    of_sessions = meant.named or kind.unnamed is not Unnamed.NOBODY
    if of_sessions and not (meant.rows or meant.gone):
        return Facts(lacking=" ".join(unknown) or "No session is open.")
    obstacles = {row: _obstacle(kind, row) for row in meant.rows}
    rows = [*(row for row in meant.rows if not obstacles[row]), *(meant.gone if kind.outlasts else ())]
    gone = [day.torn_down(row) for row in meant.gone if kind.answer is not day.closed]
    subject, fleet = str(clause.slots.get("text", "")), [row for row in context.rows if not row.in_coven]
    asked = Asked(subject.strip("?!\"'“” "), rows, fleet, meant.named, _period(clause), clause.said, context.closed)
    found = kind.answer(asked) if rows or not of_sessions else None
    if found and of_sessions and len(rows) == 1 and not meant.gone:
        found = found._replace(about=rows[0].name)
    notes = [*filter(None, obstacles.values()), *gone, *unknown] if found or meant.named or not rows else []
    spoke = [] if kind.outlasts else [row for row in meant.gone if said.converses(row)]
    its_words = said.quoted(spoke, clause.said) if spoke else None
    results = [*filter(None, [found, its_words]), *[told(notes)] * bool(notes)]
    return Facts(_together(results) if results else None)


def _obstacle(kind: Kind, row: Row) -> str:
    if row.in_coven:
        return f"Coven runs {row.name}, so tess knows only that it is {row.state}."
    return changes.unreadable(row) if kind.of_git else ""


def _period(clause: Clause) -> Period:
    """Today, unless another is said."""
    now = datetime.now()
    if exact := hours.find(" ".join(numbers.with_digits(clause.said.lower().replace("-", " ").split())), now):
        return Period(exact.since, exact.until, exact.words, said=True, of_hours=True)
    said = filters.parse(clause.said, (), (), (), now)
    midnight = day.midnight()
    since = said.since or midnight
    return Period(since, said.until, "today" if since == midnight else "in that time", bool(said.since))


def _together(results: Sequence[Result[Any]]) -> Result[Any]:
    if not results[1:]:
        return results[0]
    return Result(
        [item for each in results for item in (each.data if isinstance(each.data, list) else [each.data])],
        [line for each in results for line in each.screen],
        " ".join(each.spoken for each in results),
        about=next((each.about for each in reversed(results) if each.about), None),
        offer=results[-1].offer,
        dialogs=[dialog for each in results for dialog in each.dialogs],
        in_full="\n".join(each.in_full or each.spoken for each in results) * any(each.in_full for each in results),
    )


def _fleet() -> list[Row]:
    return [row for row in snapshot.take() if not row.is_request]
