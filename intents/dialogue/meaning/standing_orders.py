"""Words about standing orders: which to cancel, and "let me know when it is blocked"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ....base.words import split_runs, words_of
from ....sessions.reserved import ALL
from ...language import numbers, phonetics, replies
from ...names import mentions
from ...plan.clause import ASK, NONE, UNSURE, Clause
from ...plan.context import Context
from ...plan.plan import Draft
from ...table.result import Stakes
from . import awaiting

VERB, SLOT = "when", "cancel"
NONE_WAITS = "No standing order is waiting."


def to_cancel(clause: Clause) -> str | None:
    """The words that say which orders, if the clause cancels any. A parser may have heard only a listing."""
    if clause.verb != VERB:
        return None
    if SLOT in clause.slots:
        return " ".join((str(clause.slots[SLOT]), *clause.mentions))
    said = words_of(clause.said)
    negated = replies.holds(said, "leaving_out")
    asks = not negated if replies.holds(said, "cancelling") else replies.holds(said, "calling_off")
    return clause.said if asks and not clause.slots and not replies.is_question(clause.said) else None


def cancelling(words: str, clause: Clause, context: Context) -> list[Clause]:
    """A clause for each order that the words mean, or one that says why there is none."""
    bare = replace(clause, mentions=(), slots={})
    said = [
        word for word in split_runs(words.replace("after all", "")) if (word,) not in replies.forms("around_an_order")
    ]
    said = [word for word in said if (word,) not in replies.forms("cancelling")]
    if _is_number(said) and not (said == ["one"] and words_of(words)[-2:-1] in replies.forms("pointing")):
        return [replace(bare, slots={SLOT: numbers.whole(" ".join(said[:-1] if said[1:] == ["one"] else said))})]
    every = any((word,) in replies.forms("several") for word in said)
    topic = [word for word in said if (word,) not in replies.forms("several") and word != "one"]
    if context.orders is None or clause.host:
        whole = every and not topic and not clause.spared
        return [replace(bare, slots={SLOT: ALL}) if whole else replace(bare, lacking="Say the order's number.")]
    waiting = context.orders()
    fitting = {} if clause.spared else _fitting(topic, waiting, context, loosely=not every)
    if len(fitting) == 1 or (fitting and every):
        return [replace(bare, slots={SLOT: number}) for number in fitting]
    return [replace(bare, lacking=_which(fitting or waiting))]


def scrapped(text: str, done: Sequence[Draft], context: Context) -> tuple[Clause, str] | None:
    """For "scrap that" just after an order was given or listed: what cancels it, and any words that follow."""
    if not done or done[-1].step.verb != VERB or SLOT in done[-1].step.slots or context.orders is None:
        return None
    parts = [part.strip() for part in re.split(r"[,.;!]", text)]
    parts = [part for part in parts if _unpadded(part)]
    said = _unpadded(parts[0]) if parts else ()
    length = replies.leading(said, "cancelling")
    if not length or "?" in text:
        return None
    if said[length:] not in replies.forms("pronouns"):  # "forget the one for billing"
        described = said[length : length + 2] == ("the", "one") and not done[-1].step.host
        return (cancelling(parts[0], Clause(VERB), context)[0], ", ".join(parts[1:])) if described else None
    last, waiting = done[-1], {} if done[-1].step.host else context.orders()
    own = [n for n, order in waiting.items() if not last.session or re.match(_of(last.session), order)]
    meant = own[-1:] if "command" in last.step.slots else own
    if last.step.host:
        clause = Clause(VERB, lacking=f"Say the order's number, and that it is on {last.step.host}.")
    elif len(meant) == 1:
        clause = Clause(VERB, slots={SLOT: meant[0]})
    else:
        clause = Clause(VERB, lacking=_which({number: waiting[number] for number in meant}))
    return clause, ", ".join(parts[1:])


def described(draft: Draft, context: Context) -> Draft:
    """So that the question says what the order is, and not only its number."""
    number = draft.step.slots.get(SLOT) if draft.step.verb == VERB and not draft.step.host else None
    order = context.orders().get(number) if number and context.orders else None
    return replace(draft, stakes=Stakes(f"cancel order {number} ({order})")) if order else draft


def alert(text: str, clauses: Sequence[Clause], context: Context) -> list[Clause] | None:
    """ "If billing gets blocked, let me know" as an order for its status, since an order's outcome is announced."""
    said, labels = words_of(text), {label for clause in clauses for label in clause.slots} - {"+on"}
    # "Tell me when it is done" may be heard as a question.
    is_later = replies.holds(said, "as_soon_as") and "?" not in text
    verbs = {"watch" if is_later and each.verb.startswith(ASK) else each.verb for each in clauses} - {NONE}
    if (awaited := awaiting.read(text)) and awaited.whom == awaiting.THEY:  # an order is for one session
        awaited = None
    if not (verbs or (is_later and awaited and awaited.alone)):
        return None
    if verbs - {VERB, "watch"} or not replies.holds(said, "alerting"):
        return None
    events = labels or {f"+{event}" for event in awaiting.EVENTS if replies.holds(said, f"event_{event}")}
    named = [words for clause in clauses for words in (*clause.mentions, *clause.unused)]
    if awaited and not named[1:] and not (named and mentions.named(named[0], context)):
        named = [awaited.whom]
    if len(events) != 1 or len(named) != 1 or replies.holds(said, "leaving_out") or (labels and VERB not in verbs):
        return None
    [event], found = events, mentions.named(named[0], context)
    if event[0] != "+" or event in ("+off", "+phone") or not found or ALL in found.names or found.names[1:]:
        return None
    sure = min(clause.confidence for clause in clauses) if labels else UNSURE
    return [Clause(VERB, (named[0],), {event: True}, sure, said=text), Clause("status", ("it",), said=text)]


def _of(session: str) -> str:
    return rf"when {re.escape(session)}[ ']"


def _unpadded(part: str) -> tuple[str, ...]:
    return tuple(
        word for word in words_of(part) if (word,) not in replies.forms("filler") | replies.forms("regretting")
    )


def _is_number(said: Sequence[str]) -> bool:
    digits = numbers.with_digits([numbers.PLACES.get(word, word) for word in said])
    counted = all(word.isdecimal() or word in ("st", "nd", "rd", "th") for word in digits)
    return counted and numbers.whole(" ".join(said)) is not None


def _fitting(topic: Sequence[str], orders: Mapping[int, str], context: Context, loosely: bool) -> dict[int, str]:
    """Those that hold every word. `loosely`, words count only if some order or session's name holds them."""
    stems = {phonetics.stem(word) for word in topic}
    known = {number: _stems(order) for number, order in orders.items()}
    telling = stems & _stems(" ".join([*orders.values(), *(row.name for row in context.rows)]))
    wanted = telling if loosely and telling else stems
    return {number: order for number, order in orders.items() if wanted <= known[number]}


def _stems(words: str) -> set[str]:
    left = (word for word in split_runs(words.replace("'s", "")) if (word,) not in replies.forms("provisos"))
    return {phonetics.stem(word) for word in left}


def _which(orders: Mapping[int, str]) -> str:
    if not orders:
        return NONE_WAITS
    each = " ".join(f"Order {number}: {order}." for number, order in orders.items())
    return f'Nothing was cancelled. Say which, as in "cancel order {next(iter(orders))}". {each}'
