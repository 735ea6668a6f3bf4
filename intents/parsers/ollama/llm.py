"""The ollama parser. The model only picks verbs and points at the user's words; tess checks and resolves them."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from rapidfuzz import fuzz

from ....base import settings
from ....base.text import shorten
from ....base.words import Word, split_words, words_of
from ....models.llm import ollama
from ....models.llm.ollama import Message
from ... import table
from ...names import mentions
from ...plan.clause import NONE, Clause
from ...plan.context import Context
from ...table import Reach, Verb
from ..own import fitting
from ..tagger import tags
from ..tagger.tags import SESSION, SPARED, TEXT
from . import llm_examples
from .llm_examples import Example

SHOWN = (2, 2, 1, 1)  # examples of each of the likeliest verbs
MOST_STEPS = 3
MOST_SESSIONS = 20
REPLY_TOKENS = 96  # besides the words that it quotes
DEADLINE_SECONDS = 30
QUOTE_LIKENESS = 85


def warm() -> None:
    """Load the model, and have it read the part of the prompt that never changes."""
    if not ollama.problem():
        with suppress(ollama.Failed):
            ollama.complete([_instructions(), Message("user", "hello")], max_tokens=1, background=True)


def parse(text: str, context: Context, likely: Sequence[str]) -> list[Clause]:
    """It may pick any verb. The `likely` ones only choose the examples that it sees."""
    known = [verb for verb in likely if verb in _verbs() or not tags.is_command(verb)]
    examples = llm_examples.nearest(text, known, SHOWN)
    shown = [message for example in reversed(examples) for message in _exchange(example)]  # the last weighs most
    reply = ollama.structured(
        [_instructions(), *shown, Message("user", f"{situation(context)}Words: {text}")],
        schema(),
        max_tokens=REPLY_TOKENS + len(text) // 3,
        seconds=settings.number("PARSER_SECS", DEADLINE_SECONDS),
    )
    steps = reply.get("steps")
    if not (isinstance(steps, list) and steps and all(isinstance(step, dict) for step in steps)):
        raise ollama.Failed(f"{ollama.model()} ignored the form asked for; try another with tess setup --llm NAME")
    return [_clause(step, text, context) for step in steps[:MOST_STEPS]]


def schema() -> dict[str, Any]:
    """Steps of every verb that words reach. Every slot is a string, since it quotes the user."""

    def step(name: str, roles: Sequence[str], flags: Sequence[str]) -> dict[str, Any]:
        properties: dict[str, Any] = {"verb": {"const": name}, **{role: {"type": "string"} for role in roles}}
        if flags:
            properties["flags"] = {"type": "array", "items": {"enum": flags}, "maxItems": 3}
        return {"type": "object", "properties": properties, "required": ["verb"], "additionalProperties": False}

    choices = [*(step(name, *_sayable(verb)) for name, verb in _verbs().items()), step(NONE, [], [])]
    steps = {"type": "array", "items": {"anyOf": choices}, "minItems": 1, "maxItems": MOST_STEPS}
    return {"type": "object", "properties": {"steps": steps}, "required": ["steps"]}


def situation(context: Context) -> str:
    """The fleet, its open questions and what was last shown. What it quotes can never become a slot's value."""
    lines = []
    for row in context.rows[:MOST_SESSIONS]:
        asks = f"; {shorten(row.detail, 80)} {' / '.join(row.options)[:120]}".rstrip() if row.dialog else ""
        shown = "; just shown" if row.name == context.last else ""
        lines.append(f"{row.name} ({row.agent}, {row.state}{asks}{shown}): {shorten(row.task, 50)}\n")
    return "Sessions:\n" + "".join(lines) if lines else ""


def _verbs() -> dict[str, Verb]:
    return {name: verb for name, verb in table.verbs(Reach.WORDS).items() if tags.is_command(name)}


def _sayable(verb: Verb) -> tuple[list[str], list[str]]:
    """Its roles, in the order in which a reply holds them, and its flags."""
    labels = tags.needed(verb) | {f"+{flag}" for flag in tags.declared("values").get(verb.name, ())}
    labels |= {SPARED} if any(slot.arg.kind == "sessions" for slot in verb.slots.values()) else set()
    roles = sorted((label for label in labels if label[0] != "+"), key=lambda r: (r != SESSION, r == TEXT, r))
    return roles, sorted(label[1:] for label in labels if label[0] == "+")


def _instructions() -> Message:
    """The same for every utterance, so that ollama reads it once."""
    verbs = "\n".join(
        f"{name}: {verb.help.partition(';')[0].partition(' (also')[0]}" for name, verb in _verbs().items()
    )
    return Message(
        "system",
        "A developer runs coding agents, each in a session. Turn their words into commands, as JSON. "
        "Copy each value from their words exactly. Give a step only for what they ask to be done. "
        "A condition is a step `when` before the steps that wait for it.\n"
        f"Verbs:\n{verbs}\n{NONE}: not a command, or one that they take back, quote or only wonder about",
    )


def _exchange(example: Example) -> tuple[Message, Message]:
    verb = _verbs().get(example.step["verb"])
    order = ("verb", *(_sayable(verb)[0] if verb else ()), "flags")
    step = {name: example.step[name] for name in order if name in example.step}
    reply = json.dumps({"steps": [step]}, separators=(",", ":"))
    return Message("user", f"Words: {example.text}"), Message("assistant", reply)


def _clause(step: Mapping[str, Any], text: str, context: Context) -> Clause:
    verb = _verbs().get(str(step.get("verb")))
    if verb is None:
        return Clause(NONE)
    roles, flags = _sayable(verb)
    quotes: dict[str, Any] = {role: quote for role in roles if (quote := _quote(step.get(role), text))}
    mention, spared = quotes.pop(SESSION, ""), quotes.pop(SPARED, "")
    if verb.session_slot and not spared:
        mention, message = _mended(mention, quotes.get(TEXT, ""), text, context)
        quotes |= {TEXT: message} if message else {}
    raised = step["flags"] if isinstance(step.get("flags"), list) else []
    quotes |= {f"+{flag}": True for flag in flags if flag in raised}
    return Clause(verb.name, (mention,) if mention else (), quotes, spared=(spared,) if spared else ())


def _mended(mention: str, message: str, text: str, context: Context) -> tuple[str, str]:
    """A model often cuts a name short, or leaves it out. The fleet knows better where one stands."""
    start, begins = text.find(mention), text.find(message) if message else len(text)
    outside = [place for place in mentions.find(text, context) if not begins <= place[0] < begins + len(message)]
    touching = [place for place in outside if place[0] < start + len(mention) and start < place[1]]
    if mention and mentions.is_mention(mention, context) and not any(end > start + len(mention) for _, end in touching):
        return mention, message
    if not outside:
        return mention, message
    start, end = (touching or outside)[0]
    cut = text[end : begins + len(message)].lstrip(" ,:").removeprefix("to ") if start < begins < end else message
    return text[start:end], cut


def _quote(value: object, text: str) -> str:
    """The whole words of the utterance that the model copied, or nothing if it made them up."""
    if not isinstance(value, str) or not words_of(value):
        return ""
    words = split_words(text)
    found = fuzz.partial_ratio_alignment(value.strip().lower(), text.lower(), score_cutoff=QUOTE_LIKENESS)
    inside: Sequence[Word] = [
        word for word in words if found and found.dest_start <= (word.start + word.end) / 2 <= found.dest_end
    ]
    return fitting.span(text, inside) if inside else ""
