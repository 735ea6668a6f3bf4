"""Verbs for the user's own things: todos, notes, commands and the Mac."""
