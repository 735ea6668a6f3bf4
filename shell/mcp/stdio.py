"""Serving tools over standard input and output."""

from collections.abc import Awaitable, Callable, Mapping
from importlib.metadata import version

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

Call = Callable[[str, Mapping[str, object]], Awaitable[types.CallToolResult]]


async def serve(name: str, brief: str, listing: list[types.Tool], on_listed: Callable[[], None], call: Call) -> None:
    async def list_tools(_: ServerRequestContext[object], __: object) -> types.ListToolsResult:
        on_listed()
        return types.ListToolsResult(tools=listing)

    async def call_tool(_: ServerRequestContext[object], asked: types.CallToolRequestParams) -> types.CallToolResult:
        return await call(asked.name, asked.arguments or {})

    server: Server[object] = Server(
        name, version=version("tess-shell"), instructions=brief, on_list_tools=list_tools, on_call_tool=call_tool
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
