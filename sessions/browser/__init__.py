"""A browser for a session's agent, which runs in its `tess mcp --browser`."""
