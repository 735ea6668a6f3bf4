"""Words that point back at sessions: "it" after news of another, "those two", "the other one"."""

from collections.abc import Sequence

from ...base.words import words_of
from ...sessions.row import Row
from ...sessions.state import State
from ..language import phonetics, replies
from ..language.numbers import with_digits
from ..plan.context import Context
from ..table.step import target
from .description import COUNTS, describe
from .resolve import Resolution

OF_FINISHED_WORK = ("ship", "merge", "done", "test", "report", "diff", "pr", "preview", "open")


def it(verb: str, context: Context) -> Resolution:
    """The user's own topic, though news of another session came later. If the news invites this verb, tess asks."""
    topic, news = context.row(context.topic), context.row(context.last)
    if not (topic and news):
        return Resolution(tuple(row.name for row in (topic, news) if row), (), False)
    offer = context.recent.suggested
    offered = offer.verb if offer and target(offer) == news.name else ""
    if offered == verb:
        return Resolution((news.name,))
    if verb == "forward" and _has_feedback(topic) != _has_feedback(news):
        return Resolution((news.name if _has_feedback(news) else topic.name,), (), False)
    wants_the_user = offered or news.state in (State.BLOCKED, State.DIED) or news.ended == "asked"
    only_one_finished = topic.state is State.WORKING and news.state is State.IDLE
    if only_one_finished if verb in OF_FINISHED_WORK and not offered else wants_the_user:
        return Resolution((), (topic.name, news.name), False)
    return Resolution((topic.name,), (), False)


def to_answer(found: Resolution, context: Context) -> Resolution:
    """An "it" that has nothing to answer may be the one session that has. That is only offered."""
    blocked = [row.name for row in context.rows if row.state is State.BLOCKED]
    return _named(blocked) if len(blocked) == 1 and blocked[0] not in found.names else found


def in_a_question(context: Context) -> str | None:
    """What "it" means where tess cannot ask which. The answer names its session."""
    found = it("report", context).names if context.topic else ()
    news = context.row(context.last)
    return found[0] if found and not (news and (news.state is State.BLOCKED or _has_feedback(news))) else context.last


def several(mention: str, context: Context, answering: bool = False) -> Resolution | None:
    """Some of the sessions that were just listed or named. None if the words do not point at those."""
    recent, said = context.recent, words_of(mention)
    group = [name for name in recent.group if context.row(name)]
    pair = [name for name in (recent.before, recent.addressed) if name and context.row(name)]
    others = [name for name in (group if recent.addressed in group else pair) if name != recent.addressed]
    if said in replies.forms("the_other"):
        return (Resolution((), tuple(others)) if others[1:] else _named(others)) if others else None
    if said in replies.forms("the_rest") and recent.addressed in group and recent.group == recent.shortlist:
        return _named(others) if len(group) < len(context.rows) else None
    if said[:1] == ("the",) and said[-1:] != ("last",) and (at := replies.ordinal(mention, len(group))) is not None:
        return None if "last" in said and recent.addressed else _named(group[at : at + 1])
    digits = with_digits(said)
    count = next((int(word) for word in digits if word in COUNTS), 2 if replies.holds(said, "a_pair") else 0)
    rest = [(word,) for word in digits if word not in COUNTS]
    if not rest or not {*rest} <= replies.forms("pointing_at_several") | replies.forms("around_several"):
        return None
    if not (count or {*rest} & replies.forms("pointing_at_several")):
        return None
    if answering:
        group = [name for name in group if (row := context.row(name)) and row.state is State.BLOCKED]
    if count == 2 != len(group) and len(pair) == 2 and not answering:
        return _named(pair)
    if not group or ("all" in said and len(group) == len(context.rows)):
        return None
    if said in replies.forms("echoes") and len(group) == len(context.rows) and recent.addressed:
        return None  # a bare "them" after one session of a whole list
    return _named(group) if count in (0, len(group)) else Resolution((), tuple(group), False)


def asked_after(question: str, rows: Sequence[Row]) -> Sequence[Row]:
    """Those of the state or agent that a question names, or else all."""
    said = describe(phonetics.plain_words(question), rows)
    return [row for row in rows if said.admits(row)] or rows


def _named(names: Sequence[str]) -> Resolution:
    return Resolution(tuple(names), (), False)


def _has_feedback(row: Row) -> bool:
    of_pull = row.pr and (row.pr.checks == "failed" or row.pr.comments or row.pr.conflict)
    return bool(of_pull or row.conflict or "failed" in row.tests)
