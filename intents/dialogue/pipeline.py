"""The path from words to a plan: exact command, embedded model, example phrasings, ollama."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, cast, get_args

from ...base import settings
from ...base.errors import TessError
from ...base.text import listed
from ...base.words import words_of
from ...sessions.row import Row
from ...sessions.system import pure_calls
from ..parsers import typed
from ..plan.clause import Clause
from ..plan.context import Context
from ..plan.plan import Outcome, Plan
from ..policy import policy

Parser = Literal["auto", "embedded", "ollama"]

MAX_CHARACTERS = 10_000
MOST_READINGS = 16  # talk that is overheard is previewed, and never taken
ASK_OLLAMA_BELOW = 0.5  # above this the embedded model is right more often than a small chat model


def chosen_parser() -> Parser:
    name = settings.get("PARSER", "auto").lower()
    if name not in get_args(Parser):
        raise TessError(f'TESS_PARSER is "{name}"; set it to {listed(get_args(Parser), "or")}')
    return cast(Parser, name)


def as_command(text: str, context: Context) -> Plan | None:
    found = None if context.spoken else typed.read(text, context)
    return policy.decide([found[0]], context, "exact", found[1]) if found else None


def as_sentence(text: str, context: Context, parser: Parser) -> Plan:
    from ..parsers.examples import examples

    check_length(text)
    if not words_of(text):
        return Plan(Outcome.ANSWER, "exact")
    context = with_nicknames(context)
    if clause := examples.verbatim(text, context):
        return _plan(text, [clause], context, "examples")
    second, notice = _ask_ollama(text, context) if parser == "ollama" else ([], "")
    if second:
        return _plan(text, second, context, "ollama")
    clauses, by = _read(text, context)
    if parser == "auto" and min(clause.confidence for clause in clauses) < ASK_OLLAMA_BELOW:
        second, notice = _ask_ollama(text, context)
    if second and [clause.verb for clause in second] != [clause.verb for clause in clauses]:
        return _plan(text, second, context, "ollama")
    return replace(_plan(text, clauses, context, by), notice=notice)


def warm(parser: Parser) -> None:
    """Load what the first sentence would wait for."""
    from ..parsers.examples import examples
    from ..parsers.ollama import llm
    from ..parsers.tagger import embedded
    from . import planning  # noqa: F401

    embedded.warm()
    examples.warm()
    if parser != "embedded":
        llm.warm()


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise TessError(f"that is over {MAX_CHARACTERS:,} characters; send long text with tell NAME -- TEXT or --file")


def with_nicknames(context: Context) -> Context:
    from ..parsers.examples import phrasings

    return replace(context, nicknames=phrasings.own().nicknames)


def embedded_reading(text: str, fleet: list[Row], nicknames: dict[str, str]) -> list[Clause]:
    """The service keeps this warm, so all that it takes and returns is data."""
    from ..parsers.tagger import embedded

    return embedded.parse(text, fleet, nicknames)


def _read(text: str, context: Context) -> tuple[list[Clause], str]:
    from ..parsers import framing

    parsers = []

    def read(words: str) -> list[Clause]:
        clauses, by = _reading(words, context)
        parsers.append(by)
        return clauses

    return framing.clauses(text, read, context), "examples" if "examples" in parsers[-1:] else "embedded"


def _reading(text: str, context: Context) -> tuple[list[Clause], str]:
    from ..parsers.examples import examples

    key = text, context.last, *((row.name, row.agent, row.state, row.task) for row in context.rows)
    if not (found := context.readings.get(key)):
        if len(context.readings) > MOST_READINGS:
            context.readings.clear()
        clauses = pure_calls.call(embedded_reading, text, list(context.rows), dict(context.nicknames))
        read = examples.opinions(text, clauses, context)
        found = context.readings[key] = read, "embedded" if read == clauses else "examples"
    return found


def _ask_ollama(text: str, context: Context) -> tuple[list[Clause], str]:
    """Its reading, or else why there is none."""
    from ...models.llm import ollama

    if problem := ollama.problem():
        return [], problem
    from ..parsers.ollama import llm

    try:
        return llm.parse(text, context), ""
    except ollama.Failed as error:
        return [], str(error)


def _plan(text: str, clauses: Sequence[Clause], context: Context, by: str) -> Plan:
    from . import planning, situation

    return planning.plan(text, situation.applied(text, clauses, context), context, by)
