"""Exact commands, such as `ship redis-fix --merge`, read against the verb table."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from ...base.errors import UsageError
from ...base.text import nearest, shorten
from .. import table
from . import Reach, Verb, spellings
from .slots import Slot
from .step import Step, placed

COMMON_FLAGS = {
    "--json": "print the result as JSON",
    "--yes": "answer yes to tess's questions (also -y)",
    "--trust": "trust the hooks and commands that come with this repository",
    "--help": "show the command's help, and do nothing (also -h)",
}
CONSENT_FLAGS = {"--yes": "--yes", "-y": "--yes", "--trust": "--trust"}  # by each spelling
OWN = "builtin"  # before a command: tess's own, although the user has one of that name
# No command or agent of a user's could ever have these names. Any other verb came later, and gives way to theirs.
_ALWAYS_OURS = (
    "add answer approve ask attach branches brief budget calendar calls chat choose clean cockpit commands "
    "companies completion deny diff digest doctor done env grant help inject kill leases listen local ls mcp merge "
    "messages mic new note orchestrate pane parse path people primer receipt receipts recover relay rename reopen "
    "repl report requests resume revoke rights ritual rituals rm send setup ship spawn spend status tally team tell "
    "todo todos update version voice wait watch wt "
)
_AS_TEXT = "\0"  # no argument can hold it
_SHORT = {"--yes": ["-y"], "--help": ["-h"]}


class Command(NamedTuple):
    step: Step
    flags: frozenset[str] = frozenset()  # those of COMMON_FLAGS that were given


def read(words: Sequence[str], reach: Reach = Reach.COMMAND_LINE) -> Command | None:
    """The command that the words spell, or None when they are a sentence. Raises UsageError for a faulty command."""
    found = find(words, reach)
    if found is None:
        return None
    verb, slots, rest = found
    if any(slot.arg.kind == "rest" for slot in verb.slots.values()):
        return _passed_on(verb, slots, rest)
    rest = _yes_in_front(rest) if verb.defers else rest
    cut = rest.index("--") if "--" in rest else len(rest)
    if "--help" in rest[:cut] or "-h" in rest[:cut]:
        return Command(Step(verb.name, slots), frozenset({"--help"}))
    given, arguments = _flags(verb, rest[:cut])
    if cut == len(rest) and (marked := _consent_as_text(verb, slots, rest, arguments)) != rest:
        given, arguments = _flags(verb, marked)
        arguments = [word.removeprefix(_AS_TEXT) for word in arguments]
    flags = frozenset(flag for flag in COMMON_FLAGS if given.pop(flag, False))
    host = given.pop("--host", None)
    slots |= {name: verb.slots[name].value(value) if isinstance(value, str) else value for name, value in given.items()}
    dashed = ["--", as_line(rest[cut + 1 :])] if verb.defers and rest[cut + 1 :] else rest[cut:]
    filled = _arguments([s for s in verb.slots.values() if not s.flag and s.name not in slots], arguments, dashed)
    if filled is None and (given or cut < len(rest)):
        raise UsageError(f"too many arguments; quote the text or put it after --, as in tess help {verb.command}")
    return None if filled is None else Command(placed(Step(verb.name, slots | filled, host)), flags)


def spelt(step: Step) -> list[str]:
    """The words of the exact command for a step, without the slots that tess sets itself."""
    verb = table.verbs()[step.verb]
    arguments, flags, text = verb.command.split(), ["--host", step.host] if step.host else [], []
    for slot in verb.slots.values():
        value = step.slots.get(slot.name)
        if slot.arg.hidden or value is None or value is False or value in ("", []):
            continue
        words = list(map(str, value)) if isinstance(value, list) else [str(value)]
        if slot.flag:
            flags += [slot.flag] if value is True else [slot.flag, ",".join(words)]
        elif slot.arg.kind == "text":
            text = ["--", *words]
        else:
            arguments += words
    return [*[OWN] * bool(_claimed(arguments[0])), *arguments, *flags, *text]


def topic(step: Step) -> str:
    """What `--help` explains: the verb, or the user's own command that it would run."""
    return str(step.slots.get("script") or table.verbs()[step.verb].command)


def missing(step: Step) -> list[Slot]:
    """The slots that a step cannot run without, and lacks."""
    return [slot for slot in table.verbs()[step.verb].slots.values() if slot.required and slot.name not in step.slots]


def find(words: Sequence[str], reach: Reach = Reach.COMMAND_LINE) -> tuple[Verb, dict[str, Any], list[str]] | None:
    """The verb that the first words name, the slots that its spelling implies, and the words left."""
    if words and (claimed := _claimed(words[0], reach)):
        return *claimed, list(words[1:])
    commands, words = table.commands(reach), spellings.ours(words[words[0] == OWN :] if words else words)
    for length in (2, 1):
        if len(words) >= length and (verb := commands.get(" ".join(words[:length]).lower())):
            return verb, {}, list(words[length:])
    return None


def is_always_ours(word: str) -> bool:
    return word.lower() in _ALWAYS_OURS.split()


def as_line(words: Sequence[str]) -> str:
    """As it would be typed at the prompt. One word is a whole line already."""
    cut = words.index("--") if "--" in words else len(words)
    line = [word if re.fullmatch(r"[^\s\"'“]+", word) else _quoted(word) for word in words[:cut]]
    text = ["--", _quoted(" ".join(words[cut + 1 :]))] if words[cut:] else []
    return words[0] if len(words) == 1 else " ".join([*line, *text])


