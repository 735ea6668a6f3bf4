"""`tess` on its own."""

from ...base.user import User
from ...intents.table import Reach, Risk, Trait, verb
from ...intents.table.result import Result
from ..help import pages


@verb(
    "repl",
    "open the prompt, as tess on its own does",
    Risk.READ,
    "talking",
    traits=Trait.FOR_AGENTS | Trait.THIS_HOST,
    reach=Reach.COMMAND_LINE,
)
def open_prompt(user: User) -> Result[None]:
    user.show(*pages.menu())
    if user.interactive:
        from ..prompt import repl

        repl.run(user)
    return Result(None, [], "")
