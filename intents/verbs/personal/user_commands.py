"""The user's own commands."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from ....base import files, paths, settings
from ....base.display import Line, Span, columns, done
from ....base.errors import TessError, UsageError, unknown
from ....base.text import count, shorten
from ....base.user import User
from ... import table
from ...table import Reach, Risk, command_line, user_commands, verb
from ...table.result import Result
from ...table.slots import Arg


def _claims(word: str) -> dict[str, str] | None:
    return {"script": word} if user_commands.find(word) and not _is_hidden(word) else None


@verb(
    "commands",
    "list your own commands",
    Risk.READ,
    "fleet",
    examples=(
        "list my commands",
        "show my custom commands",
        "which custom commands do I have",
        "what scripts have I added",
        "show my own commands",
    ),
)
def commands(user: User) -> Result[list[dict[str, Any]]]:
    if not (found := user_commands.everything()):
        return Result([], ["no commands of your own; start one with tess commands new NAME"], "You have none.")
    rows = ((Span(command.name, "accent"), shorten(command.help, 90), _trouble(command)) for command in found)
    return Result([command._asdict() for command in found], columns(rows), f"You have {count(len(found), 'command')}.")


@verb(
    "commands_new",
    "start a command of your own",
    Risk.CHANGE,
    "fleet",
    examples=(
        "make a new command called {name}",
        "create a command called {name}",
        "add a custom command named {name}",
        "new custom command {name}",
        "start a command called {name}",
    ),
)
def commands_new(user: User, name: Annotated[str, Arg("its name")]) -> Result[str]:
    if not re.fullmatch(user_commands.NAME, name):
        raise UsageError(f'"{shorten(name, 60)}" cannot name a command; use letters, digits, . _ and -')
    if _is_built_in(name):
        raise UsageError(f'"{name}" is a command of tess; choose another name')
    if os.path.lexists(file := user_commands.folder() / name):
        raise TessError(f"{file} exists already; edit it, or choose another name")
    files.write_text(file, user_commands.STARTER.format(name=name, words=re.sub(r"[\W_]+", " ", name)), 0o755)
    return Result(str(file), [done(f"commands new {name}", f"edit {file}")], f"Made {name}.")


@verb(
    "commands_run",
    "run a command of your own (also: tess NAME)",
    Risk.HIGH,
    "fleet",
    user_commands.Examples(),
    Reach.USER,
    claims=_claims,
)
def commands_run(
    user: User,
    script: Annotated[str, Arg("its name", label="NAME")],
    arguments: Annotated[list[str] | None, Arg("passed on as they are", "rest", label="ARGUMENT...")] = None,
) -> Result[int]:
    if not (command := user_commands.find(script)):
        raise unknown("command of yours", script, user_commands.names(), "see tess commands")
    if not os.access(command.file, os.X_OK):
        raise TessError(f"{script} is not executable; run chmod +x {command.file}", 126)
    env = _environment()
    try:
        code = user.hand_over([str(command.file), *(arguments or ())], env)
    except OSError:
        step = "begin it with #! and a program that exists, and save it with Unix line ends and no byte-order mark"
        raise TessError(f"{command.file} cannot run; {step}", 126) from None
    code = 128 - code if code < 0 else code
    return Result(code, [], f"{script} failed." if code else f"{script} is done.", code)


def page(command: user_commands.Custom) -> Result[dict[str, str]]:
    """What `tess help NAME` shows."""
    summary, usage = command.help or "a command of your own", f"tess {command.name} [ARGUMENT...]"
    lines: list[Line] = [Span(usage, "bold"), "", *(f"  {line}" for line in (summary, *command.notes))]
    if command.sayings:
        lines += ["", Span("in words", "bold"), *(f"  {saying}" for saying in command.sayings)]
    return Result({command.name: summary, "usage": usage}, [*lines, "", Span(str(command.file), "dim")], summary)


def _environment() -> dict[str, str]:
    """With every setting, its folders as whole paths, and the main branch of the repository here."""
    from ....sessions.system.git import refs
    from ....sessions.worktrees import repos

    better = {}
    with suppress(TessError, OSError):
        if not settings.get("MAIN_BRANCH") and (project := repos.project_of(Path.cwd())):
            better["TESS_MAIN_BRANCH"] = refs.branches(project).base("").name
    env = settings.with_defaults(better)
    folders = (settings.PREFIX + key for key in ("WORKTREE_ROOT", "CORE", "VAULT", "HUB"))
    return {**os.environ, **env, **{name: os.path.abspath(paths.expanded(env[name])) for name in folders}}


def _is_built_in(name: str) -> bool:
    return name.lower() in (command_line.OWN, *table.commands()) or _is_hidden(name)


def _is_hidden(name: str) -> bool:
    others = (entry.claims for entry in table.verbs().values() if entry.claims and entry.claims is not _claims)
    return command_line.is_always_ours(name) or any(claims(name) is not None for claims in others)


def _trouble(command: user_commands.Custom) -> Span:
    if _is_hidden(command.name):
        return Span(f"tess has this name; run tess commands run {command.name}", "warn")
    if command.name in table.commands():
        return Span(f"tess's own is tess {command_line.OWN} {command.name}", "dim")
    return Span("" if os.access(command.file, os.X_OK) else "not executable", "warn")
