"""The SDK's own client on a real `tess mcp`, for tests that are not async."""

from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Connection:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, tool, /, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error == (result.structured_content["outcome"] != "done")
        return result.structured_content


@contextmanager
def connect(world, *words, env=None):
    server = StdioServerParameters(command="tess", args=["mcp", *words], env=world.env | (env or {}), cwd=world.cwd)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Connection(portal, client)
