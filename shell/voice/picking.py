"""Taking one row of a search by ear, where every row that is read out costs seconds."""

from collections.abc import Callable, Sequence

from ...base.display import unstyled
from ...base.user import Choice
from ...intents.language import replies
from ...intents.language.replies import Kind

MAX_OFFERED = 3
Ask = Callable[[str, Sequence[Choice]], str]
"""Reads the rows out, puts the question, and returns the reply."""


def pick(ask: Ask, query: str, search: Callable[[str], Sequence[Choice]]) -> Choice | None:
    """Offer the best row, or those that are close to it. After a no or a further hint, offer others, once.

    What the search returns may have `contenders`: how many of its first rows are about as likely as each other.
    """
    found = search(query)
    offered = found[: min(getattr(found, "contenders", MAX_OFFERED), MAX_OFFERED)]
    choice, reply = _offer(ask, offered)
    kind, hint = replies.read(reply)
    if choice or kind is Kind.NEVER_MIND or not (hint or kind is Kind.NO):
        return choice
    declined = {each.key for each in offered} if kind is Kind.NO else set()
    found = search(f"{query} {hint}") if hint else found
    return _offer(ask, [each for each in found if each.key not in declined][:MAX_OFFERED])[0]


def name(choice: Choice) -> str:
    return choice.spoken or unstyled(choice.line)


def _offer(ask: Ask, offered: Sequence[Choice]) -> tuple[Choice | None, str]:
    if not offered:
        return None, ""
    reply = ask("Which one?" if offered[1:] else "That one?", offered)
    if not offered[1:] and (replies.is_yes(reply) or replies.read(reply).kind is Kind.NO):
        return offered[0] if replies.is_yes(reply) else None, reply
    at = replies.chosen(reply, list(map(name, offered)))
    return None if at is None else offered[at], reply
