"""The path from words to a plan: exact command, embedded model, example phrasings, ollama."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, cast, get_args

from ..base import settings
from ..base.errors import TessError
from ..base.text import listed
from . import policy, replies, table
from .clause import NONE, OTHER, SURE, TASK, Clause
from .parsers import typed
from .plan import Draft, Outcome, Plan
from .scene import Scene
from .table import Reach

Parser = Literal["auto", "embedded", "ollama"]

MAX_CHARACTERS = 10_000
ASK_OLLAMA_BELOW = 0.5  # above this the embedded model is right more often than a small chat model
UNSURE = SURE / 2


def chosen_parser() -> Parser:
    name = settings.get("PARSER", "auto").lower()
    if name not in get_args(Parser):
        raise TessError(f'TESS_PARSER is "{name}"; set it to {listed(get_args(Parser), "or")}')
    return cast(Parser, name)


def understand(text: str, scene: Scene, parser: Parser) -> Plan:
    return as_command(text, scene) or as_sentence(text, scene, parser)


def as_command(text: str, scene: Scene) -> Plan | None:
    found = None if scene.spoken else typed.read(text, scene)
    return policy.decide([found[0]], scene, "exact", found[1]) if found else None


def as_sentence(text: str, scene: Scene, parser: Parser) -> Plan:
    from .parsers import examples

    check_length(text)
    if not replies.words(text):
        return Plan(Outcome.ANSWER, "exact")
    scene = with_nicknames(scene)
    if clause := examples.verbatim(text, scene):
        return _plan([clause], scene, "examples")
    second, notice = _ask_ollama(text, scene) if parser == "ollama" else ([], "")
    if second:
        return _plan(second, scene, "ollama")
    clauses, by = _read(text, scene)
    if parser == "auto" and min(clause.confidence for clause in clauses) < ASK_OLLAMA_BELOW:
        second, notice = _ask_ollama(text, scene)
    if second and [clause.verb for clause in second] != [clause.verb for clause in clauses]:
        return _plan(second, scene, "ollama")
    return replace(_plan(clauses, scene, by), notice=notice)


def warm(parser: Parser) -> None:
    """Load what the first sentence would wait for."""
    from . import binding, embedded  # noqa: F401
    from .parsers import examples, llm

    embedded.warm()
    examples.warm()
    if parser != "embedded":
        llm.warm()


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise TessError(f"that is over {MAX_CHARACTERS:,} characters; send long text with tell NAME -- TEXT or --file")


def with_nicknames(scene: Scene) -> Scene:
    from .parsers import phrasings

    return replace(scene, nicknames=phrasings.own().nicknames)


def _read(text: str, scene: Scene) -> tuple[list[Clause], str]:
    from . import embedded
    from .parsers import examples

    clauses = embedded.parse(text, scene.rows, scene.nicknames)
    read = examples.opinions(text, clauses, scene)
    return read, "embedded" if read == clauses else "examples"


def _ask_ollama(text: str, scene: Scene) -> tuple[list[Clause], str]:
    """Its reading, or else why there is none."""
    from ..models import ollama

    if problem := ollama.problem():
        return [], problem
    from .parsers import llm

    try:
        return llm.parse(text, scene), ""
    except ollama.Failed as error:
        return [], str(error)


def _plan(clauses: Sequence[Clause], scene: Scene, by: str) -> Plan:
    from . import binding

    offered = [replace(c, verb="spawn", confidence=UNSURE) if c.verb == TASK else c for c in clauses]
    commands = [clause for clause in offered if clause.verb in table.verbs(Reach.WORDS)]
    if not commands:
        return Plan(Outcome.ANSWER, by, sure=all(c.confidence >= SURE and c.verb != OTHER for c in clauses))
    # What was left out may have qualified the rest.
    if any(c not in commands and (c.verb != NONE or c.confidence < SURE) for c in offered):
        commands = [replace(clause, confidence=UNSURE) for clause in commands]
    drafts = binding.bind(commands, scene)
    if len(drafts) == 1 and _is_about_something_else(drafts[0]):
        return Plan(Outcome.ANSWER, by, sure=False)
    return policy.decide(drafts, scene, by)


def _is_about_something_else(draft: Draft) -> bool:
    """ "When is the Acme renewal?" sounds like asking after a session, but none fits, and the notes may know."""
    nobody = draft.gap is not None and bool(draft.gap.said) and not draft.gap.candidates
    pronoun = draft.gap is not None and replies.words(draft.gap.said) in replies.forms("pronouns")
    return draft.step.verb in ("status", "report") and nobody and not pronoun
