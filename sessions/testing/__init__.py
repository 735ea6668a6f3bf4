"""A project's tests: finding their command, running them, reading their output and remembering the result."""
