"""What tess says about itself."""

from typing import Annotated

from ...base.errors import unknown
from ...base.user import User
from ...intents import custom, exact, table
from ...intents.result import Result
from ...intents.slots import Arg
from ...intents.table import Reach, Risk, verb
from ...intents.verbs.custom import page as custom_page
from .. import help


@verb(
    "help",
    "list the commands, or explain one",
    Risk.READ,
    "upkeep",
    examples=("help", "what can you do", "what can I say", "list your commands", "how do I use you"),
)
def explain(user: User, command: Annotated[str, Arg("the command to explain", "text")] = "") -> Result[dict[str, str]]:
    if not command:
        everything = {entry.command: entry.help for entry in table.verbs().values()}
        return Result(everything, help.overview(), "Ask me to start, check, steer, ship or resume an agent.")
    found = exact.find(command.split())
    if found is None:
        raise unknown("command", command, [*table.commands(), *custom.names()], "see tess help")
    if own := custom.find(found[1].get("script", "")):
        return custom_page(own)
    entry = found[0]
    return Result({entry.command: entry.help, "usage": help.usage(entry)}, help.page(entry), f"It will {entry.help}.")


@verb("version", "print the version", Risk.READ, "upkeep", reach=Reach.REPL)
def version(user: User) -> Result[str]:
    from importlib import metadata

    number = metadata.version("tess-shell")
    return Result(number, [f"tess {number}"], f"Version {number}.")
