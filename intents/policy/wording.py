"""A step in words, with every slot that was given, and as the command that would run it."""

import shlex
from collections.abc import Sequence

from ...base.display import Line, Span
from ...base.offer import Offer
from ...base.text import shorten
from ...base.words import words_of
from .. import table
from ..table import command_line
from ..table.result import Stakes
from ..table.slots import Slot
from ..table.step import Step, deferred, offered
from . import rules, sentences

SPELT_OUT = {  # commands that make no sentence
    "done": "tear down",
    "rm": "remove",
    "todo_add": "add the todo",
    "commands_run": "run your command",
}
FURTHER = {"merge": "and merge it", "done": "and tear it down"}  # flags that are a step of their own
SPOKEN_WORDS = 25  # of one text
HINTED_CHARACTERS = 300


def action(step: Step, *, aloud: bool = False) -> str:
    """`spawn (codex, budget 5) "fix the login test"`. Aloud, "start codex on …"; only a long text is cut short."""
    slots, inner = table.verbs()[step.verb].slots, deferred(step)
    given = [(slot, step.slots.get(name)) for name, slot in slots.items() if not slot.arg.hidden]
    given = [(slot, value) for slot, value in given if value is not False and value not in (None, "", [])]
    if inner:  # it stands in for the words that it was read from
        given = [(slot, value) for slot, value in given if slot.flag or slot.arg.kind not in ("text", "rest")]
    words = {slot.name: quoted(str(value), aloud) if _is_text(slot) else _value(value) for slot, value in given}
    opening, told = sentences.fitting(step.verb, words, aloud=aloud) or (command(step), set())
    given = [(slot, value) for slot, value in given if slot.name not in told]
    arguments = [words[slot.name] for slot, _ in given if not slot.flag and not _is_text(slot)]
    options = [_option(slot, value) for slot, value in given if slot.flag and slot.name not in FURTHER]
    further = [phrase for name, phrase in FURTHER.items() if any(slot.flag and slot.name == name for slot, _ in given)]
    lead = "on " * (aloud and step.verb in sentences.SPOKEN)
    texts = [lead + words[slot.name] for slot, _ in given if _is_text(slot)]
    host = f"on {step.host}" if step.host else ""
    pieces = [opening, *arguments, f"({', '.join(options)})" if options else "", *texts, host, *further]
    return " ".join(filter(None, pieces)) + (f", {action(inner, aloud=aloud)}" if inner else "")


def found(stakes: Stakes | None) -> str:
    """A step in the words of its dry run, if that found something."""
    return stakes.action if stakes and not stakes.moot else ""


def asking(actions: Sequence[str]) -> str:
    return capital(", then ".join(actions)) + "?"


def question(step: Step, stakes: Stakes | None = None) -> str:
    """For one exact step."""
    if asked := rules.request_of(step):
        return f"{asked[0]} asks to {asked[1]}. Allow it?"
    return asking([found(stakes) or action(step)])


def option_taken(step: Step, options: Sequence[str]) -> str:
    """The agent's own words for the option that `--option` or `--always` would take, if it offers one."""
    if number := step.slots.get("option"):
        return options[number - 1] if 0 < number <= len(options) else ""
    if not step.slots.get("always"):
        return ""
    from ...sessions.panes import approvals

    return "" if (at := approvals.yes_among(options, always=True)) is None else options[at]


def option_meant(step: Step, options: Sequence[str]) -> str:
    """That option as a sentence, to go before the question."""
    answer = str(step.slots.get("text", "")) if step.verb == "choose" else ""
    if answer.isdecimal() and len(answer) == 1 and not any(answer in words_of(label) for label in options):
        step = step._replace(slots={"option": int(answer)})
    number, label = step.slots.get("option"), option_taken(step, options)
    return label and (f'Option {number} is "{label}".' if number else f'Always means "{label}".')


def hint(offer: Offer) -> Line:
    """An offer, where no reply can follow."""
    words = command_line.spelt(offered(offer))
    typed = shlex.join(word if len(word) <= HINTED_CHARACTERS else "TEXT" for word in words)
    return [f"  {offer.question}  ", Span(f"tess {typed}", "dim")]


def echo(step: Step) -> Line:
    """The step behind an offer's short question."""
    return Span(f"  → {shorten(action(step), HINTED_CHARACTERS)}", "dim")


def command(step: Step) -> str:
    return SPELT_OUT.get(step.verb, table.verbs()[step.verb].command)


def quoted(text: str, aloud: bool = False) -> str:
    words = text.split()
    cut = aloud and len(words) > SPOKEN_WORDS
    return f'"{" ".join(words[:SPOKEN_WORDS])}", and more that is on the screen' if cut else f'"{text}"'


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _is_text(slot: Slot) -> bool:
    return not slot.flag and slot.arg.kind == "text"


def _option(slot: Slot, value: object) -> str:
    name = slot.flag.removeprefix("--").replace("-", " ")
    return name if value is True else _value(value) if slot.arg.kind == "agent" else f"{name} {_value(value)}"


def _value(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value))
    return f"{value:.10g}" if isinstance(value, float) else str(value)
