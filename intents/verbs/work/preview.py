"""Looking at the app that a session is building."""

from typing import TYPE_CHECKING, Annotated

from ....base.display import Line, Span, done
from ....base.errors import TessError
from ....base.text import listed
from ....base.user import User
from ...table import Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg, Session

if TYPE_CHECKING:
    from ....sessions.previews.server import Preview


@verb(
    "preview",
    "start a session's dev server on its port, and open it in your browser",
    Risk.CHANGE,
    "sessions",
    traits=Trait.RECOVERS_FIRST | Trait.RUNS_CODE,
    examples=(
        "preview {session}",
        "start the dev server for {session}",
        "open {session} in the browser",
        "run the app of {session} so I can see it",
        "let me see {session}'s app",
    ),
)
def preview(
    user: User, session: Session, *, stop: Annotated[bool, Arg("stop the dev server instead")] = False
) -> "Result[list[Preview]] | Result[list[int]]":
    from ....sessions.fleet import editor
    from ....sessions.previews import panes, server
    from ....sessions.store import records

    record = records.get(session)
    if stop:
        if not (ports := panes.end(record)):
            raise TessError(f"tess runs no dev server for {record.name}")
        line = done(f"preview {record.name}", f"stopped on port {listed(map(str, ports))}")
        return Result(ports, [line], f"Stopped the preview of {record.name}.", about=record.name)
    previews, lines = server.start(user, record), list[Line]()
    for each in previews:
        how = f"tmux attach -t {each.tmux} shows its output" if each.tmux else "a server was there already"
        lines += [
            done(f"preview {record.name}{f'/{each.repo}' * bool(previews[1:])}", each.url),
            Span(f"  {how}", "dim"),
        ]
    if editor.open_page(previews[0].url):
        return Result(previews, lines, f"Opened the preview of {record.name}.", about=record.name)
    lines.append(Span("  no browser could be opened here; over ssh, forward the port with -L", "dim"))
    return Result(previews, lines, f"{record.name} is being served; the address is on the screen.", about=record.name)
