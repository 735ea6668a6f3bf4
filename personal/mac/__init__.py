"""Messages, calls, calendar and contacts on macOS."""
