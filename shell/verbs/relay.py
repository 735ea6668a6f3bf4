"""What another host's tess runs here, through ssh."""

import sys
from typing import Annotated

from ...base.errors import UsageError
from ...base.user import User
from ...intents.table import Reach, Risk, Trait, verb
from ...intents.table.result import Result
from ...intents.table.slots import Arg


@verb(
    "relay",
    "serve another machine's --host; ssh runs it",
    Risk.HIGH,
    "upkeep",
    traits=Trait.THIS_HOST,
    reach=Reach.COMMAND_LINE,
)
def relay(
    user: User, ticket: Annotated[str, Arg("names a program to give the terminal to", hidden=True)] = ""
) -> Result[None]:
    from .. import relay

    if ticket:
        relay.take_over(ticket)
    if sys.stdin.isatty():
        raise UsageError("relay is for another tess to call; use --host NAME")
    relay.serve()
    return Result(None, [], "")
