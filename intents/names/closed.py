"""Names of sessions that have died or were torn down."""

from collections.abc import Sequence
from dataclasses import replace

from ...base.words import words_of
from ...sessions.reserved import ALL
from ...sessions.row import Row
from ...sessions.state import State
from ..language import replies
from ..plan.clause import Clause
from ..plan.context import Context
from ..plan.plan import Draft, Gap
from . import resolve, traits
from .description import describe
from .resolve import Resolution

VERB, SLOT = "reopen", "name"


def spelled(mention: str, context: Context) -> str:
    """The torn-down session that these words surely mean, if any."""
    rows = [row for row in context.closed() if not context.row(row.name)]
    found = resolve.resolve(mention, rows) if rows and mention else Resolution()
    by_name = bool({*words_of(mention.replace("-", " "))} & {*" ".join(found.names).replace("-", " ").split()})
    return found.names[0] if len(found.names) == 1 and found.sure and by_name and found.names != (ALL,) else ""


def is_wanted_back(text: str) -> bool:
    said = words_of(text)
    return replies.holds(said, "reviving") or ("back" in said and replies.holds(said, "fetching"))


def reopening(draft: Draft, clause: Clause, context: Context) -> list[Draft]:
    """A draft for each session that is to come back. One without a name stands for all that died."""
    drafts = []
    for mention in clause.mentions:
        found = _meant(mention, context)
        if found.names == (ALL,) and not clause.spared:
            return [draft]
        spared = {name for words in clause.spared for name in _meant(words, context).names}
        dead = [row.name for row in context.rows if row.state is State.DIED]
        named = [name for name in (dead if ALL in found.names else found.names) if name not in spared]
        steps = [draft.step._replace(slots={**draft.step.slots, SLOT: name}) for name in named]
        sure = draft.sure and found.sure and not clause.spared and all(_is_gone(name, context) for name in named)
        drafts += [Draft(step, sure) for step in steps]
        drafts += [] if steps else [replace(draft, gap=Gap(SLOT, mention, found.candidates))]
    return drafts or [draft]


def _is_gone(name: str, context: Context) -> bool:
    """Words about bringing back something that runs, or that tess never had, were likely meant otherwise."""
    row = context.row(name)
    return row.state is State.DIED if row else name in (*(each.name for each in context.closed()), *context.features())


def _just_gone(mention: str, dead: Sequence[Row], last_closed: Row) -> Resolution:
    """One that "just crashed" is dead, and one that was "just killed" may be stopped or closed."""
    words = words_of(mention)
    said, picked = describe(words, dead), traits.picked(words, dead)
    crashed = tuple(row.name for row in dead if State.DIED in said.states and said.admits(row))
    names = crashed or tuple(row.name for row in (*(picked.rows if picked else ()), last_closed))
    return Resolution((), names) if names[1:] else Resolution(names, sure=False)


def _meant(mention: str, context: Context) -> Resolution:
    dead = [row for row in context.rows if row.state is State.DIED]
    gone = [row for row in context.closed() if not context.row(row.name)]
    if gone and "just" in words_of(mention):
        return _just_gone(mention, dead, gone[0])
    if words_of(mention) in replies.forms("pronouns") and context.last:
        return Resolution((context.last,), sure=not context.topic)
    pools = (dead, [*dead, *gone], context.rows)
    found = [resolve.resolve(mention, rows, context.last, context.nicknames) for rows in pools if rows]
    if best := next((each for each in found if each.names and each.sure), None):
        return best
    if len(mention.split()) == 1 and words_of(mention) not in replies.forms("pronouns") | replies.forms("everyone"):
        return Resolution((mention,))  # a feature, or an id of kept work
    unknown = "-".join(replies.content(mention))
    return next(
        (each for each in found if each.names or each.candidates), Resolution((unknown,) * bool(unknown), (), False)
    )
