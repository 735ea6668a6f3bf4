"""Help, all of it drawn from the verb table."""

import sys
from collections.abc import Iterable
from itertools import groupby

from ...base.display import Line, Span, columns
from ...intents import table
from ...intents.table import Verb, command_line
from ...intents.table.slots import Slot

HEADINGS = ("sessions", "shipping", "worktrees", "fleet", "history", "talking", "notes", "mac", "upkeep")
TAGLINE = "run many coding agents by talking to them"
# What one would say, and the command that it stands for.
MENU = (
    ("get codex to fix the flaky login test", 'codex login "fix the flaky test"'),
    ("who's blocked?", "status"),
    ("go ahead", "approve login"),
    ("tell it to add a regression test", "tell login -- add a regression test"),
    ("what did it change?", "diff login"),
    ("take me to it", "attach login"),
    ("ship the login one and merge it", "ship login --merge"),
    ("tear it down", "done login"),
    ("resume that thing about webhook retries", "resume webhook retries"),
)
EVERYDAY = {
    "start work": "spawn team resume",
    "see it": "status cockpit attach report watch",
    "steer it": "tell approve deny interrupt undo",
    "check it": "diff test preview pr",
    "finish it": "ship merge done reopen",
    "more": "listen doctor update",
}


def menu() -> list[Line]:
    heading = (Span("say or type", "bold"), Span("or, exactly", "bold"))
    return [
        [Span("tess", "bold"), f": {TAGLINE}"],
        "",
        *columns([heading, *((words, Span(command, "accent")) for words, command in MENU)], "  "),
        "",
        [*_hint("help", "the commands"), *_hint("listen", "talk"), *_hint("doctor", "check the set-up")],
    ]


def grouped(verbs: Iterable[Verb]) -> dict[str, list[Verb]]:
    verbs = sorted(verbs, key=lambda verb: (HEADINGS.index(verb.heading), verb.name))
    return {group: list(members) for group, members in groupby(verbs, lambda verb: verb.heading)}


def everyday() -> list[Line]:
    """It fits a terminal of 80 by 24, with the line that was typed and the next prompt."""
    here = available()
    rows = [
        (Span(purpose, "bold"), Span("  ".join(name for name in names.split() if name in here), "accent"))
        for purpose, names in EVERYDAY.items()
    ]
    return [
        [Span("tess", "bold"), f": {TAGLINE}"],
        "",
        "Run tess alone and type a sentence, or put one after it. Try:",
        *(f"  {words}" for words, _ in (*MENU[:2], *MENU[-3:])),
        "",
        "Or give an exact command, such as tess diff login:",
        *columns(rows, "  "),
        "",
        [*_hint("tess help COMMAND", "explains one"), *_hint("tess help all", "lists every command")],
    ]


def available() -> dict[str, Verb]:
    """The verbs, less those that this machine cannot run."""
    from ...models.speech import packages

    lacking = {"mac"} if sys.platform != "darwin" else set()
    lacking |= {"listen", "mic"} if packages.problem() else set()
    return {name: verb for name, verb in table.verbs().items() if not lacking & {verb.heading, _family(verb)}}


def overview() -> list[Line]:
    lines: list[Line] = [[Span("tess", "bold"), f": {TAGLINE}"], "", "  tess COMMAND ...    or    tess any sentence"]
    width = max(len(verb.command) for verb in table.verbs().values()) + 2
    for group, verbs in grouped(available().values()).items():
        lines += ["", Span(group, "bold")]
        lines += [["  ", Span(verb.command.ljust(width), "accent"), verb.help] for verb in verbs]
    common = columns(((Span(flag, "accent"), meaning) for flag, meaning in command_line.COMMON_FLAGS.items()), "  ")
    return [*lines, "", Span("flags of every command", "bold"), *common, "", "tess help COMMAND says more."]


def page(verb: Verb) -> list[Line]:
    lines: list[Line] = [Span(usage(verb), "bold"), "", f"  {verb.help}"]
    if verb.aliases:
        lines.append(f"  also: {', '.join(verb.aliases)}")
    if slots := shown_slots(verb):
        lines += ["", *columns(((Span(spelling(slot), "accent"), meaning(slot)) for slot in slots), "  ")]
    if verb.examples:
        lines += ["", Span("in words", "bold"), *(f"  {example}" for example in sayings(verb))]
    family = [other for other in table.verbs().values() if other is not verb and _family(other) == _family(verb)]
    if family:
        lines += ["", f"see also: {', '.join(other.command for other in family)}"]
    return lines


def subcommands(word: str) -> list[Verb]:
    return [verb for verb in table.verbs().values() if verb.command.startswith(f"{word.lower()} ")]


def listing(verbs: Iterable[Verb]) -> list[Line]:
    rows = [(Span(f"tess {verb.command}", "accent"), verb.help) for verb in verbs]
    return [*columns(rows, "  "), "", "tess help COMMAND says more."]


def usage(verb: Verb) -> str:
    slots = shown_slots(verb)
    arguments = [slot.label if slot.required else f"[{slot.label}]" for slot in slots if not slot.flag]
    return " ".join(["tess", verb.command, *arguments, *(["[FLAGS]"] if len(arguments) < len(slots) else [])])


def shown_slots(verb: Verb) -> list[Slot]:
    return [slot for slot in verb.slots.values() if not slot.arg.hidden]


def spelling(slot: Slot) -> str:
    names = ", ".join(filter(None, [slot.flag, slot.arg.short]))
    return names if slot.type is bool else f"{names} {slot.label}".strip()


def meaning(slot: Slot) -> str:
    return slot.arg.help + (f" (default {slot.default})" if slot.default else "")


def sayings(verb: Verb) -> list[str]:
    return [example.partition(" = ")[0].replace("{", "<").replace("}", ">") for example in verb.examples[:3]]


def _family(verb: Verb) -> str:
    return verb.command.split()[0]


def _hint(command: str, purpose: str) -> list[Span]:
    return [Span(f"  {command}", "accent"), Span(f": {purpose}  ", "dim")]
