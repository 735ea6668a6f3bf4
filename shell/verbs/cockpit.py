"""The full-screen view."""

from typing import Annotated

from ...base.errors import TessError
from ...base.user import User
from ...intents.table import Reach, Risk, Trait, verb
from ...intents.table.result import Result
from ...intents.table.slots import Arg


@verb(
    "cockpit",
    "see and steer the fleet, full screen or in a sidebar",
    Risk.READ,
    "fleet",
    traits=Trait.THIS_HOST,
    reach=Reach.COMMAND_LINE,
)
def cockpit(
    user: User, *, pane: Annotated[str, Arg("only the menu of the session in this tmux pane", label="ID")] = ""
) -> Result[None]:
    if not user.interactive:
        raise TessError("the cockpit needs a terminal; tess status lists the fleet without one")
    from ..cockpit.app import Cockpit

    Cockpit().run(pane)
    return Result(None, [], "")