def _yes_in_front(words: list[str]) -> list[str]:
    """The `--yes` of a command that is ordered for later is given now, with the order."""
    inner = words[words.index("--") + 1 :] if "--" in words else []
    if not ((command := read(inner)) and "--yes" in command.flags):
        return words
    at = len(words) - len(inner) + next(at for at, word in enumerate(inner) if CONSENT_FLAGS.get(word) == "--yes")
    return ["--yes", *words[:at], *words[at + 1 :]]


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def _claimed(word: str, reach: Reach = Reach.COMMAND_LINE) -> tuple[Verb, dict[str, Any]] | None:
    """The verb that runs the agent or the user's command of that name."""
    for verb in () if is_always_ours(word) else table.verbs(reach).values():
        if verb.claims and (slots := verb.claims(word)) is not None:
            return verb, dict(slots)
    return None


def _consent_as_text(verb: Verb, slots: dict[str, Any], words: list[str], arguments: list[str]) -> list[str]:
    """The words, with a mark on each `-y` that belongs to unquoted text, as in `todo add run npm init -y`."""
    text = next((slot.name for slot in verb.slots.values() if slot.arg.kind == "text"), "")
    if not text or CONSENT_FLAGS.keys().isdisjoint(words):
        return words
    filled = _arguments([s for s in verb.slots.values() if not s.flag and s.name not in slots], arguments, [])
    if not filled or text not in filled or filled[text] in arguments:
        return words
    loose, marked = set(filled[text].split()), list(words)
    for at, word in enumerate(words[1:], 1):
        before = marked[at - 1]
        if word in CONSENT_FLAGS and (before.startswith(_AS_TEXT) or loose.intersection(before.split())):
            marked[at] = _AS_TEXT + word
    return marked


def _passed_on(verb: Verb, slots: dict[str, Any], rest: list[str]) -> Command:
    """Hand the arguments on unread, for a verb that runs another program."""
    for slot in verb.slots.values():
        if slot.arg.kind == "rest":
            slots[slot.name] = rest
        elif rest and not slot.flag and slot.name not in slots and not rest[0].startswith("-"):
            slots[slot.name], *rest = rest
    return Command(Step(verb.name, slots), frozenset({"--help"} if rest[:1] in (["--help"], ["-h"]) else ()))


def _flags(verb: Verb, words: list[str]) -> tuple[dict[str, Any], list[str]]:
    if not any(word.startswith("-") for word in words):
        return {}, words
    import argparse

    class Flags(argparse.ArgumentParser):
        def error(self, message: str) -> NoReturn:
            raise UsageError(f"{message}; see tess help {verb.command}")

    parser = Flags(verb.command, add_help=False, allow_abbrev=False, argument_default=argparse.SUPPRESS)
    own = {slot.flag: slot for slot in verb.slots.values() if slot.flag}
    for flag, slot in own.items():
        action = {bool: "store_true", list: "append"}.get(slot.type, "store")
        parser.add_argument(
            flag, *filter(None, [slot.arg.short, spellings.FLAGS.get(flag)]), dest=slot.name, action=action
        )
    for flag in COMMON_FLAGS.keys() - own.keys():
        parser.add_argument(flag, *_SHORT.get(flag, []), dest=flag, action="store_true")
    if "--host" not in own:
        parser.add_argument("--host", dest="--host")
    given, arguments = parser.parse_known_args(words)
    for word in arguments:
        if word.startswith("-") and word != "-" and len(word.split()) == 1:
            near = nearest(word, [*own, *COMMON_FLAGS])
            step = f"did you mean {near}?" if near else f"see tess help {verb.command}"
            raise UsageError(f"{verb.command} has no flag {shorten(word, 40)}; {step}")
    return {name: ",".join(v) if isinstance(v, list) else v for name, v in vars(given).items()}, arguments


def _arguments(slots: list[Slot], words: list[str], dashed: list[str]) -> dict[str, Any] | None:
    """Give each argument its slot; None when words are left over, as they are in a sentence.

    Text that follows a required argument or a name is one quoted word or comes after `--`. Otherwise
    `tell the cache one to stop` would message a session called "the".
    """
    text = next((slot for slot in slots if slot.arg.kind == "text"), None)
    filled: dict[str, Any] = {text.name: " ".join(dashed[1:])} if text and dashed[1:] else {}
    words = words if text else words + dashed[1:]
    loose = True
    for slot in slots:
        if not words or slot.name in filled:
            break
        if slot is text:
            taken = len(words) if loose else 1
            filled[slot.name], words = " ".join(words[:taken]), words[taken:]
        elif slot.arg.kind == "title" and text and (text.name in filled or text.arg.dashed):
            filled[slot.name], words = " ".join(words), []
        elif slot.type is list:
            filled[slot.name], words = words, []
        elif slot.required or not text or _fits(slot, words[0]):
            filled[slot.name], words = slot.value(words[0]), words[1:]
            loose = loose and bool(slot.choices)
    return None if words else filled


def _fits(slot: Slot, word: str) -> bool:
    """Whether a word is meant for an optional argument, or begins the text after it."""
    return word.lower() in slot.choices if slot.choices else len(word.split()) == 1
