"""Reading a session's terminal without going there."""

from typing import Annotated

from ...base.user import User
from ..table import Reach, Risk, verb
from ..table.result import Result
from ..table.slots import Arg, Session


@verb(
    "pane",
    "the last lines of a session's terminal, in at most 64 KiB",
    Risk.READ,
    "sessions",
    reach=Reach.ALL,
    examples=(
        "what is on the screen of {session}",
        "print the pane of {session}",
        "read the terminal of {session}",
        "print the last {lines} lines of {session}",
        "peek at the screen of {session}",
    ),
)
def pane(user: User, session: Session, *, lines: Annotated[int, Arg("how many lines", short="-n")] = 50) -> Result[str]:
    from ...sessions.fleet import snapshot

    text = snapshot.read_pane(session, lines)
    return Result(text, [text], f"Here is the terminal of {session}.", about=session)
