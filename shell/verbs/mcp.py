"""`tess mcp`."""

from typing import Annotated

from ...base.errors import TessError
from ...base.user import User
from ...intents.table import Reach, Risk, Trait, verb
from ...intents.table.result import Result
from ...intents.table.slots import Arg


@verb(
    "mcp",
    "serve tess's verbs to an MCP client, on standard input and output",
    Risk.READ,
    "fleet",
    traits=Trait.THIS_HOST | Trait.OPEN,
    reach=Reach.COMMAND_LINE,
)
def mcp(
    user: User,
    *,
    token_file: Annotated[str, Arg("gives the client its rights; see mcp token", "path", label="FILE")] = "",
    browser: Annotated[bool, Arg("serve the browser tools instead, in a session that has --browser")] = False,
) -> Result[None]:
    if user.interactive:
        hint = "An MCP client starts this command. tess mcp token CLIENT shows how to set one up."
        return Result(None, [hint], "", code=2)
    if browser:
        _serve_browser()
    else:
        from ..mcp import server

        server.serve(token_file)
    raise SystemExit(0)  # the protocol is the whole output


def _serve_browser() -> None:
    from ...sessions.rights import callers, origins
    from ...sessions.system import chromium

    record = (caller := callers.confined()) and caller.session
    if not record or not origins.has_browser(record):
        raise TessError("only a session that was started with tess spawn --browser has the browser tools")
    chromium.require_playwright()
    import anyio

    from ..mcp import browser

    anyio.run(browser.serve, record)
