"""`tess` on its own."""

from ...base.user import User
from ...intents.result import Result
from ...intents.table import Reach, Risk, verb
from .. import help


@verb("repl", "open the prompt, as tess on its own does", Risk.READ, "talking", reach=Reach.COMMAND_LINE)
def open_prompt(user: User) -> Result[None]:
    user.show(*help.menu())
    if user.interactive:
        from .. import repl

        repl.run(user)
    return Result(None, [], "")
