"""Several sessions at once: "the idle ones", "everyone but billing"."""

from collections.abc import Sequence

from ...sessions.reserved import ALL
from ...sessions.row import Row
from ...sessions.state import State
from ..plan.context import Context
from ..table import Trait, Verb
from . import resolve
from .resolve import Resolution


def narrowed(found: Resolution, spared: Sequence[str], verb: Verb, context: Context) -> Resolution:
    """Without those that are spared. If it is not clear who is spared, nobody is chosen."""
    if not spared or not found.names:
        return found
    left_out = [resolve.resolve(words, context.rows, context.last, context.nicknames) for words in spared]
    # "All but billing" spares billing-api and billing-ui alike.
    names = [each.names or each.candidates for each in left_out]
    if not all(names) or (ALL,) in names:
        return Resolution()
    rows = [row for row in context.rows if row.name in found.names or (ALL in found.names and _can_take(verb, row))]
    return Resolution(tuple(row.name for row in rows if not any(row.name in some for some in names)), sure=False)


def _can_take(verb: Verb, row: Row) -> bool:
    if verb.has(Trait.ANSWERS):
        return row.state is State.BLOCKED
    listens = any(slot.arg.kind == "text" for slot in verb.slots.values())
    return not row.is_request and not (listens and row.state is State.DIED)
