"""The path from words to a plan: exact command, the user's own phrasings, embedded model, ollama."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, cast, get_args

from ...base import settings
from ...base.errors import TessError
from ...base.text import listed
from ...base.words import words_of
from ...sessions.row import Row
from ...sessions.system import pure_calls
from ...sessions.system.warm import need_own_process
from .. import table
from ..parsers import typed
from ..plan.clause import AGAIN, SURE, Clause
from ..plan.context import Context
from ..plan.plan import Outcome, Plan
from ..policy import policy
from ..table import Trait

Parser = Literal["auto", "embedded", "ollama"]

MAX_CHARACTERS = 10_000
MOST_READINGS = 16  # talk that is overheard is previewed, and never taken
LONGEST_SEARCHED = 400  # characters, for the sessions that a remark names
ASK_OLLAMA_BELOW = 0.5  # above this the embedded model is right more often than a small chat model
LONGEST_FOR_OLLAMA = 40  # words; more are a message, which it would only copy out slowly


def chosen_parser() -> Parser:
    name = settings.get("PARSER", "auto").lower()
    if name not in get_args(Parser):
        raise TessError(f'TESS_PARSER is "{name}"; set it to {listed(get_args(Parser), "or")}')
    return cast(Parser, name)


def as_command(text: str, context: Context) -> Plan | None:
    found = None if context.spoken else typed.read(text, context)
    if not found:
        return None
    draft, flags = found
    if not draft.sure and draft.session and draft.session == context.last:  # its "it" may be another
        from ..names import bind, referents, resolve

        if draft.verb.has(Trait.ANSWERS):
            [draft] = bind.aim(draft, referents.to_answer(resolve.Resolution((draft.session,)), context), "it", context)
        elif context.row(context.topic):
            [draft] = bind.aim(draft, referents.it(draft.step.verb, context), "it", context)
    return policy.decide([draft], context, "exact", flags)


def as_sentence(text: str, context: Context, parser: Parser) -> Plan:
    from ..parsers import slots
    from ..parsers.own import fitting, phrasings
    from . import planning
    from .meaning import closing_alert, lookalikes, repeating, second_half, trying

    check_length(text)
    if not words_of(text):
        return Plan(Outcome.ANSWER, "exact")
    context = with_nicknames(context)
    if own := fitting.literal(text, phrasings.everything(), context):
        return planning.plan(text, [own], context, "examples")
    head, ending = closing_alert.split(text)
    alert = closing_alert.clauses(ending, read(head, context), context) if ending else None
    head = text if alert is None else head
    clauses = read(head, context)
    if not context.spoken:  # a recogniser's quotation marks are its own
        clauses = lookalikes.unquoted(head, clauses, lambda quote: read(quote, context))
    for again in (trying, second_half):
        clauses = again.recovered(clauses, lambda words: read(words, context))
    if asked_again := repeating.question(clauses, context, lambda asked: read(asked, context)):
        return policy.decide(asked_again, context, "embedded")
    alert = [slots.filled(clause) for clause in alert or ()]
    plan = planning.plan(text, [*_understood(head, clauses, context), *alert], context, "embedded")
    if parser == "embedded" or (parser == "auto" and not _is_lost(text, clauses, plan)):
        return plan
    second, notice = _ask_ollama(head, context, clauses[0].rivals)
    other = planning.plan(text, [*_understood(head, second, context), *alert], context, "ollama") if second else None
    if other and (parser == "ollama" or _is_better(other, plan)):
        return other
    return replace(plan, notice=notice)


def spoken_of(text: str, context: Context) -> list[str]:
    """The sessions that words name, though they are no command."""
    from ..names import mentions

    context = with_nicknames(context)
    tagged = [words for clauses in context.readings.values() for clause in clauses for words in clause.mentions]
    return mentions.spoken_of(text[:LONGEST_SEARCHED], [words for words in tagged if words in text], context)


def warm(parser: Parser) -> None:
    """Load what the first sentence would wait for."""
    from ..parsers.ollama import llm
    from ..parsers.tagger import embedded
    from . import planning  # noqa: F401

    embedded.warm()
    if parser != "embedded":
        llm.warm()


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise TessError(f"that is over {MAX_CHARACTERS:,} characters; send long text with tell NAME -- TEXT or --file")


def with_nicknames(context: Context) -> Context:
    from ..parsers.own import phrasings

    return replace(context, nicknames=phrasings.own().nicknames)


def embedded_reading(text: str, fleet: list[Row], nicknames: dict[str, str]) -> list[Clause]:
    """The service keeps this warm, so all that it takes and returns is data."""
    from ..parsers.tagger import embedded

    return embedded.parse(text, fleet, list(nicknames))


def read(text: str, context: Context) -> list[Clause]:
    key = text, *((row.name, row.task) for row in context.rows)
    if not (found := context.readings.get(key)):
        if len(context.readings) > MOST_READINGS:
            context.readings.clear()
        found = pure_calls.call(embedded_reading, text, list(context.rows), dict(context.nicknames))
        context.readings[key] = found
    return found


def _understood(text: str, clauses: Sequence[Clause], context: Context) -> list[Clause]:
    """With values in their slots, and as the situation has them."""
    from ..parsers import slots
    from .meaning import lookalikes, repeating, situation, standing_orders

    understood: list[Clause] = []
    clauses = lookalikes.told_apart(clauses, context)
    for clause in standing_orders.alert(text, clauses, context) or situation.applied(text, clauses, context):
        if clause.verb == AGAIN:
            understood += repeating.clauses(clause, understood, context)
        elif (words := standing_orders.to_cancel(clause)) is None:
            understood += _with_topics(slots.filled(clause), context)
        else:
            understood += standing_orders.cancelling(words, slots.filled(replace(clause, slots={})), context)
    return understood


def _with_topics(clause: Clause, context: Context) -> list[Clause]:
    """ "How do I stop an agent?" asks for the help of the verb that "stop an agent" would run."""
    if clause.verb != "help" or not (words := clause.slots.get("command")) or words.lower() in table.commands():
        return [clause]
    if named := _commands_named(words):
        return [replace(clause, slots={"command": command}) for command in named]
    meant, verbs = read(words, context)[0], table.verbs()
    likely = [verbs[name] for name in (meant.verb, *meant.rivals[:2]) if name in verbs and name != "answer"]
    return [replace(clause, slots={"command": likely[0].command} if likely else {})]


def _commands_named(words: str) -> list[str]:
    """Those of "shipping", "say done" or "kill and done". Nothing, unless each part is just a command's name."""
    from ..language import option_values, phonetics, replies

    by_stem = {phonetics.stem(command): command for command in table.commands()}
    parts = [
        " ".join(word for word in words_of(part) if (word,) not in replies.forms("around_a_command"))
        for part in option_values.several(words)
    ]
    named = [part if part in table.commands() else by_stem.get(phonetics.stem(part), "") for part in parts]
    return named if all(named) else []


