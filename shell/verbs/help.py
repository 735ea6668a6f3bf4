"""What tess says about itself."""

from typing import Annotated

from ...base.errors import unknown
from ...base.text import listed
from ...base.user import User
from ...intents import table
from ...intents.table import Reach, Risk, Trait, command_line, user_commands, verb
from ...intents.table.result import Result
from ...intents.table.slots import Arg
from ...intents.verbs.personal.user_commands import page as custom_page
from ..help import pages


@verb(
    "help",
    "show the everyday commands, list them all, or explain one",
    Risk.READ,
    "upkeep",
    traits=Trait.OPEN,
    examples=("help", "what can you do", "what can I say", "list your commands", "how do I use you"),
)
def explain(user: User, command: Annotated[str, Arg("a command, or all", "text")] = "") -> Result[dict[str, str]]:
    if command.lower() in ("", "all"):
        everything = {entry.command: entry.help for entry in table.verbs().values()}
        lines = pages.overview() if command else pages.everyday()
        return Result(everything, lines, "Ask me to start, check, steer, ship or resume an agent.")
    found = command_line.find(command.split())
    if found is None and (family := pages.subcommands(command)):
        helps = {entry.command: entry.help for entry in family}
        return Result(helps, pages.listing(family), f"There are {listed(helps)}.")
    if found is None:
        raise unknown("command", command, [*table.commands(), *user_commands.names()], "see tess help all")
    if own := user_commands.find(found[1].get("script", "")):
        return custom_page(own)
    entry = found[0]
    return Result({entry.command: entry.help, "usage": pages.usage(entry)}, pages.page(entry), f"It will {entry.help}.")


@verb(
    "version",
    "print the version",
    Risk.READ,
    "upkeep",
    traits=Trait.OPEN,
    reach=Reach.USER,
    examples=(
        "what version are you",
        "which version of tess is this",
    ),
)
def version(user: User) -> Result[str]:
    from importlib import metadata

    number = metadata.version("tess-shell")
    return Result(number, [f"tess {number}"], f"Version {number}.")
