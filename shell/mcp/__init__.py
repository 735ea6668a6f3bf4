"""`tess mcp`: the verb table as MCP tools."""
