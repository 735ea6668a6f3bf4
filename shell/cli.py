"""The `tess` command."""

import os
import sys
from collections.abc import Sequence
from io import TextIOWrapper

from ..base.errors import UsageError, explain, unknown
from ..intents import exact, table
from ..intents.exact import Command
from ..intents.step import Step
from . import commands
from .terminal import Terminal

INTERRUPTED = 130
PIPE_CLOSED = 141
_FIRST_FLAGS = {"--help": "help", "-h": "help", "--version": "version"}


def main() -> int:
    for stream, errors in ((sys.stdin, "surrogateescape"), (sys.stdout, "replace"), (sys.stderr, "replace")):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
    try:
        table.load(commands)
        return run(_command(sys.argv[1:]))
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again on its way out
        return PIPE_CLOSED
    except Exception as error:
        failure = explain(error)
        Terminal().complain(str(failure))
        return failure.code


def run(command: Command) -> int:
    step, flags = command
    verb = table.verbs()[step.verb]
    if "--help" in flags:
        step, flags = Step("help", {"command": verb.command}), frozenset()
    elif lacking := exact.missing(step):
        raise UsageError(f"{verb.command} needs {lacking[0].label}; see tess help {verb.command}")
    terminal = Terminal(flags)
    result = step.run(terminal)
    terminal.present(result)
    return result.code


def _command(words: Sequence[str]) -> Command:
    """An exact command, or else a sentence for `ask`."""
    if not words:
        return Command(Step("repl", {}))
    if words[0] in _FIRST_FLAGS:
        return Command(Step(_FIRST_FLAGS[words[0]], {}))
    if words[0] == "--host" and len(words) > 2:
        cut = words.index("--") if "--" in words else len(words)
        words = [*words[2:cut], *words[:2], *words[cut:]]
    if command := exact.read(words):
        return command
    said = [word for word in words if word not in ("-y", *exact.COMMON_FLAGS)]
    if len(" ".join(said).split()) > 1 and not any(word.startswith("--") for word in said):
        return exact.read(["ask", *words]) or Command(Step("ask", {"text": " ".join(said)}))
    raise UsageError(str(unknown("command", words[0], table.commands(), "see tess help")))
