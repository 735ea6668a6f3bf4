"""Verbs for several agents at once, and for MCP clients."""
