"""The ollama parser. The model only picks verbs and points at the user's words; tess checks and resolves them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from rapidfuzz import fuzz

from ....base import settings
from ....base.errors import UsageError
from ....base.words import Word, split_words, words_of
from ....models.llm import ollama
from ....models.llm.ollama import Message
from ... import table
from ...language import option_values
from ...names import mentions
from ...plan.clause import NONE, Clause
from ...plan.context import Context
from ...table import Reach, Verb
from ..examples import fitting
from ..tagger.tags import OPTIONS, VERBS
from . import llm_examples
from .llm_examples import Example

SHOWN = (3, 1, 1)  # examples of each of the likeliest verbs
CANDIDATES = 5
MOST_STEPS = 3
REPLY_TOKENS = 96  # besides the words that it quotes
DEADLINE_SECONDS = 30
QUOTE_LIKENESS = 85


def warm() -> None:
    """Load the model, and have it read the part of the prompt that never changes."""
    if not ollama.problem():
        llm_examples.warm()
        with suppress(ollama.Failed):
            ollama.complete([_instructions(), Message("user", "hello")], max_tokens=1, background=True)


def parse(text: str, context: Context) -> list[Clause]:
    groups = llm_examples.nearest(text, context)[:CANDIDATES]
    examples = [example for group, count in zip(groups, SHOWN, strict=False) for example in group[:count]]
    shown = [message for example in reversed(examples) for message in _exchange(example)]  # the last weighs most
    reply = ollama.structured(
        [_instructions(), *shown, Message("user", text)],
        schema(step["verb"] for group in groups for step in group[0].steps),
        max_tokens=REPLY_TOKENS + len(text) // 3,
        seconds=settings.number("PARSER_SECS", DEADLINE_SECONDS),
    )
    steps = reply.get("steps")
    if not (isinstance(steps, list) and steps and all(isinstance(step, dict) for step in steps)):
        raise ollama.Failed(f"{ollama.model()} ignored the form asked for; try another with tess setup --llm NAME")
    return [_clause(step, text, context) for step in steps[:MOST_STEPS]]


def schema(names: Iterable[str]) -> dict[str, Any]:
    """Steps of the named verbs. Every slot is a string, since it quotes the user."""

    def step(name: str) -> dict[str, Any]:
        slots = _sayable(table.verbs()[name]) if name != NONE else []
        properties = {"verb": {"const": name}, **{slot: {"type": "string"} for slot in slots}}
        return {"type": "object", "properties": properties, "required": ["verb"], "additionalProperties": False}

    choices = {"anyOf": [step(name) for name in dict.fromkeys(names)]}
    steps = {"type": "array", "items": choices, "minItems": 1, "maxItems": MOST_STEPS}
    return {"type": "object", "properties": {"steps": steps}, "required": ["steps"]}


def _sayable(verb: Verb) -> list[str]:
    """The slots that words can fill, in the order in which a reply holds them."""
    written = "".join(verb.examples)
    slots = [s for s in verb.slots.values() if not s.arg.hidden and (s.name in OPTIONS or f"{{{s.name}}}" in written)]
    others = sorted((s for s in slots if s.name != verb.session_slot), key=lambda slot: slot.arg.kind == "text")
    return [*(["session"] if verb.session_slot else []), *(slot.name for slot in others)]


def _instructions() -> Message:
    """The same for every utterance, so that ollama reads it once."""
    verbs = "\n".join(f"{name}: {verb.help}" for name, verb in table.verbs().items() if name in VERBS)
    return Message(
        "system",
        "A developer runs coding agents, each in a session. Turn their words into commands, as JSON. "
        "Copy each value from their words exactly. Give a step only for what they ask to be done now.\n"
        f"Verbs include:\n{verbs}\n{NONE}: not a command, or one that they take back or only wonder about",
    )


def _exchange(example: Example) -> tuple[Message, Message]:
    def ordered(step: Mapping[str, str]) -> dict[str, str]:
        slots = _sayable(table.verbs()[step["verb"]]) if step["verb"] != NONE else []
        return {name: step[name] for name in ("verb", *slots) if name in step}

    reply = json.dumps({"steps": [ordered(step) for step in example.steps]}, separators=(",", ":"))
    return Message("user", example.text), Message("assistant", reply)


def _clause(step: Mapping[str, Any], text: str, context: Context) -> Clause:
    verb = table.verbs(Reach.WORDS).get(str(step.get("verb")))
    if verb is None:
        return Clause(NONE)
    quotes = {name: quote for name in _sayable(verb) if (quote := _quote(step.get(name), text))}
    mention = quotes.pop("session", "")
    if verb.session_slot:
        mention, message = _mended(mention, quotes.get("text", ""), text, context)
        quotes |= {"text": message} if message else {}
    slots = {name: value for name, words in quotes.items() if (value := _value(verb, name, words, context)) is not None}
    return Clause(verb.name, (mention,) if mention else (), slots)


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


def _value(verb: Verb, slot: str, words: str, context: Context) -> Any:
    if verb.name in VERBS and slot in OPTIONS:
        return option_values.value(slot, words)
    try:
        return fitting.value(verb.slots[slot], words, context)
    except UsageError:
        return None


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
