"""The shell-script tess's words for commands, which are understood but not listed.

Many are also how sentences begin, so each counts only with the arguments that it took there.
"""

import re
from collections.abc import Sequence

from ...base import settings
from ...base.errors import UsageError
from ...base.text import nearest

ANY = 1_000_000
# Each with our command, and the most arguments with which it is no sentence.
_COMMANDS = {
    "agents": ("status", 0),
    "big": ("local big", 1),
    "cal": ("calendar", 1),
    "commands add": ("commands new", 1),
    "commands create": ("commands new", 1),
    "commands list": ("commands", 0),
    "company-list": ("companies", 0),
    "custom new": ("commands new", 1),
    "custom": ("commands", 0),
    "followups": ("reminders", 0),
    "list": ("ls", 0),
    "menu": ("help", 0),
    "msg": ("messages", 1),
    "offline": ("local", 2),
    "orch": ("orchestrate", ANY),
    "r": ("resume", ANY),
    "repos find": ("repos", 1),
    "repos index": ("repos", 0),
    "repos list": ("repos", 0),
    "small": ("local small", 1),
    "thread": ("chat", 1),
    "worktrees": ("wt", 0),
}
_TODO = ("list", "all", "add", "done", "reopen", "rm", "clear", "edit", "path", "hook")
_TODO_ALONE = {"ls": "list", "show": "list", "open": "list", "clean": "clear", "prune": "clear", "e": "edit"}
_TODO_ALONE |= {"file": "path", "--hook": "hook", "help": "--help"}
_TODO_ON_IDS = dict.fromkeys(("do", "check", "x", "✓", "complete"), "done")
_TODO_ON_IDS |= dict.fromkeys(("undone", "uncheck"), "reopen") | dict.fromkeys(("del", "delete", "drop"), "rm")
_TODO_ID = r"(?i)\(?(?:[0-9a-f]{3,6}|(?=.*\d)[0-9a-z]{3}|\d\d?)\)?,?"
FLAGS = {"--auto": "--auto-mode"}
_NO_SUCCESSOR = (
    "app apps bonsai book dex disk email fish fix-files fixfiles git launch lg login mail matrix music pipes read "
    "readpos startup"
)
_LEFT_OUT = {
    "boss": "tess orchestrate GOAL starts a lead",
    "hcom": "tess tell and tess report talk to agents",
    "inbox": "tess digest shows what agents have said",
    "loop": "tess orchestrate GOAL starts a lead that works until it is done",
    "cheat": "tess help all lists every command",
    **dict.fromkeys(("think", "partner", "post", "write", "brand"), "tess spawn --role ROLE gives an agent a role"),
    **dict.fromkeys(_NO_SUCCESSOR.split(), "tess commands new NAME starts a command of your own"),
}


def ours(words: Sequence[str]) -> Sequence[str]:
    """The same command as tess spells it. Other words come back as they are."""
    if words[1:] and words[0].lower() in ("todo", "todos"):
        return _todo(words)
    if words and words[0] == "new" and "--fleet" in words:
        return [f"--repo={_fleet()}" if word == "--fleet" else word for word in words]
    for length in (2, 1):
        command, most = _COMMANDS.get(" ".join(words[:length]), ("", 0))
        if command and len(_arguments(words[length:])) <= most:
            return [*command.split(), *words[length:]]
    return words


def left_out(words: Sequence[str]) -> str:
    """What to use in place of a command that tess does not have, so that it is not read as a sentence."""
    is_command = words[0] == "hcom" or not _arguments(words[1:])
    is_command = is_command or (words[0] in ("boss", "loop") and words[1] in ("claude", "kimi"))
    return _LEFT_OUT.get(words[0], "") if is_command else ""


def _fleet() -> str:
    if not (names := settings.get("REPOS").replace(",", " ").split()):
        raise UsageError("--fleet means the repositories in TESS_REPOS, which is not set; pass --repo a,b")
    return ",".join(names)


def _todo(words: Sequence[str]) -> Sequence[str]:
    """Words that are no command of `todo` are a new todo."""
    first, rest = words[1].lower(), words[2:]
    arguments = _arguments(rest)
    on_ids = bool(arguments) and all(re.fullmatch(_TODO_ID, word) for word in arguments)
    if first in _TODO and not (arguments and first in ("clear", "edit", "path", "hook")):
        return ["todo", *words[1:]]
    if command := _TODO_ON_IDS.get(first) if on_ids or not rest else None:
        return ["todo", command, *rest]
    if command := None if arguments else _TODO_ALONE.get(first):
        return ["todo", command, *rest]
    if first in ("new", "a", "+"):
        return ["todo", "add", *rest]
    if words[0].lower() == "todos" or not _arguments(words[1:]) or words[-1].endswith("?"):
        return words
    if (on_ids or not rest) and " " not in first and (meant := nearest(first, [*_TODO, "check"])):
        raise UsageError(f'todo has no command "{words[1]}"; did you mean todo {meant}? todo add TEXT adds one')
    return ["todo", "add", *words[1:]]


def _arguments(words: Sequence[str]) -> list[str]:
    """Without flags, and without the values of those that take one."""
    valued = ("-p", "--project", "--host")
    pairs = zip(["", *words], words, strict=False)
    return [word for before, word in pairs if not re.fullmatch(r"--?[\w-]*(=.*)?", word) and before not in valued]
