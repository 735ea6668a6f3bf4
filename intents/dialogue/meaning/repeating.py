""" "Again", "the same for billing" and "and billing?": clauses that take their verb from the command before."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ....base.words import words_of
from ....sessions import agents
from ....sessions.reserved import ALL
from ...language import replies
from ...names import mentions, referents, resolve
from ...parsers.tagger.tags import DRY_RUN
from ...plan.clause import AGAIN, UNSURE, Clause
from ...plan.context import Context
from ...plan.plan import NEW, Draft
from ...table import Trait
from ...table.step import Step, only_reads, rehearsal, target

ASKING, TELLING = "+asking", "+telling"
REPEATABLE = ("test", "sync")  # any other change is offered, except a message for another session
NOTHING = "There is nothing to repeat, so nothing was done. Say the command in full."


def clauses(again: Clause, earlier: Sequence[Clause], context: Context) -> list[Clause]:
    """`earlier` are the clauses before it in the same utterance, with values in their slots."""
    if earlier and not again.slots.keys() & {TELLING, DRY_RUN}:
        own = earlier[-1]
        return [_aimed(own, again, sure=False)] if own.mentions and again.mentions else [_lacking(again)]
    steps = [context.recent.message] if TELLING in again.slots else _last_command(context)
    found = [step for step in steps if step and step.verb != "answer"]
    if DRY_RUN in again.slots:
        return [_rehearsed(step, again) for step in found if not earlier] or [_lacking(again)]
    if replies.holds(words_of(again.said), "for_real"):
        found, again = [_in_earnest(step) for step in found], replace(again, confidence=UNSURE)
    if not again.mentions and (gone := next((target(step) for step in found if _is_gone(step, context)), None)):
        return [replace(again, lacking=f"No session is called {gone} any more, so nothing was done.")]
    changes = not all(map(only_reads, found))
    adds = words_of(again.said)[:1] in replies.forms("adding") and bool(again.mentions)
    fits = bool(found) and all(Draft(step).verb.session_slot or not again.mentions for step in found)
    if ASKING in again.slots and (not fits or (changes and not adds)):
        return [replace(again, verb="status", slots={})]
    return [_repeated(step, again) for step in found] or [_lacking(again)]


def question(found: Sequence[Clause], context: Context, read: Callable[[str], Sequence[Clause]]) -> list[Draft]:
    """The user's last question, put again or of other sessions. Nothing unless that is what the words ask for."""
    last = context.recent.command[-1:]
    if (
        [clause.verb for clause in found] != [AGAIN]
        or TELLING in found[0].slots
        or not last
        or last[0].verb != "answer"
    ):
        return []
    step, text = last[0], last[0].slots["text"]
    each = [
        referents.several(words, context) or resolve.resolve(words, context.rows, context.last, context.nicknames)
        for words in found[0].mentions
    ]
    names = [name for one in each for name in one.names or one.candidates if context.row(name)]
    if not each:
        return [Draft(step)]
    subject = " ".join(str(clause.slots.get("text", "")) for clause in read(text))  # billing.py is no session
    start, end = next((span for span in mentions.find(text, context) if text[slice(*span)] not in subject), (0, 0))
    is_named = end and words_of(text[start:end]) not in replies.forms("pronouns")
    texts = {name: text[:start] + name + text[end:] if is_named else text for name in names}
    return [Draft(step._replace(slots={**step.slots, "text": words, "last": name})) for name, words in texts.items()]


def _last_command(context: Context) -> list[Step]:
    """Of "ship a, and kill b" that is the kill; of "test a, then ship it" it is both."""
    steps = context.recent.command
    return [step for step in steps if target(step) == target(steps[-1])]


def _repeated(step: Step, again: Clause) -> Clause:
    verb, session = Draft(step).verb, target(step)
    slots = {name: value for name, value in step.slots.items() if not verb.slots[name].arg.hidden}
    slots.pop(verb.session_slot, None)
    is_small = step.verb in REPEATABLE or (step.verb == "tell" and bool(again.mentions))
    sure = only_reads(step) or (is_small and not _is_hedged(again))
    if not again.mentions:
        own = Clause(step.verb, (session,) if session else (), slots, host=step.host)
        return _aimed(own, replace(again, mentions=own.mentions, host=step.host), sure)
    if verb.has(Trait.STARTS) and (agent := "".join(replies.content(again.mentions[0]))) in agents.names():
        slots = {name: value for name, value in slots.items() if name not in ("name", "model")} | {"agent": agent}
        return _aimed(Clause(step.verb, slots=slots), replace(again, mentions=()), sure=False)
    if not verb.session_slot:
        return replace(again, lacking=f"tess cannot repeat {verb.command} for something else. Say it in full.")
    if verb.defers and "command" in slots:
        slots["command"] = f"{slots['command']} ".replace(f" {session} ", " it ", 1).strip()
    return _aimed(Clause(step.verb, slots=slots), again, sure)


def _is_hedged(again: Clause) -> bool:
    """ "And billing?" may only ask after it, and "the same for billing, but not yet" is not for now."""
    said = words_of(again.said)
    return ASKING in again.slots or any(replies.holds(said, name) for name in ("leaving_out", "provisos", "never_mind"))


def _is_gone(step: Step, context: Context) -> bool:
    """Its name must not be taken for the nearest one that is left."""
    session = target(step)
    return not (step.host or session in (None, ALL, NEW) or context.row(session) or session in context.features())


def _in_earnest(step: Step) -> Step:
    slots = Draft(step).verb.slots
    return step._replace(slots={name: value for name, value in step.slots.items() if not slots[name].arg.rehearses})


def _rehearsed(step: Step, again: Clause) -> Clause:
    """ "What would that remove?" """
    if trial := rehearsal(step):
        return _repeated(trial, again)
    return replace(again, lacking=f"tess cannot show that beforehand: {Draft(step).verb.command} has no dry run.")


def _aimed(own: Clause, again: Clause, sure: bool) -> Clause:
    confidence = again.confidence if sure else min(again.confidence, UNSURE)
    return replace(again, verb=own.verb, slots=own.slots, confidence=confidence)


def _lacking(again: Clause) -> Clause:
    return replace(again, lacking=NOTHING)