def _is_lost(text: str, clauses: Sequence[Clause], plan: Plan) -> bool:
    """Whether ollama is worth the wait: words are left over, or the embedded model hardly knows what it read."""
    if len(text.split()) > LONGEST_FOR_OLLAMA or any(
        draft.verb.has(Trait.ANSWERS) and draft.sure for draft in plan.drafts
    ):
        return False
    enough = ASK_OLLAMA_BELOW if plan.drafts or plan.asks else SURE  # before a refusal, there is less to lose
    return bool(plan.unused) or min(clause.confidence for clause in clauses) < enough


def _is_better(other: Plan, plan: Plan) -> bool:
    """It must find a place for what was left over. To drop those words in silence would be no better."""
    if not other.steps or other.steps == plan.steps:
        return False
    if not plan.unused:
        return [step.verb for step in other.steps] != [draft.step.verb for draft in plan.drafts]
    return sum(1 + len(step.slots) for step in other.steps) > sum(1 + len(draft.step.slots) for draft in plan.drafts)


def _ask_ollama(text: str, context: Context, likely: Sequence[str]) -> tuple[list[Clause], str]:
    """Its reading, or else why there is none."""
    from ...models.llm import ollama

    if problem := ollama.problem():
        return [], problem
    need_own_process()
    from ..parsers.ollama import llm

    try:
        return llm.parse(text, context, likely), ""
    except ollama.Failed as error:
        return [], str(error)
