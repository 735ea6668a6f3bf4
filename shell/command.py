"""A command line, from its words to its exit status."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from io import TextIOWrapper
from itertools import dropwhile, takewhile
from typing import Any

from ..base import settings
from ..base.errors import TessError, UsageError, explain, unknown
from ..base.text import folded, is_decoded, nearest
from ..intents import dispatch, table
from ..intents.table import Risk, Trait, command_line, spellings, user_commands
from ..intents.table.command_line import CONSENT_FLAGS, Command
from ..intents.table.step import Step
from ..sessions.system import warm
from .ui import visit
from .ui.terminal import Terminal, busy

_FIRST_FLAGS = {"--help": "help", "-h": "help", "--version": "version"}


def main(*words: str) -> int:
    _prepare_streams()
    try:
        table.load("tess.shell.verbs")
        return run(_command(words))
    except KeyboardInterrupt:
        return warm.INTERRUPTED
    except BrokenPipeError:
        _drop_unwritten()
        return warm.PIPE_CLOSED
    except Exception as error:
        _drop_unwritten()
        failure = explain(error)
        Terminal().complain(str(failure))
        return failure.code


def run(command: Command) -> int:
    step, flags = command
    verb = table.verbs()[step.verb]
    if "--help" in flags:
        step, flags = Step("help", {"command": command_line.topic(step)}), frozenset()
    elif lacking := command_line.missing(step):
        raise UsageError(f"{verb.command} needs {lacking[0].label}; see tess help {verb.command}")
    elif not is_decoded(str(step.slots.get("text", ""))):
        raise TessError("the words are not UTF-8 text; convert them to UTF-8")
    if not visit.suits(verb) or step.host:
        warm.need_own_process()
    elif not verb.has(Trait.DELEGATES) or verb.risk is Risk.READ:  # else it is admitted once its steps are known
        visit.admit([step])
    if any(slot.arg.kind in ("text", "rest", "title") and step.slots.get(name) for name, slot in verb.slots.items()):
        visit.hide_arguments(f"tess {verb.command}")
    terminal = Terminal(flags)
    try:
        with busy(terminal, verb):
            result = dispatch.command(terminal, step, flags)
        terminal.present(result)
    finally:
        if visit.suits(verb):
            warm.start(warm.COMMANDS, verb.name)
    return result.code


def _drop_unwritten() -> None:
    """Python flushes again on its way out, and would add a complaint and an exit status of its own."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _prepare_streams() -> None:
    """A closed one becomes /dev/null, which also keeps its number from going to the next file that is opened."""
    for name, mode, errors in (
        ("stdin", "r", "surrogateescape"),
        ("stdout", "w", "replace"),
        ("stderr", "w", "replace"),
    ):
        if getattr(sys, name) is None:
            os.set_inheritable(number := os.open(os.devnull, os.O_RDWR), True)
            setattr(sys, name, os.fdopen(number, mode))
        if isinstance(stream := getattr(sys, name), TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)


def _command(words: Sequence[str]) -> Command:
    """An exact command, a note's name, or else a sentence for `ask`."""
    if not words:
        return Command(Step("repl", {}))
    if words[0] in _FIRST_FLAGS:
        return Command(Step(_FIRST_FLAGS[words[0]], {}))
    if words[0] == "--host" and len(words) > 2:
        step, flags = _command(words[2:])
        return Command(_for_host(step, step.host or words[1]), flags)
    if command := command_line.read(words):
        step, text = command.step, command.step.slots.get("text", "")
        if step.verb == "ask" and not step.host and text not in words and "--" not in words:
            return Command(step._replace(slots={**step.slots, **_sentence(text.split(" "))}), command.flags)
        return command
    said, flags = _without_flags(words)
    plain = said and not any(word.startswith("--") and word not in command_line.COMMON_FLAGS for word in said)
    sentence = _sentence(said)
    if plain and _has_notes(sentence["text"]) and _means_a_note(sentence["text"]):
        return Command(Step("note", {"name": sentence["text"]}), flags)
    if said[1:] in ([], ["-h"]) and said and _has_subcommands(said[0]):
        return Command(Step("help", {"command": said[0]}), flags - {"--help"})
    if instead := spellings.left_out(words):
        raise UsageError(f"{words[0]} was a command of the shell-script tess, and is left out; {instead}")
    if plain and len(sentence["text"].split()) > 1:
        return Command(Step("ask", {**sentence, "unnamed": True}), flags)
    raise UsageError(str(unknown("command", words[0], [*table.commands(), *user_commands.names()], "see tess help")))


def _without_flags(words: Sequence[str]) -> tuple[list[str], frozenset[str]]:
    """A sentence, and the flags around it. Inside it they are words, and so may a `-y` be that ends unquoted words."""
    spelt = {flag: flag for flag in command_line.COMMON_FLAGS} | CONSENT_FLAGS
    if words[1:] and words[1] in spelt and words[0] in table.commands():  # as in `kill -y the billing one`
        return _without_flags(
            [*takewhile(spelt.__contains__, words[1:]), words[0], *dropwhile(spelt.__contains__, words[1:])]
        )
    places = [at for at, word in enumerate(words) if word not in spelt]
    first, end = (places[0], places[-1] + 1) if places else (0, 0)
    while places[1:] and end < len(words) and words[end] in CONSENT_FLAGS:
        end += 1
    return list(words[first:end]), frozenset(spelt[word] for word in (*words[:first], *words[end:]))


def _sentence(words: Sequence[str]) -> dict[str, Any]:
    """The slots of `ask`, which finds out whether the flags at the end are its own."""
    end = max((at + 1 for at, word in enumerate(words) if word not in CONSENT_FLAGS), default=0)
    return {"text": " ".join(words[:end])} | ({"trailing": list(words[end:])} if words[end:] else {})


def _for_host(step: Step, host: str) -> Step:
    """An older tess there knows none of `ask`'s hidden slots, so trailing flags stay words."""
    if step.verb != "ask" or "text" not in step.slots:
        return step._replace(host=host)
    slots = {name: value for name, value in step.slots.items() if name not in ("trailing", "unnamed")}
    return Step("ask", slots | {"text": " ".join([slots["text"], *step.slots.get("trailing", ())])}, host)


def _has_notes(words: str) -> bool:
    """A sentence is no reason to look for the usual vault, which lies where macOS asks first."""
    from ..personal import vault

    return bool(settings.get("VAULT")) or (len(words.split()) == 1 and vault.is_on())


def _means_a_note(words: str) -> bool:
    """Several words must be a note's whole name. One need only be in a name, or be no slip for a command."""
    from ..personal import vault

    if len(words.split()) > 1:
        with suppress(TessError):
            return folded(words) in {folded(note.name) for note in vault.notes()}
        return False
    ours = nearest(words, table.commands()) or spellings.left_out([words]) or _has_subcommands(words)
    return not ours or bool(vault.named(words, vault.notes(), whole_words=True))


def _has_subcommands(word: str) -> bool:
    from .help import pages

    return bool(pages.subcommands(word))
